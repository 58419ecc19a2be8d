// One hot leaf, reached in four ways.
// Ground truth: of the CPU time in Leaf,
//   - 40% is beneath 300 frames of Deep,
//   - 30% beneath Shallow,
//   - 20% beneath Compare, which the C library's lfind calls back from Search,
//   - 10% beneath Visit, which the precompiled Array.ForEach calls.
// Prints "done"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Callers {
    const int Share = 1000000;
    delegate int Comparer(ref int key, ref int item);
    [DllImport("libc")]
    static extern IntPtr lfind(ref int key, int[] items, ref IntPtr count, IntPtr size, Comparer compare);
    static readonly Comparer comparer = Compare;
    static uint state = 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Leaf(int rounds) {
        uint x = state;
        for (int i = 0; i < rounds; i++) x = (x ^ (x >> 7)) * 1664525 + 1013904223;
        state = x;
        return 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Deep(int left) { return 1 + (left > 1 ? Deep(left - 1) : Leaf(4 * Share)); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Shallow() { return 1 + Leaf(3 * Share); }

    static int Compare(ref int key, ref int item) { return 1 + Leaf(2 * Share); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Search() {
        int key = 0;
        var count = (IntPtr)1;
        lfind(ref key, new int[1], ref count, (IntPtr)sizeof(int), comparer);
    }

    static void Visit(string unused) { state += (uint)Leaf(Share); }

    static void Main() {
        for (int round = 0; round < 160; round++) {
            Deep(300);
            Shallow();
            Search();
            Array.ForEach(new string[1], Visit);
        }
        Console.WriteLine("done");
    }
}
