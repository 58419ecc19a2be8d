// Each of three methods triggers collections for one reason: Small and Large by allocating, and Ask with GC.Collect().
// It prints a line for each: its name, the collections during it, and on .NET the bytes that it allocated.
using System;
using System.Runtime.CompilerServices;

class CollectionCauses
{
    public static object sink;

    static long Allocated()
    {
#if NET
        return GC.GetTotalAllocatedBytes(true);
#else
        return 0;
#endif
    }

    // Mono counts a major collection only for its own generation.
    static int Collections()
    {
#if NET
        return GC.CollectionCount(0);
#else
        return GC.CollectionCount(0) + GC.CollectionCount(1);
#endif
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Small()
    {
        for (int end = Collections() + 20; Collections() < end;)
            for (int i = 0; i < 100; i++)
                sink = new byte[1000];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Ask()
    {
        for (int i = 0; i < 7; i++)
            GC.Collect();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Large()
    {
        for (int end = Collections() + 10; Collections() < end;)
            sink = new byte[500000];
    }

    static void Run(string name, Action work)
    {
        int collections = Collections();
        long bytes = Allocated();
        work();
        bytes = Allocated() - bytes;
        Console.WriteLine(name + " " + (Collections() - collections) + " " + bytes);
    }

    static void Main()
    {
        Run("Small", Small);
        Run("Ask", Ask);
        Run("Large", Large);
        Environment.Exit(0); // Mono collects once more in there.
    }
}
