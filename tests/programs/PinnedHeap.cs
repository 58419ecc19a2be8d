// For .NET only: the pinned and the large object heap, and collections of every kind.
// Ground truth:
//   - Pin allocates 7 arrays of Sample on the pinned heap, of 8024 bytes each, and keeps 5.
//     Plain allocates 3 of the same size that are not pinned, and Enlarge keeps 2 large ones.
//   - Churn makes young collections happen, and asks for one in the background.
//   - After a last full collection it prints one line of JSON with what the runtime counts.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

struct Sample { public long Value; }

static class PinnedHeap {
    static readonly List<Sample[]> kept = new List<Sample[]>();
    static object sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Pin() {
        for (int i = 0; i < 7; i++) {
            var samples = GC.AllocateArray<Sample>(1000, pinned: true);
            if (i < 5) kept.Add(samples);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Plain() { for (int i = 0; i < 3; i++) kept.Add(new Sample[1000]); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Enlarge() { for (int i = 0; i < 2; i++) kept.Add(new Sample[100000]); }

    static void Churn() {
        var chain = new LinkedList<int>();
        for (int i = 0; i < 300000; i++) chain.AddLast(i);
        GC.Collect();
        GC.Collect(2, GCCollectionMode.Forced, blocking: false);
        for (int i = 0; i < 3; i++) {
            sink = new byte[1000];
            GC.Collect(i % 2);
        }
        GC.KeepAlive(chain);
    }

    static void Main() {
        Plain();
        Pin();
        Enlarge();
        Churn();
        GC.Collect();
        var last = GC.GetGCMemoryInfo();
        bool background = GC.GetGCMemoryInfo(GCKind.Background).Index > 0;
        Console.WriteLine($"{{\"collections\":{GC.CollectionCount(0)},\"full\":{GC.CollectionCount(2)}," +
            $"\"background\":{(background ? "true" : "false")},\"promoted\":{last.PromotedBytes}," +
            $"\"loh\":{last.GenerationInfo[3].SizeAfterBytes},\"poh\":{last.GenerationInfo[4].SizeAfterBytes}}}");
    }
}
