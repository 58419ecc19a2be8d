#!/usr/bin/env bash
# Samples in libraries that are closed and replaced, and in signal handlers.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
[ "$ARCH" != generic ] || skip_all "a sample has no callers on this CPU"

for name in alpha omega; do
    $CC -O2 -shared -fPIC -Wl,--build-id -DWORK=$name -o "$scratch/lib$name.so" "$SOURCE_DIR/tests/helpers/busy_library.c"
done

sample_native_frames() {
    rm -f run.log
    run profiled output=run.log,sample=250 "${program[@]}" "$1"
    load run.log
    ran_unharmed "done"
}

tell_libraries_apart() {
    cp "$scratch"/lib*.so .
    choose NativeFrames
    sample_native_frames swap
    between "the closed library keeps its time" "$(weight cpu 'NativeFrames:First .*;alpha')" 480e6 720e6
    between "the one in its place has its own" "$(weight cpu 'NativeFrames:Second .*;omega')" 480e6 720e6

    sample_native_frames churn
    is "libraries that come and go quickly are not taken for each other" \
        "$(weight cpu 'NativeFrames:First .*;omega|NativeFrames:Second .*;alpha')" 0
    between "their time is still counted" "$(weight cpu .)" 700e6 100e9

    sample_native_frames signal
    between "a signal handler has the interrupted code as its caller" \
        "$(weight cpu 'NativeFrames:Main .*NativeFrames:First .*;alpha')" 200e6 400e6
}
on_mono_and_newest_dotnet tell_libraries_apart

done_testing
