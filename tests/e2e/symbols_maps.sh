#!/usr/bin/env bash
# ReadyToRun PerfMaps name precompiled code, in images that a runtime reports through logprof.h.
# No maps come with the SDK, so the one here is made up, with the signature of a real image.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/symbols.sh
. "$SOURCE_DIR/tests/lib/symbols.sh"
need_part recorder
provide image_host "$BUILD_DIR/tests/helpers/image_host"

other=00112233445566778899AABBCCDDEEFF
hot='Shop.Cart::Total(int32, string)'
methods=("00030000 100 $hot" '0002FF00 0D Shop.Cart::.ctor()' "00030200 20 $hot")

hottest() {
    query '.samples | max_by(.self_ns).method'
}

label="given entries"
run image_host sample=1000,output=given.logprof code "${other,,}" 30000
mkdir given
r2r_map $other "${methods[@]}" $'00040000 10 Odd\e[2J' '01000000 10 Beyond::TheImage()' > given/Given.ni.r2rmap
load given.logprof --symbols=given
is "a map names code in an image without PE headers" "$(hottest)" "$hot"
logprof symbols --perf-map --symbols=given given.logprof > given.map
is "a perf map has names as text" "$(grep Odd given.map)" "$(printf '%x 10 Odd\\x1b[2J' $((0x$out + 0x40000)))"
like "a perf map ends with the last method inside the image" "$(tail -n 1 given.map)" Odd

if ! has_dotnet || ! command -v llvm-readobj > /dev/null; then
    skip "a real ReadyToRun image" "it needs the .NET SDK and llvm-readobj"
    done_testing
    exit
fi

mkdir app maps wrong
image=$PWD/app/System.Linq.dll map=System.Linq.ni.r2rmap
cp "$(dotnet_framework)/System.Linq.dll" app
signature=$(debug_entries app/System.Linq.dll | awk '$2 == "perf_map" { print $3 }')
r2r_map "$signature" "${methods[@]}" > maps/$map
r2r_map $other "${methods[@]/Shop/Wrong}" > wrong/$map
refusal="wrong/$map is from another build and is not used: it has signature $other version 1, but System.Linq.dll has signature $signature version 1"

label=files
logprof symbols --json maps/$map > header.json
for field in "signature=$signature" version=1 os=Linux architecture=x64 abi=default methods=3; do
    is "a map's header gives its ${field%=*}" "$(jq -r ".${field%=*}" header.json)" "${field#*=}"
done
run logprof symbols --match "$image" maps/$map
exits "--match with the map of the image's signature" 0
run logprof symbols --match "$image" wrong/$map
exits_showing "--match with another map" 1 "$other.*$signature"
run logprof symbols --resolve --symbols=maps "$image" 0x300ff
exits_printing "--resolve with a method's last byte" 0 "$hot"
run logprof symbols --resolve --symbols=maps "$image" 30100
exits_saying "--resolve with the byte after it" 1 "^logprof: no method in maps/$map covers the RVA 0x30100"
run logprof symbols --resolve --symbols=wrong "$image" 30000
exits_saying "--resolve with another build's map" 1 "^logprof: $refusal"
prints_nothing "--resolve with another build's map"
run logprof symbols --resolve "$image" 30000
exits_saying "--resolve without a map" 1 "^logprof: found no $map with the signature $signature; .*--symbols"

{ printf '\xef\xbb\xbf\r\n'; sed -E 's/^\S+ \S+( [0-9A-F]{32}$)?/\L&/; s/$/\r\n\r/' maps/$map; } > app/$map
logprof symbols --resolve --json "$image" 30210 > resolved.json
for field in "method=$hot" start=$((0x30200)) size=32 offset=16; do
    is "a map beside the image, with a byte order mark, CRLF, blank lines and lower case, gives the ${field%=*}" \
        "$(jq -r ".${field%=*}" resolved.json)" "${field#*=}"
done
rm app/$map

label=log
run image_host sample=1000,output=app.logprof mapped "$image" 30000
base=$((0x$out))
rm "$image"
load app.logprof
for field in "signature=$signature" version=1 "path=$map"; do
    is "the PerfMap entry of a mapped image keeps its ${field%=*}" "$(query ".images[].perf_map.${field%=*}")" "${field#*=}"
done
like "without a map, samples have the image and RVA" "$(hottest)" '^System.Linq.dll\+0x300[0-9a-f]{2}$'
load app.logprof --symbols=wrong
like "with another build's map, samples have the image and RVA" "$(hottest)" '^System.Linq.dll\+0x300[0-9a-f]{2}$'
like "a note has both signatures" "$(query '.notes[]')" "$refusal"

stored=store/${map,,}/r2rmap-v1-${signature,,}
mkdir -p "$stored"
cp maps/$map "$stored/${map,,}"
load app.logprof --symbols=wrong --symbols=store
is "the matching map, in a store, names the samples" "$(hottest)" "$hot"
is "the wrong map is then not reported" "$(query .symbol_mismatches)" "[]"
between "it names nearly all of them" "$(query '[.samples[].self_ns] | max / add')" 0.8 1

run logprof symbols --perf-map --symbols=maps app.logprof
exits_printing "--perf-map, which has each method where it was loaded" 0 \
    "$(printf '%x %s\n' $((base + 0x2FF00)) 'd Shop.Cart::.ctor()' $((base + 0x30000)) "100 $hot" $((base + 0x30200)) "20 $hot")"
run logprof symbols --perf-map --symbols=wrong app.logprof
exits_saying "--perf-map with another build's map" 1 "^logprof: $refusal.*found no matching"
prints_nothing "--perf-map with another build's map"

done_testing
