# shellcheck shell=bash
# Sourced after tap.sh: makes a folder of seeds for each fuzz target, from real runs.

fuzz_targets=(log tail mlpd perf_files options pe portable_pdb mdb windows_pdb r2r_map clr_events bundle)
mkdir "${fuzz_targets[@]}"
provide emitter "$BUILD_DIR/tests/helpers/emitter"
provide unpack "$BUILD_DIR/tests/helpers/unpack"
provide logprof-stub "$BUILD_DIR/logprof-stub"

cp "$SOURCE_DIR/tests/golden/v1-stub-s390x.logprof" log/packed
unpack "$SOURCE_DIR/tests/golden/v1-roots-x86_64.logprof" > log/heap
unpack "$SOURCE_DIR/tests/golden/v1-requests-x86_64.logprof" > log/requests
run emitter output=spans.log 20
unpack spans.log > log/spans

run emitter nodefaults,output=killed.log 20 kill
cp killed.log.tail tail/spans

# from_hex: turns the pairs of hex digits on its input into bytes. A # starts a comment.
from_hex() {
    printf '%b' "$(sed 's/#.*//; s/\([0-9a-f][0-9a-f]\) */\\x\1/g' | tr -d ' \n')"
}

# A buffer with most kinds of event, under each version's header. A real log is added if Mono can make one.
for version in 0d 0e 0f 11; do
    from_hex > mlpd/v$version << END
01 5a 50 4d 03 00 $version 08 $(printf '00%.0s' {1..30}) 04000000 6c6f6700 01000000 00 01000000 00
01 4c 50 4d 7f000000 $(printf '00%.0s' {1..40})
22 00 05 01  22 00 01 08 00 4100  43 00 01 10 04 4d00  10 01 08 02 18 02 00 00  23 01 00  84 01 02 01 00  13 01 00
11 01 06 01  06 01  11 01 00 01  31 01 02 02 04  11 01 05 01  26 01 04 08 18 01 01 10 04  16 01  11 01 09 01
37 01 01 8002 4300 00 00 00 01  47 01 01 00 05 00  07 01 01 01 10 01 00  0a 01 00  42 01 05 01
END
done
if [ "$MONO" ] && [ "$MCS" ] && [ -z "$EMULATOR" ]; then
    run mono --profile=log:alloc,heapshot,legacy,maxframes=3,output=stock.mlpd "$BUILD_DIR/tests/programs/Roots.exe" 5
    [ ! -e stock.mlpd ] || cp stock.mlpd mlpd/real
fi

# A single-file program: the offset of its list, the marker, five deflated bytes, and a list that has them stored or packed.
for sizes in '0500000000000000 0000000000000000' '0300000000000000 0500000000000000'; do
    from_hex > "bundle/${sizes:0:2}" << END
2d00000000000000 8b1202b96a612038727b930214d7a03213f5b9e6efae3318ee3b2dce24b36aae 4b4c4a0600
06000000 00000000 01000000 0169 $(printf '00%.0s' {1..40}) 2800000000000000 $sizes 01 05412e646c6c
END
done

# .NET's events, under each encoding: a background collection with a young one in its first pause, and then other events.
for encoding in 00 01 02 03; do
    from_hex > clr_events/$encoding << END
$encoding
0900 0100 01                                                    # a pause begins
0100 1000 01000000 02000000 00000000 01000000                   # GCStart, in the background
0100 1000 02000000 01000000 00000000 00000000                   # GCStart
0200 0800 02000000 01000000  0400 6e00 $(printf '01%.0s' {1..110}) # GCEnd, GCHeapStats
0700 0000  0900 0100 06  0700 0000                              # the pause ends; the second pause
cd00 1c00 0000000000000000 01000000 02000000 00000000 00000000 01000000 # GCGlobalHeapHistory
cc00 e601 $(printf '02%.0s' {1..486})                           # GCPerHeapHistory
0200 0800 01000000 02000000  0400 6e00 $(printf '03%.0s' {1..110})
1200 4a00 00000000 02000000 0000 $(printf '04%.0s' {1..64})     # GCBulkNode
2f01 2400 00000000 0000 1000000000000000 4100 4200 0000 2000000000000000 1800000000000000 # AllocationSampled
END
done

run logprof-stub --profile=logprof:output=stub.log,jitdump=perf_files demo
printf '7f00 10 A:B ()\r\n\n0x7F10 a second one\n' > perf_files/map

printf %s "alloc,calls,sample=cycles/50,callspec='program,-M:Cart:A*',output=+a%p%t%n" > options/one
printf %s 'heapshot=5gc, alloc-sample=64k,rotate="1h",keep=3,control,paused,nojit' > options/two
printf %s 'start alloc,calls' > options/request

# shellcheck source=tests/lib/symbols.sh
. "$SOURCE_DIR/tests/lib/symbols.sh"
r2r_map 00112233445566778899AABBCCDDEEFF '00001200 1A A::B(int32, string)' '00001000 0D A::.ctor()' > r2r_map/plain
{ printf '\xff\xfe'; sed 's/$/\r/' r2r_map/plain | iconv -t UTF-16LE; } > r2r_map/wide
! command -v llvm-pdbutil > /dev/null || windows_pdb windows_pdb/small 00112233-4455-6677-8899-AABBCCDDEEFF 2 1 512
if [ "$MCS" ]; then
    build_located built mdb
    cp built/Located.exe pe/plain
    cp built/Located.exe.mdb mdb/located
fi
if [ "$MCS" ] && has_dotnet; then
    build_located built portable
    cp built/Located.pdb portable_pdb/located
    build_located built embedded
    cp built/Located.exe pe/embedding
    tail -c +$(($(grep -obUa MPDB pe/embedding | sed 's/:.*//; q') + 1)) pe/embedding > portable_pdb/entry
    # The smallest ReadyToRun image, with a PerfMap entry.
    grep -la R2RM "$(dotnet_framework)"/*.dll | xargs -r -d '\n' ls -S | tail -n 1 | xargs -r -d '\n' cp -t pe
fi
