# shellcheck shell=bash
# Sourced after tap.sh: makes a folder of seeds for each fuzz target, from real runs.

fuzz_targets=(log tail perf_files options)
mkdir "${fuzz_targets[@]}"
provide emitter "$BUILD_DIR/tests/helpers/emitter"
provide unpack "$BUILD_DIR/tests/fuzz/unpack"
provide logprof-stub "$BUILD_DIR/logprof-stub"

cp "$SOURCE_DIR/tests/golden/v1-stub-s390x.logprof" log/packed
unpack "$SOURCE_DIR/tests/golden/v1-roots-x86_64.logprof" > log/heap
run emitter output=spans.log 20
unpack spans.log > log/spans

run emitter nodefaults,output=killed.log 20 kill
cp killed.log.tail tail/spans

run logprof-stub --profile=logprof:output=stub.log,jitdump=perf_files demo
printf '7f00 10 A:B ()\r\n\n0x7F10 a second one\n' > perf_files/map

printf %s "alloc,calls,sample=cycles/50,callspec='program,-M:Cart:A*',output=+a%p%t%n" > options/one
printf %s 'heapshot=5gc, alloc-sample=64k,rotate="1h",keep=3,control,paused,nojit' > options/two
printf %s 'start alloc,calls' > options/request
