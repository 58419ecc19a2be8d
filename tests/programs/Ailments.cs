// Ailments SECONDS AILMENT...: runs the ailments at once, each in a method of its own, until each
// has done enough work to be found and SECONDS have passed.
//
// Ground truth, by ailment. The lines to change are marked with the ailment's name in brackets.
//   hot       Digest spends all of its thread's time in its own loop.
//   garbage   Concatenate allocates nearly all bytes, as strings that die young.
//   convoy    Four threads queue in Book for a lock that each holds while it sleeps.
//   storm     Validate throws and catches a FormatException for each input. The count is printed.
//   induced   Tidy calls GC.Collect. The count is printed.
//   hoard     Hoard keeps millions of linked objects alive, which makes pauses long.
// These are healthy:
//   idle      Threads wait for a monitor's pulse and an event, and do nothing else.
//   even      Sixteen methods share the time, with a few exceptions and brief lock waits.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

class Ledger { }

class Link
{
    public Link Next, Other;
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
        Thread.Sleep(10);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Link Hoard(int count)
    {
        var links = new Link[count];
        var random = new Random(1);
        for (int i = 0; i < count; i++)
            links[i] = new Link { Next = i > 0 ? links[i - 1] : null, Other = links[random.Next(i + 1)] };
        return links[count - 1];
    }

    static long Mix(long state)
    {
        return state * 31 + (state >> 7);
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
        Link hoard = null;
        foreach (string name in args) {
            if (name == "hot") threads.Add(Repeat(name, Digest, 300));
            if (name == "garbage") threads.Add(Repeat(name, Concatenate, 2000));
            if (name == "storm") threads.Add(Repeat(name, Validate, 30000));
            if (name == "induced") threads.Add(Repeat(name, Tidy, 40));
            if (name == "even") threads.Add(Repeat(name, Even, 700));
            if (name == "hoard") hoard = Hoard(6000000);
            for (int i = 0; i < 4; i++) {
                if (name == "convoy") threads.Add(Repeat(name, Book, 1));
                if (name == "idle") threads.Add(Repeat(name, Idle, 1));
            }
        }
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        GC.KeepAlive(hoard);
    }
}
