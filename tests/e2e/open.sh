#!/usr/bin/env bash
# `logprof open`, with scripts in place of browsers. page_details.sh looks at its page.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
export HOME="$scratch/my home" TMPDIR=$scratch/tmp
unset BROWSER DISPLAY WAYLAND_DISPLAY WSL_DISTRO_NAME XDG_CACHE_HOME
mkdir "$HOME" "$TMPDIR"
pages=$HOME/.cache/logprof/pages
cp "$SOURCE_DIR/tests/golden/v1-handlers-x86_64.logprof" app.logprof
umask 000

# browser NAME [SHELL_COMMAND]: a command that notes its arguments in NAME.got, one on each line.
browser() {
    printf '#!/bin/sh\nprintf "%%s\\n" "$@" > %s.part && mv %s.part %s.got\n%s\n' "$1" "$1" "$1" "${2:-}" > "$scratch/bin/$1"
    chmod +x "$scratch/bin/$1"
}

# got NAME
got() {
    await test -e "$1.got" && cat "$1.got" && rm "$1.got"
}

browser fox
browser xdg-open
browser broken 'exit 4'
browser stays 'echo $$ > stays.pid; exec sleep 100'

run env BROWSER=fox DISPLAY=:0 logprof open app.logprof
exits_showing "open" 0 "^$pages/app\.logprof\.[A-Za-z0-9]{6}\.html$"
is "BROWSER gets the page" "$(got fox)" "$out"
is "only the user can read the page" "$(stat -c %a "$out")" 600
is "only the user can enter its folder" "$(stat -c %a "$pages")" 700
logprof export --with-arguments --with-source -o exported.html app.logprof 2> /dev/null
same_file "it is the exported page, with arguments and source" "$out" exported.html

run env BROWSER=fox logprof open --kind=exception --time=0-10 - < app.logprof
is "open takes filters and --kind, and reads standard input" "$(page_data "$(got fox)" | jq -c '[.first_metric, .run.filtered]')" '["exception",true]'
# shellcheck disable=SC2016 # that is the name
hostile='-$(touch planted); <a>#?.logprof'
cp -- app.logprof "$hostile"
run env BROWSER=' absent : broken:fox --new-window "file://%s" ' logprof open -- "$hostile"
exits "a list of browsers" 0
is "the first that works gets its own arguments, with the page for %s" "$(got fox)" "--new-window"$'\n'"file://$out"
like "the page's name has only plain characters" "${out##*/}" '^[A-Za-z0-9_.]+$'

# The pipe would stay open for as long as the browser, if that had it.
page=$(BROWSER=stays logprof open app.logprof 2> >(cat > /dev/null))
await test -s stays.pid
succeeds "open returns while the browser goes on" kill "$(cat stays.pid)"
is "that browser got the page" "$(got stays)" "$page"

run env WAYLAND_DISPLAY=wayland-0 logprof open app.logprof
is "without BROWSER, the desktop's opener gets the page" "$(got xdg-open)" "$out"
run logprof open app.logprof
exits_saying "without a desktop" 0 "there is no browser here.*Copy $out to your own machine"
succeeds "without a desktop, the page is there" test -s "$out"
succeeds "without a desktop, no opener is started" test ! -e xdg-open.got
run env BROWSER=absent:broken logprof open app.logprof
exits_saying "browsers that fail" 1 "absent is not installed, broken failed.*set BROWSER.* open $out yourself"

before=$(ls -A "$pages")
run env BROWSER=fox logprof open missing.logprof
refused "a missing log" 1 "missing.logprof"
is "a missing log leaves no file" "$(ls -A "$pages")" "$before"
succeeds "a missing log starts no browser" test ! -e fox.got
head -c -100 app.logprof > cut.logprof
run env BROWSER=fox logprof open cut.logprof
exits "a cut log" 3
is "a cut log is shown" "$(got fox)" "$out"
run logprof open --source=nowhere app.logprof
refused "a bad --source" 2 "--source=nowhere is not a folder"
run logprof export --source=. -o page.html app.logprof
refused "--source alone in an export" 2 "add --with-source"
run logprof export --with-source -o stacks.folded app.logprof
refused "--with-source in another format" 2 "only --format=html"

rm "$pages"/*
for day in {10..24}; do touch -d "2020-01-$day" "$pages/old.0000$day.html"; done
touch -d 2019-01-01 "$pages/.logprof-Killed" "$pages/notes.html"
run logprof open app.logprof
is "the ten newest pages stay, and what is no page" "$(ls -A "$pages")" "$(printf '%s\n' "${out##*/}" notes.html old.0000{16..24}.html)"

mkdir -p "$HOME/snap/firefox"
run logprof open app.logprof
exits_showing "with a browser from a snap, the folder is not hidden" 0 "^$HOME/logprof-pages/"
fallback=$TMPDIR/logprof-pages-$(id -u)
run env HOME=/dev/null logprof open app.logprof
exits_showing "without a home" 0 "^$fallback/"
is "without a home, the folder is private too" "$(stat -c %a "$fallback")" 700
mv "$fallback" elsewhere
ln -s "$PWD/elsewhere" "$fallback"
run env HOME=/dev/null logprof open app.logprof
refused "a link in place of that folder" 1 "cannot make a private folder.*set TMPDIR"

done_testing
