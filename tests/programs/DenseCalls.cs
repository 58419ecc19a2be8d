// Bursts of tiny calls, between naps. It prints a line for all of Burst, and one for all of Nap: the nanoseconds that
// Stopwatch gives from within the calls, and from around them. A call's own time lies between the two.
// Ground truth: Burst and Nap are each called 150 times, and Tiny 100000 times in each Burst.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

static class DenseCalls {
    static int sum;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Tiny() { sum++; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Burst(Stopwatch within) {
        within.Start();
        for (int i = 0; i < 100000; i++) Tiny();
        within.Stop();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Nap(Stopwatch within) {
        within.Start();
        Thread.Sleep(2);
        within.Stop();
    }

    static void Main() {
        Stopwatch bursts = new Stopwatch(), inBursts = new Stopwatch(), naps = new Stopwatch(), inNaps = new Stopwatch();
        for (int i = 0; i < 150; i++) {
            bursts.Start();
            Burst(inBursts);
            bursts.Stop();
            naps.Start();
            Nap(inNaps);
            naps.Stop();
        }
        Console.WriteLine(inBursts.Elapsed.Ticks * 100 + " " + bursts.Elapsed.Ticks * 100);
        Console.WriteLine(inNaps.Elapsed.Ticks * 100 + " " + naps.Elapsed.Ticks * 100);
    }
}
