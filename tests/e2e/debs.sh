#!/usr/bin/env bash
# The Debian packages in the folder $DEBS, unpacked instead of installed.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
unset LD_LIBRARY_PATH

for package in logprof liblogprof0 liblogprof-dev; do
    dpkg-deb --extract "${DEBS:?run scripts/check package}/$package"_*.deb root
    is "$package unpacks" $? 0
done
usr=$PWD/root/usr
system_libdir=/usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)
libdir=$PWD/root$system_libdir

is "no link is broken" "$(find root -xtype l)" ""
is "no other package has one of the files" \
    "$(checked find root -not -type d -printf '/%P\n' | xargs dpkg-query --search 2> /dev/null | grep -vE '^(lib)?logprof')" ""

provide_decoder logprof "$usr/bin/logprof"
run logprof record -o a.log -e alloc -- mono "$programs/SearchCallback.exe"
load a.log
is "logprof record finds the module" "$(row allocations Visit .count)" 5000

like "the dynamic linker searches the module's folder" "$(ld.so --help)" " $system_libdir \(system search path\)"
run env LD_LIBRARY_PATH="$libdir" mono --profile=logprof:alloc,output=b.log "$programs/SearchCallback.exe"
load b.log
is "Mono finds the module in that folder" "$(row allocations Visit .count)" 5000

run env LD_PRELOAD="$libdir/logprof/compat/libmono-profiler-log.so" mono --profile=log:alloc "$programs/SearchCallback.exe"
run "$libdir/logprof/compat/mprof-report" output.mlpd
like "the stand-in records" "$out" 'name: "Profiler \(logprof\)"'
like "the stand-in's log has the allocations" "$out" ' 5000 +[0-9]+ Visit'

PKG_CONFIG_LIBDIR=$libdir/pkgconfig pkg-config --cflags --libs logprof |
    xargs cc "$usr/share/doc/liblogprof-dev/examples/embed_recorder.c" -o embed_recorder
run env LD_LIBRARY_PATH="$libdir" ./embed_recorder alloc,output=toy.log
load toy.log
is "the example, built with pkg-config, records its objects" "$(row allocations Token .count)" 1000

done_testing
