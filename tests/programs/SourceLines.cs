// Work on known lines, for the page's source view.
// Ground truth:
//   - Nearly all of Spin's CPU time is on the line marked "hot", called from the one marked "spins".
//   - A call of Fail throws 30 times on the line marked "many", 10 times on the one marked "few", and 5 times beneath the one marked "calls".
//   - The main thread calls Fail once. 600 ms later, the thread "second" calls it twice.
//   - Descend throws 10 times on the line marked "each", 9 of them beneath the one marked "recurs".
//   - Of 1060 Item objects, Keep allocates 40 and Hold 20, which stay alive. Drop allocates the others, on a thread that has ended
//     when Main forces a collection.
//   - The lines marked "private" are in no method that runs.
// Prints "done"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

class Item { }

static class SourceLines {
    public const string Key = "SECRET"; // private
    public static object Last;
    static readonly Item[] kept = new Item[60];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static uint Spin(uint x) {
        x ^= x << 5;
        for (int i = 0; i < 100000000; i++) x = (x ^ (x >> 7)) * 1664525 + 1013904223; // hot
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fail() {
        for (int i = 0; i < 30; i++)
            try { throw new Exception(); } catch (Exception) { } // many
        // </script><img src=x onerror=alert(1)> &amp;
        for (int i = 0; i < 10; i++)
            try { throw new Exception(); } catch (Exception) { } // few
        Help(); // calls
        Last = null;
    }

    public static string Unused() {
        return "SECRET"; // private
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Help() {
        for (int i = 0; i < 5; i++) try { throw new Exception(); } catch (Exception) { }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Descend(int levels) {
        try { throw new Exception(); } catch (Exception) { } // each
        if (levels > 1) Descend(levels - 1); // recurs
        Last = null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Keep() {
        for (int i = 0; i < 40; i++)
            kept[i] = new Item();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hold() {
        for (int i = 40; i < 60; i++) kept[i] = new Item();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Drop() {
        for (int i = 0; i < 1000; i++) Last = new Item();
    }

    static void Second() {
        Drop();
        Fail();
        Fail();
        Last = null;
    }

    static void Main() {
        Last = Spin(1); // spins
        Fail();
        Descend(10);
        Keep();
        Hold();
        Thread.Sleep(600);
        var second = new Thread(Second) { Name = "second" };
        second.Start();
        second.Join();
        Thread.Sleep(200);
        GC.Collect();
        Console.WriteLine("done");
    }
}
