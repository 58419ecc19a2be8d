# shellcheck shell=bash
# What the log of tests/programs/AsyncNames.cs holds under alloc and calls, on every runtime.

has_async_names() {
    has_calls 'AsyncNames:FetchAsync (int)' 100
    is "each step of an async method is a call of MoveNext" "$(query '.calls[] | select(.method | test("^AsyncNames/<FetchAsync>.*:MoveNext")) | .calls')" 400
    has_objects 'Crate<System.String>' 300
    has_objects 'Crate<Größe>' 200
    has_objects 'Crate<System.Int32>' 100
    has_objects Größe 200
    is "every Größe is allocated in 計算(int)" "$(weight alloc-count ':計算 \(int\);Größe$')" 200
    has_calls 'AsyncNames:計算 (int)' 200
    has_calls 'AsyncNames:計算 (string)' 300
    is "a thread's name is exact" "$(query '.threads[].name | select(startswith("wö"))')" 'wörker "1"; <α>'
}
