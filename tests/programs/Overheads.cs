// CPU time in places that are hard to sample. The argument picks one:
//   gc      nearly all of the time is in the collector, much of it on the collector's own thread
//   tiny    nearly all is in the prologues and epilogues of methods beneath Run
//   native  nearly all is in spin_visibly and then in a static function, both in libspinner.so
//   sleep   a thread sleeps 500 ms in the C library while Run spins; it prints whether it was woken
// Prints "done"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Link { public Link Next; }

static class Overheads {
    [DllImport("libc")] static extern int usleep(int microseconds);
    [DllImport("libspinner.so")] static extern void spin_visibly();
    static Link kept;

    static void Collect() {
        for (int i = 0; i < 1000000; i++) kept = new Link { Next = kept };
        for (int i = 0; i < 30; i++) GC.Collect();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Bare(int x) { return x + 1; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Saving(int x, int y) { return Bare(x) + Bare(y) + x + y; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Guarded(int x) { try { return Saving(x, x); } finally { kept = null; } }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Run(int milliseconds) {
        for (int end = Environment.TickCount + milliseconds; Environment.TickCount - end < 0;)
            for (int i = 0; i < 10000; i++) Guarded(i);
    }

    static void Main(string[] args) {
        switch (args[0]) {
        case "gc": Collect(); break;
        case "tiny": Run(2500); break;
        case "native": spin_visibly(); break;
        case "sleep":
            var sleeper = new Thread(() => Console.WriteLine(usleep(500000) == 0 ? "slept" : "woken"));
            sleeper.Start();
            Run(600);
            sleeper.Join();
            break;
        }
        Console.WriteLine("done");
    }
}
