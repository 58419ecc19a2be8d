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

# A row in a shape that refresh.awk does not know would be left out of both sides above.
# lacking PAGE < WORDS
lacking() {
    local word page count=0
    page=$(sed 's/\\f[BIR]//g; s/\\-/-/g' "$help/$1")
    while read -r word; do
        ((++count))
        [[ $page == *$'\n'"$word"$'\n'* ]] || echo "$word"
    done
    ((count > 0)) || echo "the help is empty"
}

terms() {
    sed -nE '/--help/d; s/^  ([^ ]+( [^ ]+)?)  .*/\1/p; s/^  ((-., )?--[^ ]+).*/\1/p'
}

commands=$(logprof --help | sed -nE 's/^  ([a-z-]+) .*/\1/p')
is "logprof.1 has every command" "$(xargs -n 1 echo .SS logprof <<< "$commands" | lacking logprof.1)" ""
is "and every flag and action" "$(for command in $commands; do logprof "$command" --help; done | terms | lacking logprof.1)" ""
if has_part mono; then
    is "logprof.7 has every option" \
        "$(logprof-stub --profile=logprof:help demo | sed -nE 's/^  ([^ ]+).*/\1/p' | lacking logprof.7)" ""
    is "logprof-stub.1 has every flag and scenario" "$(logprof-stub --help | terms | lacking logprof-stub.1)" ""
fi

done_testing
