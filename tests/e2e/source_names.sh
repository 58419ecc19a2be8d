#!/usr/bin/env bash
# Every output names generated methods and classes after the source, whichever compiler made them.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_mono

compilers_names='>(\$|[bdgm]__|c__|d:)|<>[cf_]'

# marks_are_in METHOD...: these are all the callers of Marks.Leave, once for each call. Numbers and generic arguments are left out.
marks_are_in() {
    is "each mark is under the name that the source has for its place" \
        "$(folded alloc-count | sed -nE 's/(.*;)?([^;]*);Marks:Leave \(\);Marks\.Mark ([0-9]+)$/\3 \2/p' |
            sed -E 's/ \([^()]*\)$//; s/`1|<[^<>]*>//g; s/ #?[0-9A-F_]+( #[0-9A-F_]+)?\]/]/' |
            awk '{ count = $1; sub(/^[0-9]+ /, ""); while (count--) print }' | sort)" "$(printf '%s\n' "$@" | sort)"
}

# reads_as_source DESCRIPTION TEXT NAME: the text has that name, and none of a compiler's.
reads_as_source() {
    at_least "$1 has '$3'" "$(grep -acF "$3" <<< "$2")" 1
    is "$1 has no name of the compiler's" "$(grep -aE "$compilers_names" <<< "$2")" ""
}

outputs_read_as_source() {
    local format iterator='Shapes:Items [iterator]' closure
    closure=$(heap --why=Cargo '.paths[0].steps[-2].class')
    like "heap --json keeps the runtime's name of a closure" "$closure" '^Shapes\.<(Keep)?>c__'
    reads_as_source "the report" "$(logprof report --top=all --stacks=all --frames=all --section=alloc "$log")" "$iterator"
    reads_as_source "the tree" "$(logprof report --top=all --section=tree --kind=alloc-count "$log")" "$iterator"
    reads_as_source "the diff" "$(logprof diff --top=all --kind=alloc-count "$SOURCE_DIR/tests/golden/v1-handlers-x86_64.logprof" "$log" 2> /dev/null)" \
        'Shapes:Items [state machine]'
    reads_as_source chrome "$(logprof export --format=chrome "$log" 2> /dev/null)" "$iterator"
    for format in folded speedscope; do
        reads_as_source "$format" "$(logprof export --format=$format --kind=alloc-count "$log" 2> /dev/null)" "$iterator"
    done
    at_least "pprof has '$iterator'" "$(logprof export --format=pprof "$log" 2> /dev/null | gunzip | grep -acF "$iterator")" 1
    reads_as_source "the page" "$(logprof export --format=html "$log" 2> /dev/null | sed -n 's/^<script id="data"[^>]*>\([^<]*\)<.*/\1/p' |
        base64 -d | gunzip | jq -r '.. | .name? | strings')" "$iterator"
    reads_as_source "JSON beside the runtime's names" \
        "$(query '(.allocations[] | .source_class // .class), (.jit[] | .source_method // .method)')" "$iterator"
    is "JSON keeps the runtime's names" \
        "$(query 'any(.jit[].method; test("^Shapes/<Items>.*:MoveNext")) and any(.allocations[].class; test("^Shapes.<Items>"))')" true
    like "--runtime-names keeps them in an export" "$(folded alloc-count --runtime-names)" ';Shapes/<Items>[^;]*:MoveNext \(\);Marks:Leave'
    is "overloads stay apart in exports" "$(folded alloc-count | grep -oE 'Shapes:FetchAsync \[async[^]]*\];Marks:Leave' | sort -u | wc -l)" 2
    is "--name takes a name as it is shown" "$(folded alloc-count --name="$iterator" | sed -n 's/.*;Marks\.Mark //p')" 1

    like "a heap path names the closure and its variable" "$(heap --why=Cargo '.paths[0].path')" 'Shapes(:Keep)? \[closure [0-9A-F_]+\]\.cargo -> Cargo$'
    local shown
    shown=$(heap --why="$closure" '.classes[0].source_class')
    like "heap --why takes the runtime's name" "$shown" '^Shapes(:Keep)? \[closure '
    reads_as_source "heap --why with the name as it is shown" "$(logprof heap --why="$shown" "$log")" "$shown"
}

in_both=(
    'Shapes:Unsuffixed [async]' 'Shapes:FetchAsync ['{async,async,lambda}']' 'Shapes:Items ['{iterator,finally}']'
    'Shapes:Lambdas ['{lambda,lambda,lambda,lambda}']' 'Shapes:AsyncLambdas [async lambda]'
    'Shelf:get_Count [lambda]' 'Shelf:Convert [lambda]' 'Shelf:ConvertAsync [async]'
)

# mcs names a lambda in a constructor after the class, and an async lambda that captures nothing like an async method.
MONO_ENV_OPTIONS=-O=-inline profile GeneratedNames alloc,heapshot-on-shutdown
ran_unharmed "done"
marks_are_in "${in_both[@]}" 'Shapes:AsyncLambdas ['{async,async}']' 'Shelf:Shelf ['{lambda,lambda}']' \
    'Shelf:System_Collections_Generic_IEnumerable_GetEnumerator [iterator]'
outputs_read_as_source

if has_dotnet && [ -z "$EMULATOR" ]; then
    compile_for_dotnet "$SOURCE_DIR/tests/programs/GeneratedNames.cs" -optimize+ -define:NET
    variant=Roslyn profile_dotnet GeneratedNames alloc,heapshot-on-shutdown
    ran_unharmed "done"
    marks_are_in "${in_both[@]}" 'Shapes:AsyncLambdas [async '{lambda,lambda}']' 'Shelf:.'{ctor,cctor}' [lambda]' \
        'Shelf:System.Collections.Generic.IEnumerable.GetEnumerator [iterator]' 'Hidden:Run [lambda]' 'Modern:StreamAsync [async]' \
        'Modern:RunAsync ['{'local Twice','local Echo','iterator local Numbers'}']' 'Program:Main [async'{,' lambda',' local LoadAsync'}']'
    outputs_read_as_source
    like "a stack in JSON has both spellings" \
        "$(query '.pinned_allocations[] | select(.class == "System.Guid[]").stacks[0] | [.frames, .source_frames] | transpose[] | join(" = ")')" \
        'Shapes/<Items>d__2:MoveNext \(\) = Shapes:Items \[iterator\]'
else
    label='' skip "Roslyn's names" "the .NET SDK is not installed for this CPU"
fi

done_testing
