// Bursts of tiny calls, between naps. It prints the nanoseconds that Stopwatch gives for all of Burst, and of Nap.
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
    static void Burst() { for (int i = 0; i < 100000; i++) Tiny(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Nap() { Thread.Sleep(2); }

    static void Main() {
        Stopwatch bursts = new Stopwatch(), naps = new Stopwatch();
        for (int i = 0; i < 150; i++) {
            bursts.Start();
            Burst();
            bursts.Stop();
            naps.Start();
            Nap();
            naps.Stop();
        }
        Console.WriteLine(bursts.Elapsed.Ticks * 100 + " " + naps.Elapsed.Ticks * 100);
    }
}
