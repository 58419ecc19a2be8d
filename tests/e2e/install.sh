#!/usr/bin/env bash
# The installed tree, moved away from its prefix.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
unset LD_LIBRARY_PATH

MAKEFLAGS='' run make -s -C "$BUILD_DIR" install DESTDIR="$PWD/staged"
is "make install" "$status" 0
module=$(find staged -name libmono-profiler-logprof.so -not -path '*/logprof/*')
is "the module's exports" "$($NM -D --defined-only --format=just-symbols "$module" | sort | xargs)" \
    mono_profiler_init_logprof
is "it needs no symbol of Mono's, nor GLib" "$($NM -D --undefined-only "$module" | grep -cE ' (mono|g)_')" 0

provide logprof "$PWD/$(find staged -path '*/bin/logprof')"
run logprof record -o a.log -e alloc -- mono "$programs/SearchCallback.exe"
load a.log
is "logprof record finds the module" "$(row allocations Visit .count)" 5000

LD_LIBRARY_PATH=$PWD/$(dirname "$module") run mono --profile=logprof:alloc,output=b.log "$programs/SearchCallback.exe"
load b.log
is "so does Mono" "$(row allocations Visit .count)" 5000

MAKEFLAGS='' run make -s -C "$BUILD_DIR" uninstall DESTDIR="$PWD/staged"
is "make uninstall leaves nothing" "$status $(find staged -not -type d)" "0 "

done_testing
