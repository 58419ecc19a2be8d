#!/usr/bin/env bash
# Bash completion, called as bash calls it.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
library=/usr/share/bash-completion/bash_completion
[ -f $library ] || skip_all "bash-completion is not installed"
decode_quickly
set +u
# shellcheck source=/dev/null
. $library
# shellcheck source=help/completion/logprof
. "$SOURCE_DIR/help/completion/logprof"

# The real one works only while readline completes.
compopt() {
    [ "$*" != "-o nospace" ] || echo "(no space)"
}

# offered ARGUMENTS: with the cursor at their end. Readline makes words of = and :.
offered() {
    COMP_LINE="logprof $1" COMP_POINT=$((${#1} + 8))
    local spaced=${COMP_LINE//=/ = }
    read -ra COMP_WORDS <<< "${spaced//:/ : }"
    [[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    { _logprof logprof "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\n' "${COMPREPLY[@]}"; } 2>&1 | sort -u | paste -sd ' '
}

# offers ARGUMENTS EXPECTED
offers() {
    is "completing '$1' offers the expected words" "$(offered "$1")" "$2"
}

mkdir folder
touch a.logprof "a b.logprof" file
complete -W "--inner --other=" inner

like "it is registered" "$(complete -p logprof)" "-F _logprof logprof$"
offers "re" "record report"
offers "--v" "--version"
may_fail offers "nonsense " ""

offers "report --j" "--json"
offers "report --sec" "(no space) --section="
offers "check --" "--help --symbols= --sysroot="
offers "export --format=" "chrome folded html mlpd pprof speedscope"
offers "export -f s" "speedscope"
offers "diff --format " "html json text"
offers "report --kind=" "alloc-bytes alloc-count await calls cpu exception jit lock pinned-bytes rethrow spans wait wall"
offers "diff --group=" "assembly namespace"
offers "heap --sort=" "count growth own retained"
offers "report --section=cpu,al" "cpu,all cpu,allocations"
offers "report --top " ""
offers "report --json=" ""

offers "report --json a" "a b.logprof a.logprof"
offers "export -o fi" "file"
offers "report --sysroot=f" "folder"

offers "record -e al" "alloc alloc-sample"
offers "record --events=alloc,noj" "alloc,nojit alloc,nojitdump"
offers "record -e sample=10,maxf" "(no space) 10,maxframes="
provide some-program true
offers "record -- some-pr" "some-program"
offers "record -e sample=10 --output=a:b -- inner --i" "--inner"
offers "record -o log inner -e --i" "--inner"

like "'control ' offers processes" " $(offered "control ") " " $$ "
offers "control --timeout 5 1 " "begin end flush heapshot start status stop"
offers "control 1 start ca" "calls"
offers "control 1 flush " ""

done_testing
