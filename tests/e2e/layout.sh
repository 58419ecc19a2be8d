#!/usr/bin/env bash
# What each choice of parts installs, that it works after a move, and that it can be removed. Needs no Mono.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
unset LD_LIBRARY_PATH

# make_staged TARGET: runs make with the folder `staged` as its DESTDIR.
make_staged() {
    MAKEFLAGS='' run make -s -C "$BUILD_DIR" "$1" DESTDIR="$PWD/staged"
}

# installed PATTERN: the file or link whose path ends so.
installed() {
    find "$PWD/moved here" -path "*/$1" -not -type d
}

expected_files() {
    ! has_part decoder || echo logprof logprof logprof.1 mprof-report # the second is the completion
    ! has_part recorder || echo liblogprof.{la,so,so.0,so.0.0.0} libmono-profiler-logprof.so logprof.{7,h,pc}
    ! has_part mono || echo libmono-profiler-{log,logprof}.so logprof-stub{,.1}
}

make_staged install
exits "make install" 0
mv staged "moved here"
is "it installs the files of:$PARTS" "$(find "moved here" -not -type d -printf '%f\n' | sort)" \
    "$(expected_files | xargs -n 1 | sort)"
is "no link is broken or absolute" "$(find "moved here" -xtype l -o -lname '/*')" ""

if has_part recorder; then
    pc=$(installed logprof.pc)
    flags=$(PKG_CONFIG_SYSROOT_DIR='' PKG_CONFIG_LIBDIR=${pc%/*} pkg-config --cflags --libs logprof)
    # shellcheck disable=SC2086 # $CC may have several words
    xargs $CC "$SOURCE_DIR/examples/embed_recorder.c" -o embed_recorder <<< "$flags"
    provide embed_recorder "$PWD/embed_recorder"
    run env LD_LIBRARY_PATH="${pc%/*/*}" embed_recorder alloc,output=toy.log
    exits_printing "a program built with pkg-config" 0 "parsed 1000 tokens"
    says_nothing "a program built with pkg-config"
    succeeds "that program writes a log" test -s toy.log
fi

if has_part decoder; then
    provide_decoder logprof "$(installed bin/logprof)"
    load "$SOURCE_DIR/tests/golden/v1-handlers-x86_64.logprof"
    is "the decoder reads a log" "$(row exceptions Mishap .count)" 1200
    if has_part recorder; then
        load toy.log
        is "the decoder reads that program's log" "$(row allocations Token .count)" 1000
    fi

    if has_part mono; then
        provide logprof-stub "$(installed bin/logprof-stub)"
        run logprof record -o stub.log -e alloc -- logprof-stub demo
        load stub.log
        is "record finds the module" "$(row allocations Order .count)" 10015
    elif has_part recorder; then
        run logprof record -- true
        exits_saying "record in a build without Mono" 0 "cannot record Mono.*--without-mono"
    else
        run logprof record -- echo ran
        exits_saying "record in a build without the recorder" 1 "only reads logs.*--disable-recorder"
        prints_nothing "record in a build without the recorder"
    fi
fi

mv "moved here" staged
make_staged uninstall
exits "make uninstall" 0
is "make uninstall leaves no file" "$(checked find staged -not -type d)" ""
is "make uninstall leaves no folder of ours" "$(checked find staged -name logprof)" ""

done_testing
