// For a host that never shuts Mono down. It uses no Console, whose native library needs the runtime's
// symbols to be global. Ground truth at its end:
//   - 700 Kept objects are alive, in LastShot.kept.
//   - One ByTable is alive, as the value for LastShot.key in the ConditionalWeakTable LastShot.table.
//   - Any Dropped objects are garbage that no collection has found. So no finalizer prints "finalized".
// It prints "ending", and the argument says how it then ends:
//   return            Main returns 1, which is also Mono's status for an unhandled exception
//   exit              with 7, as Environment.Exit does in .NET
//   native            with 7, by calling exit(), while another thread allocates without a pause
//   rival             with 7, by calling exit(); another thread calls it too, once a collection is forced
//   blocked           with 7, by calling exit() with a signal blocked, as a signal's handler would
//   throw             of an unhandled exception
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Kept { }
class Key { }
class ByTable { }
class Dropped { ~Dropped() { LastShot.puts("finalized"); } }

static class LastShot {
    [DllImport("libc")] public static extern int puts(string text);
    [DllImport("libc")] static extern void exit(int status);
    [DllImport("libc")] static extern int sighold(int signal);
    [DllImport("mono-profiler-likedotnet")] static extern void exit_like_dotnet(int status);
    [DllImport("mono-profiler-likedotnet")] static extern void exit_with_rival(int status);
    const int SIGALRM = 14;
    static readonly Kept[] kept = new Kept[700];
    static readonly ConditionalWeakTable<Key, ByTable> table = new ConditionalWeakTable<Key, ByTable>();
    static readonly Key key = new Key();
    public static object Sink;

    static void Fill() {
        for (int i = 0; i < kept.Length; i++) kept[i] = new Kept();
        table.Add(key, new ByTable());
    }

    static int Main(string[] arguments) {
        var filler = new Thread(Fill); // so that no stack is left with a reference to those objects
        filler.Start();
        filler.Join();
        if (arguments[0] == "native")
            new Thread(() => { for (;;) Sink = new byte[100]; }) { IsBackground = true }.Start();
        else
            for (int i = 0; i < 100; i++) Sink = new Dropped();
        puts("ending");
        switch (arguments[0]) {
        case "exit": exit_like_dotnet(7); break;
        case "native": exit(7); break;
        case "rival": exit_with_rival(7); break;
        case "blocked": sighold(SIGALRM); exit(7); break;
        case "throw": throw new FormatException();
        }
        return 1;
    }
}
