#!/usr/bin/env bash
# What the commands write for others to read, and which files they replace.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
decode_quickly
provide_decoder mprof-report "$BUILD_DIR/module/compat/mprof-report"
formats=(folded chrome speedscope pprof html mlpd)

run mono --profile=logprof:alloc,output=run1.logprof "$programs/SearchCallback.exe" --password=SECRET SECRET.dll
cp run1.logprof run2.logprof

# readable FILE: with its gzip undone, and that of a page's data.
readable() {
    zcat -f "$1"
    sed -n 's/.*type="application\/gzip">\([^<]*\)<.*/\1/p' "$1" | base64 -d | zcat -f
}

# has_no_argument DESCRIPTION FILE
has_no_argument() {
    at_least "$1 names the program" "$(readable "$2" | grep -ac SearchCallback)" 1
    is "$1 has none of its arguments" "$(readable "$2" | grep -ac SECRET)" 0
}

for format in "${formats[@]}"; do
    logprof export --format="$format" -o "shared.$format" run1.logprof 2> /dev/null
    has_no_argument "an export as $format" "shared.$format"
done
for format in text json html; do
    logprof diff --format=$format -o "diff.$format" run1.logprof run2.logprof
    has_no_argument "a diff as $format" "diff.$format"
done
like "the program is named" "$(jq -r .name shared.speedscope)" ": (mono[a-z-]* SearchCallback.exe|qemu-[a-z0-9]*)$"
for command in "export --format=chrome" "export --format=speedscope" "export --format=html" "diff --format=html run2.logprof"; do
    # shellcheck disable=SC2086 # it has several words
    logprof $command --with-arguments -o whole run1.logprof 2> /dev/null
    is "$command --with-arguments has the arguments" "$(readable whole | grep -ac -- --password=SECRET)" 1
done
like "a report has the arguments, as it is for the log's owner" "$(logprof report --section=summary run1.logprof)" "--password=SECRET"

mkdir "My Tools"
cp "$programs/SearchCallback.exe" "My Tools/My App.exe"
cp "$programs/SearchCallback.exe" service
run mono --profile=logprof:output=%n.log "My Tools/My App.exe" SECRET
like "a name with spaces is whole" "$(logprof export --format=speedscope --kind=cpu "My App.log" | jq -r .name)" ": mono[a-z-]* My App.exe$"
run mono --profile=logprof:output=%n.log service SECRET.exe
like "an argument never passes for the program" "$(logprof export --format=speedscope --kind=cpu mono*.log | jq -r .name)" "^cpu: mono[a-z-]*$"
like "a log of the first release names its program too" \
    "$(logprof export --format=speedscope "$SOURCE_DIR/tests/golden/v1-handlers-x86_64.logprof" | jq -r .name)" ": mono Handlers.exe$"

logprof export --format=pprof --kind=alloc-bytes -o shared.alloc run1.logprof 2> /dev/null
mprof-report --out=shared.report run1.logprof 2> /dev/null
for file in shared.* diff.*; do
    run logprof export --format=folded -o "$file" run1.logprof
    exits "an export over an earlier $file" 0
    is "an earlier $file is replaced" "$(grep -c 'SearchCallback:Main.*Visit [0-9]*$' "$file")" 1
done

cp "$programs/SearchCallback.exe" app.exe
printf 'Chapter 1\nIt was a dark night.\n' > notes.txt
echo '<!doctype html><title>Home</title>' > index.html
echo '{"name": "app"}' > package.json
printf 'alice;smith 30\nbob (retired) 71\n' > ages.txt
gzip < notes.txt > notes.gz
run env LD_LIBRARY_PATH="$BUILD_DIR/module/compat" mono --profile=log:output=recorded.mlpd "$programs/SearchCallback.exe"
precious=(app.exe notes.txt ages.txt index.html package.json notes.gz recorded.mlpd run1.logprof)
sums=$(sha256sum "${precious[@]}")
for file in "${precious[@]}"; do
    for command in "logprof export --format=pprof -o " "logprof export --format=mlpd -o " "logprof diff run2.logprof -o " "mprof-report --out="; do
        # shellcheck disable=SC2086 # it has several words
        run $command$file run2.logprof
        exits "$command$file" 2
        is "$command$file: one message says that it is no earlier output" "$(grep -c "$file exists and is not" <<< "$err")" 1
    done
done
run logprof record -o app.exe -- touch ran
exits_saying "record over a program" 1 "^logprof: app.exe exists and is not a logprof log"
succeeds "record refuses before it runs anything" test ! -e ran
run logprof export --format=folded -o /dev/fd/3 run1.logprof 3< app.exe
exits_saying "an export to a descriptor that is open for reading" 1 "cannot write /dev/fd/3"
run logprof export --format=folded -o "/proc/$$/fd/3" run1.logprof 3< app.exe
exits_saying "an export to another process's descriptor" 2 "exists and is not"
is "all the refused files are as they were" "$(sha256sum "${precious[@]}")" "$sums"

echo earlier > job.txt
{ echo before; logprof export --format=folded -o /dev/stdout run1.logprof; echo after; } >> job.txt
is "/dev/stdout is written where the shell is in it" "$(cat job.txt)" $'earlier\nbefore\n'"$(logprof export --format=folded run1.logprof)"$'\nafter'

logprof export --format=html -o old run1.logprof 2> /dev/null
chmod 640 old
sums=$(sha256sum old)
run logprof export --format=mlpd -o old run1.logprof missing.logprof
exits "an export that cannot read its logs" 1
is "an export that cannot read its logs leaves the old file" "$(sha256sum old)" "$sums"
run prlimit --fsize=5000 logprof export --format=html -o old run2.logprof
exits_saying "an export that cannot be written" 1 "cannot write old: File too large"
is "an export that cannot be written leaves the old file" "$(sha256sum old)" "$sums"
is "an export that cannot be written leaves no temporary file" "$(compgen -G '.logprof*')" ""
ln -s old link
logprof export --format=folded -o link run1.logprof 2> /dev/null
is "an export through a link keeps the link" "$(stat -c %F link)" "symbolic link"
is "an export keeps the old file's mode" "$(stat -c %a old)" 640
is "an export through a link replaces the file behind it" "$(grep -c '<html' old)" 0

done_testing
