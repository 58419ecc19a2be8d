#!/usr/bin/env bash
# The installed tree, moved away from its prefix.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
unset LD_LIBRARY_PATH

MAKEFLAGS='' run make -s -C "$BUILD_DIR" install DESTDIR="$PWD/staged"
exits "make install" 0
module=$(find staged -name libmono-profiler-logprof.so -not -path '*/logprof/*')
declared=$(sed -nE 's/^[a-z].*[ *](logprof_[a-z_]+)\(.*/\1/p' "$SOURCE_DIR/include/logprof.h")
declared+=$'\n'$(grep -o 'logprof_hook_[a-z_]*' "$SOURCE_DIR/profiler/adapters/hook/managed/Recorder.cs")
is "the module exports logprof.h and the entry points for the runtimes and its managed hook, and nothing else" \
    "$($NM -D --defined-only --format=just-symbols "$module" | sort | xargs)" \
    "$(printf '%s\n' "$declared" DllGetClassObject mono_profiler_init_logprof logprof_stand_in_for_stock | sort | xargs)"
like "its soname has a version" "$($OBJDUMP -p "$module")" "SONAME +liblogprof\.so\.[0-9]+"
needed=$($NM -D --undefined-only "$module")
like "nm lists the symbols that it needs" "$needed" " pthread_create"
is "it needs no symbol of Mono's" "$(grep ' mono_' <<< "$needed")" ""
is "it needs no symbol of GLib's" "$(grep ' g_' <<< "$needed")" ""

provide_decoder logprof "$PWD/$(find staged -path '*/bin/logprof')"
run logprof record -o a.log -e alloc -- mono "$programs/SearchCallback.exe"
load a.log
is "logprof record finds the module" "$(row allocations Visit .count)" 5000

provide logprof-stub "$PWD/$(find staged -path '*/bin/logprof-stub')"
run logprof-stub --profile=logprof:alloc,output=stub.log demo
load stub.log
is "the stub finds the module" "$(row allocations Order .count)" 10015

libdir=$PWD/$(dirname "$module")
is "files with the names of Mono's own are only in compat/" \
    "$(cd "$libdir" && find "$OLDPWD/staged" -name 'mprof-report*' -o -name 'libmono-profiler-log.*' | sort | xargs realpath -s --relative-to=. | xargs)" \
    "logprof/compat/libmono-profiler-log.so logprof/compat/mprof-report"
provide_decoder installed-report "$libdir/logprof/compat/mprof-report"
run env "$([ -z "$EMULATOR" ] || echo QEMU_SET_ENV=)LD_PRELOAD=$libdir/logprof/compat/libmono-profiler-log.so" \
    mono --profile=log:alloc "$programs/SearchCallback.exe"
run installed-report output.mlpd
like "the installed stand-in records" "$out" 'name: "Profiler \(logprof\)"'
like "the installed mprof-report reads its allocations" "$out" ' 5000 +[0-9]+ Visit'

export LD_LIBRARY_PATH=$libdir
run mono --profile=logprof:alloc,output=b.log "$programs/SearchCallback.exe"
load b.log
is "Mono finds the module" "$(row allocations Visit .count)" 5000

# build_example NAME FLAGS: as a user of the installed files would.
build_example() {
    # shellcheck disable=SC2086 # both have several words
    $CC -Wall -Wextra -Werror "$SOURCE_DIR/examples/$1.c" $2 -o "$1"
    provide "$1" "$PWD/$1"
}

build_example embed_recorder "$(PKG_CONFIG_SYSROOT_DIR='' PKG_CONFIG_LIBDIR=$libdir/pkgconfig \
    pkg-config --define-prefix --cflags --libs logprof)"
for options in alloc,calls alloc; do
    label="embed_recorder $options"
    run embed_recorder "$options,output=toy.log"
    load toy.log
    ran_unharmed "parsed 1000 tokens"
    is "allocations have their stack and size" "$(folded alloc-bytes)" "Script:Main ();Script:Parse (string);Token 40000"
    is "calls are counted only with the option calls" "$(query '[.calls[].calls] | add')" "$([ $options = alloc ] && echo null || echo 1001)"
    is "the thread has its name" "$(query '.threads[].name')" interpreter
    is "the span has its name" "$(query '.spans[].name')" parsing
    is "the collection has its heap's size" "$(query '.gc[].heaps')" '{"gen0":40000}'
done

for hosting in -lmonosgen-2.0 -DLIKE_DOTNET; do
    label="mono_host $hosting"
    build_example mono_host "$(pkg-config --cflags monosgen-2) $hosting"
    run mono_host logprof:alloc,output=host.log "$programs/Hosted.exe"
    load host.log
    ran_unharmed "" 42
    is "allocations have their stack" "$(weight alloc-count ';Hosted:Fill \(\);Parcel$')" 1000
done

label=
MAKEFLAGS='' run make -s -C "$BUILD_DIR" uninstall DESTDIR="$PWD/staged"
exits "make uninstall" 0
is "make uninstall leaves no file" "$(checked find staged -not -type d)" ""

done_testing
