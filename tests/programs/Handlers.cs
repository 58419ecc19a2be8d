// Allocation inside finally and filter handlers, in frames of varying and of large size, and across
// domains, on four threads, while the main thread loads and unloads domains.
// Ground truth:
//   - Each of 4 workers runs 300 rounds. A round allocates 6 InFinally objects (3 on the normal way
//     out and 3 during unwinding), 1 InFilter, 1 InCatch, 2 InAlloca and 1 InBigFrame.
//   - On Mono, 5 domains are loaded and unloaded. Each allocates 100 InGuest objects, and calls back into the
//     root domain, which allocates 1 InHost object.
// Prints "rounds 1200"; exit status 0. An argument gives another number of domains.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

class InFinally { }
class InFilter { }
class InCatch { }
class InAlloca { }
class InBigFrame { }
class InGuest { }
class InHost { }
class Mishap : Exception { }
unsafe struct Block { public fixed long Words[1100]; }

public class Host : MarshalByRefObject {
    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Notify() { Handlers.Sink = new InHost(); }
}

public class Guest : MarshalByRefObject {
    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Run(Host host) {
        for (int i = 0; i < 100; i++) Handlers.Sink = new InGuest();
        host.Notify();
    }
}

static class Handlers {
    public static object Sink;
    static int rounds;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Nest(int left, bool fail) {
        try {
            if (left > 1) Nest(left - 1, fail);
            else if (fail) throw new Mishap();
        } finally { Sink = new InFinally(); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool Accept() { Sink = new InFilter(); return true; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static unsafe void Alloca(int words) {
        long* scratch = stackalloc long[words];
        scratch[0] = words;
        Sink = new InAlloca();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void AllocaLower(int words) { Alloca(words); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static unsafe long BigFrame(int at) {
        Block block;
        block.Words[at] = at;
        Sink = new InBigFrame();
        return block.Words[at];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Round(int number) {
        Nest(3, false);
        try { Nest(3, true); } catch (Mishap) when (Accept()) { Sink = new InCatch(); }
        // For some numbers both calls allocate at the same stack address, beneath different callers.
        Alloca(2 + number % 16);
        AllocaLower(2);
        BigFrame(number);
        Interlocked.Increment(ref rounds);
    }

    static void Work() {
        for (int i = 0; i < 300; i++) { Round(i); Thread.Sleep(1); }
    }

    static void Main(string[] arguments) {
        int domains = arguments.Length > 0 ? int.Parse(arguments[0]) : 5;
        var workers = new Thread[4];
        for (int i = 0; i < workers.Length; i++) (workers[i] = new Thread(Work)).Start();
        for (int i = 0; i < domains && Type.GetType("Mono.Runtime") != null; i++) {
            var domain = AppDomain.CreateDomain("guest-" + i);
            var guest = (Guest)domain.CreateInstanceAndUnwrap(typeof(Guest).Assembly.FullName, "Guest");
            guest.Run(new Host());
            AppDomain.Unload(domain);
        }
        foreach (var worker in workers) worker.Join();
        Console.WriteLine("rounds " + rounds);
    }
}
