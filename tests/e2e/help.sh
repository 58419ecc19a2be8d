#!/usr/bin/env bash
# The man pages and the completion say what the programs' help says.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
help=$SOURCE_DIR/help
provide logprof-stub "$BUILD_DIR/logprof-stub"

files=(logprof.1)
! has_part mono || files+=(logprof.7 logprof-stub.1 completion/logprof)
for file in "${files[@]}"; do
    is "$file is current; if not, run make update-help" "$(awk -f "$help/refresh.awk" "$help/$file" | diff "$help/$file" -)" ""
done

# missing_from PAGE < WORDS: prints those that the page lacks. It catches a row in a shape that refresh.awk does not know,
# which would be left out of both sides above.
missing_from() {
    local word page count=0
    page=$(sed 's/\\f[BIR]//g; s/\\-/-/g' "$help/$1")
    while read -r word; do
        ((++count))
        [[ $page == *$'\n'"$word"$'\n'* ]] || echo "$word"
    done
    ((count > 0)) || echo "the help is empty"
}

# Prints the flags, actions and scenarios that a help text on standard input lists.
terms() {
    sed -nE '/--help/d; s/^  ([^ ]+( [^ ]+)?)  .*/\1/p; s/^  ((-., )?--[^ ]+).*/\1/p'
}

commands=$(logprof --help | sed -nE 's/^  ([a-z-]+) .*/\1/p')
is "logprof.1 has every command" "$(xargs -n 1 echo .SS logprof <<< "$commands" | missing_from logprof.1)" ""
is "logprof.1 has every flag and action" "$(for command in $commands; do logprof "$command" --help; done | terms | missing_from logprof.1)" ""
if has_part mono; then
    is "logprof.7 has every option" \
        "$(checked logprof-stub --profile=logprof:help demo | sed -nE 's/^  ([^ ]+).*/\1/p' | missing_from logprof.7)" ""
    is "logprof-stub.1 has every flag and scenario" "$(checked logprof-stub --help | terms | missing_from logprof-stub.1)" ""
fi

done_testing
