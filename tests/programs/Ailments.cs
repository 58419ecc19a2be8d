// Ailments SECONDS AILMENT...: runs the ailments at once, each in a method of its own, until each
// has done enough work to be found and SECONDS have passed.
//
// Ground truth, by ailment. The lines to change are marked with the ailment's name in brackets.
//   hot       Digest spends all of its thread's time in its own loop.
//   garbage   Concatenate allocates nearly all bytes, as strings that die young.
//   convoy    Four threads queue in Book for a lock that each holds while it sleeps.
//   storm     Validate throws and catches a FormatException for each input. The count is printed.
//   induced   Tidy calls GC.Collect. The count is printed.
//   hoard     Hoard keeps millions of linked objects alive, and prints the milliseconds that one collection of them takes.
//   cold      8,000 methods are compiled, and each does nothing when it is called.
// These are healthy:
//   idle      Threads wait for a monitor's pulse and an event, and do nothing else.
//   even      Sixteen methods share the time.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

class Ledger { }

class Link
{
    public Link Next;
}

static class Ailments
{
    static readonly Ledger ledger = new Ledger();
    static readonly Stopwatch clock = Stopwatch.StartNew();
    static double seconds;
    static int unfinished;
    static long sink;
    public static object Kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Digest()
    {
        long state = sink;
        for (int i = 0; i < 2000000; i++) state = state * 31 + (state >> 7) + i; // [hot]
        sink = state;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Concatenate()
    {
        string text = "";
        for (int i = 0; i < 300; i++)
            text += "one more line of it\n"; // [garbage]
        Kept = text;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Book()
    {
        lock (ledger) // [convoy]
            Thread.Sleep(5);
        Thread.Sleep(1);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Validate()
    {
        try {
            sink += int.Parse("not a number"); // [storm]
        } catch (FormatException) {
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Tidy()
    {
        GC.Collect(); // [induced]
        Thread.Sleep(2);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hoard()
    {
        var links = new Link[5000000];
        for (int i = 0; i < links.Length; i++)
            links[i] = new Link();
        for (int i = 0; i < links.Length; i++)
            links[i].Next = links[(i * 1000021L + 1) % links.Length];
        // That is one ring in a scattered order. Without the array, the collector has to miss the cache for one link after the other.
        Kept = links[0];
        Array.Clear(links, 0, links.Length);
        var pause = Stopwatch.StartNew();
        GC.Collect();
        Console.WriteLine("hoard=" + pause.ElapsedMilliseconds);
    }

    public static int Stage<A, B, C>(int count)
    {
        var items = new A[count + 1];
        object last = default(B);
        for (int i = 0; i < count; i++) {
            try {
                last = i % 2 == 0 ? (object)items[i] : default(C);
                count += last.GetHashCode() + string.Concat(last, typeof(B), typeof(C)).Length;
            } finally {
                Kept = count > 7 ? last : new B[count];
            }
        }
        return count;
    }

    // The runtimes compile a generic method anew for each choice of value types.
    static void Cold()
    {
        Type[] types = { typeof(byte), typeof(sbyte), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long),
                         typeof(ulong), typeof(float), typeof(double), typeof(char), typeof(bool), typeof(Guid), typeof(decimal),
                         typeof(DateTime), typeof(TimeSpan), typeof(IntPtr), typeof(UIntPtr), typeof(DateTimeOffset), typeof(CancellationToken) };
        var stage = typeof(Ailments).GetMethod("Stage");
        foreach (Type a in types)
            foreach (Type b in types)
                foreach (Type c in types)
                    ((Func<int, int>)stage.MakeGenericMethod(a, b, c).CreateDelegate(typeof(Func<int, int>)))(0);
    }

    static readonly Action[] chores = {
        () => { for (int i = 0; i < 50000; i++) sink = sink * 3 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 5 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 7 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 9 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 11 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 13 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 15 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 17 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 19 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 21 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 23 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 25 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 27 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 29 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 31 + i; },
        () => { for (int i = 0; i < 50000; i++) sink = sink * 33 + i; },
    };

    static void Even()
    {
        foreach (Action chore in chores)
            chore();
    }

    static void Idle()
    {
        var gate = new object();
        lock (gate)
            Monitor.Wait(gate, 20);
        new ManualResetEventSlim().Wait(20);
    }

    // The threads go on until the slowest has done its share, so that the ailments overlap.
    static Thread Repeat(string name, Action step, int least)
    {
        Interlocked.Increment(ref unfinished);
        return new Thread(() => {
            int count = 0;
            while (Volatile.Read(ref unfinished) > 0 || clock.Elapsed.TotalSeconds < seconds) {
                step();
                if (++count == least)
                    Interlocked.Decrement(ref unfinished);
            }
            Console.WriteLine(name + "=" + count);
        }) { Name = name };
    }

    static void Main(string[] args)
    {
        seconds = double.Parse(args[0], System.Globalization.CultureInfo.InvariantCulture);
        var threads = new List<Thread>();
        foreach (string name in args) {
            if (name == "hot") threads.Add(Repeat(name, Digest, 300));
            if (name == "garbage") threads.Add(Repeat(name, Concatenate, 2000));
            if (name == "storm") threads.Add(Repeat(name, Validate, 30000));
            if (name == "induced") threads.Add(Repeat(name, Tidy, 40));
            if (name == "even") threads.Add(Repeat(name, Even, 700));
            if (name == "cold") Cold();
            if (name == "hoard") Hoard();
            for (int i = 0; i < 4; i++) {
                if (name == "convoy") threads.Add(Repeat(name, Book, 10));
                if (name == "idle") threads.Add(Repeat(name, Idle, 1));
            }
        }
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }
}
