#!/usr/bin/env bash
# `go tool pprof -diff_base` compares exports of logs that have one kind in common, whatever else they hold.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono
need_tool go

checked mono --profile=logprof:nodefaults,exception,output=before.log "$programs/Steady.exe" 10 throw > /dev/null
checked mono --profile=logprof:alloc,calls,callspec=program,output=after.log "$programs/Steady.exe" 25 throw lopsided > /dev/null

# growth BASE FILE [PPROF_OPTION...]: of the exceptions, as pprof has it.
growth() {
    HOME=$scratch checked go tool pprof -top "${@:3}" -diff_base="$1" "$2" 2>&1 | awk '$NF == "System.InvalidOperationException" { print $1 }'
}

for run in before after; do
    logprof export --kind=exception -o $run.pb.gz $run.log 2> /dev/null
    logprof export -o $run.any.pb.gz $run.log 2> /dev/null
done
is "the later log may hold more" "$(growth before.pb.gz after.pb.gz)" 30
is "the base may hold more" "$(growth after.pb.gz before.pb.gz)" -30
is "without --kind, pprof can choose the kind" "$(growth before.any.pb.gz after.any.pb.gz -sample_index=exceptions)" 30

done_testing
