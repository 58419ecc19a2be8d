#!/usr/bin/env bash
# Our mprof-report, against the real one on stock's log, and against the ground truth on both formats.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
need_tool mprof-report
provide_decoder ours "$BUILD_DIR/module/compat/mprof-report"

run mono --profile=log:alloc,calls,legacy,heapshot,jit,sample-real,output=stock.mlpd "$programs/Medley.exe"
[ -e stock.mlpd ] || skip_all "Mono's log profiler is not installed"
mono --profile=logprof:alloc,callspec=program,heapshot,gchandle,counter,output=own.log "$programs/Medley.exe"

# Each line has flags, and the lines that must be the same in any order. Left out is what docs/stock-logs.md gives as
# different: times, the most handles at once, variance, a counter that may pass 32 bits, threads that shared an id, and classes
# that stock leaves unresolved.
differing='s/(Virtual Bytes).*/\1/; s/, max( time)?:.*//; s/, variance.*//; s/ at [0-9.]+ secs//; /"(maker|waiter)"/d; s/\((Bead|unresolved class \S+),/(/'
while IFS='|' read -r flags pattern; do
    label=$flags
    read -ra words <<< "$flags"
    for tool in ours mprof-report; do
        checked $tool "${words[@]}" stock.mlpd | grep -E "$pattern" | sed -E "$differing" | sort > $tool.out
    done
    same_file "the lines are those of the real one" ours.out mprof-report.out
done << 'END'
|^[A-Z].*(data|summary|:)$|Type name|Method name|Class name
--reports=header,jit,thread,domain,context,counters|.
--verbose --reports=metadata|.
--reports=gc|resizes|heap size|moves|collections|handles (weak|normal)
--reports=sample|(Unm|M)anaged hits
--reports=alloc|Total|Bead|Byte
--reports=call --verbose|^Total calls
--reports=exception,monitor|.
--reports=heapshot --verbose|Bead|Byte\[\]
--reports=heapshot --traces|references from: Bead
--reports=stats|Buffer count|TYPE_(ALLOC|GC|METHOD|MONITOR)\s
--verbose --reports=counters --counters-sort=category|^\s*Mono (System|JIT|GC):|User Time
--verbose --reports=counters --counters-sort=time|Major GC collections
--find=S:30 --find=T:FormatException|created \(System.FormatException
END

# cell TEXT ROW_PATTERN COLUMN: that column of the rows that match.
cell() {
    awk -v column="$3" "/$2/"' { print $column }' <<< "$1" | xargs
}

# is_sorted TEXT COLUMN
is_sorted() {
    awk -v column="$2" '/^ *[0-9]+ +[0-9]+ +[0-9]+ / { print $column }' <<< "$1" > column
    [ "$(sort -u column | wc -l)" -gt 1 ] && sort -crn column && echo sorted
}

for log in stock.mlpd own.log; do
    label=$log
    shots="600 600 600$([ $log = own.log ] || echo ' 600')" # stock takes one more at shutdown
    run ours --verbose --traces --maxframes=2 --coverage-out=nowhere $log
    exits "the full report" 0
    is "allocations are counted" "$(cell "$out" '^ +[0-9].* Bead$' 2)" 1000
    is "calls are counted" "$(cell "$out" '[0-9] Medley:Descend' 3)" 12
    is "each heap shot has the live objects" "$(cell "$out" '^\t +[0-9].* Bead' 2)" "$shots"
    like "traces keep the allocating method" "$out" $'24 Bead\n\t24000 bytes from:\n\t\tMedley:Descend \\(int\\)\n\t\tMedley:MakeBeads \\(\\)\n'
    like "pinned handles show" "$out" "GC handles pinned: created"
    like "lock contentions show" "$out" $'Lock contentions: 1\n'
    like "roots and references show" "$out" $'24 Bead\n\t\t1 root references \\(0 pinning\\)\n\t\t599 references from: Bead'
    maker=$(cell "$out" 'name: "maker"' 2 | tr -d ,)
    by_maker=$(ours "--thread=$maker" --reports=alloc,exception $log 2> /dev/null)
    is "--thread keeps just that thread's objects" "$(cell "$by_maker" 'Bead$|Gate$' 2)" 1000
    is "--thread leaves out the exceptions of others" "$(cell "$by_maker" Throws 2)" 0
    [ -z "$EMULATOR" ] || continue
    is "--time keeps what is in its range" "$(ours --time=0-1000 --reports=alloc $log 2> /dev/null | grep -c ' Bead$')" 1
    is "--time leaves out the rest" "$(ours --time=900-1000 --reports=alloc $log 2> /dev/null)" ""
    while read -r report flag column; do
        is "$flag sorts by its column" "$(is_sorted "$(ours --verbose "--reports=$report" "$flag" $log 2> /dev/null)" "$column")" sorted
    done << 'END'
alloc --alloc-sort=bytes 1
alloc --alloc-sort=count 2
call --method-sort=total 1
call --method-sort=self 2
call --method-sort=calls 3
END
    is "--out has the report of a log on standard input" "$(ours --out=report.txt --reports=alloc - < $log 2> /dev/null; grep -c ' Bead$' report.txt)" 1
    is "--debug prints each allocation" "$(ours --debug --reports= $log 2> /dev/null | grep -cE 'alloc(_sized|_at)? .*class="Bead"')" 1000
done

label=
address=$(cell "$(ours --find=T:Bead stock.mlpd)" created 2 | cut -d ' ' -f 1)
is "--find lists each object of the class" "$(ours --find=T:Bead stock.mlpd | grep -c 'created (Bead, 24 bytes)')" 1000
is "--track prints what the real one does" "$(ours "--track=$address,0x10" stock.mlpd | sed -E "$differing")" \
    "$(mprof-report "--track=$address,0x10" stock.mlpd | grep ^Object | sed -E "$differing")"
is "reports come in the order that is asked for" "$(ours --reports=thread,gc,coverage stock.mlpd | grep -o '^[A-Z][A-Za-z]*' | xargs)" "Thread GC Logs"
for flag in --reports=x --method-sort=x --alloc-sort=x --counters-sort=x --time=3 --find=x --track=x --thread=x --maxframes=x; do
    run ours $flag stock.mlpd
    exits_saying "$flag" 1 "^mprof-report: bad value .* for ${flag%=*};"
    [ -z "$EMULATOR" ] || break
done
run ours --help
exits_showing "--help" 0 "^Usage.*--counters-sort"
run ours
exits "no file" 2
run ours missing
exits "a missing file" 1
run sh -c 'head -c 20000 stock.mlpd | ours -'
exits_saying "a cut log" 0 "cut short"

done_testing
