// Exceptions that the CPU raises, one after the other.
// Ground truth: Main calls Repeat for each of ReadsNull, StoresInNull and DividesByZero. Repeat calls that method and catches
// its exception, for 300 ms of CPU time. Nearly all of that time is the runtime's handling of the fault, and much of it passes
// while the method is still on the stack.
// Prints "done"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class FaultStorm {
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int ThreadClock = 3;
    struct Time { public long Seconds, Nanoseconds; }
    [DllImport("libc")] static extern int clock_gettime(int clock, out Time time);

    class Box { public int Number = 1; public object Content; }
    static Box nothing = null;
    static int zero;

    static long UsedMs() {
        Time time;
        clock_gettime(ThreadClock, out time);
        return time.Seconds * 1000 + time.Nanoseconds / 1000000;
    }

    // The first instruction faults.
    [MethodImpl(Apart)] static int ReadsNull(Box box) { return box.Number; }

    // On .NET the fault is in a helper of the runtime, which has no frame.
    [MethodImpl(Apart)] static int StoresInNull(Box box) { box.Content = box; return 1; }

    [MethodImpl(Apart)] static int DividesByZero(Box box) { return 7 / zero; }

    [MethodImpl(Apart)]
    static void Repeat(Func<Box, int> fail) {
        for (long end = UsedMs() + 300; UsedMs() < end;)
            try { zero += fail(nothing); } catch (SystemException) {}
    }

    static void Main() {
        Repeat(ReadsNull);
        Repeat(StoresInNull);
        Repeat(DividesByZero);
        Console.WriteLine("done");
    }
}
