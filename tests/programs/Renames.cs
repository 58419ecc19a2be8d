// Threads that work under several names. Each name has one class of its own:
//   packing    300 Parcels, in two jobs of the thread pool, and the CPU time that is printed
//   stamping   200 Stamps, in a job between those
//   prompt     100 Greetings, on a thread that names itself first thing. That thread never has another name.
//   late       70 Farewells, on a thread that made 50 Strays and worked for a while before it had a name
//   director   the main thread, which also names itself first thing
// From .NET 6 on, a name can be replaced:
//   odd, even  400 Odds and 400 Evens, on one thread that changes its name 200 times
//   resting    no event, but the time that is printed, within a call of Rest()
//   before, after   10 Befores and 20 Afters, on a thread that another renames while it waits
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Parcel { }
class Stamp { }
class Greeting { }
class Stray { }
class Farewell { }
class Odd { }
class Even { }
class Before { }
class After { }

static class Renames
{
    public static object Kept;
    static long packingNs;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] time);

    static long ThreadCpuNs()
    {
        var time = new long[2];
        clock_gettime(3, time);
        return time[0] * 1000000000 + time[1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Burn(int milliseconds)
    {
        long start = ThreadCpuNs(), sum = 0;
        while (ThreadCpuNs() - start < milliseconds * 1000000L)
            for (int i = 0; i < 100000; i++)
                sum += i;
        Kept = sum;
        return ThreadCpuNs() - start;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Make<T>(int count) where T : new()
    {
        for (int i = 0; i < count; i++)
            Kept = new T();
    }

    static void InPool(string name, Action work)
    {
        var done = new ManualResetEvent(false);
        ThreadPool.QueueUserWorkItem(_ => {
            Thread.CurrentThread.Name = name;
            work();
            done.Set();
        });
        done.WaitOne();
    }

    static void InThread(ThreadStart work)
    {
        var thread = new Thread(work);
        thread.Start();
        thread.Join();
    }

#if NET6_0_OR_GREATER
    static void Alternate()
    {
        for (int i = 0; i < 100; i++) {
            Thread.CurrentThread.Name = "odd";
            Make<Odd>(4);
            Thread.CurrentThread.Name = "even";
            Make<Even>(4);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Rest()
    {
        Thread.CurrentThread.Name = "awake";
        Thread.CurrentThread.Name = "resting";
        var clock = Stopwatch.StartNew();
        Thread.Sleep(100);
        clock.Stop();
        Thread.CurrentThread.Name = "awake";
        Console.WriteLine("resting " + clock.Elapsed.Ticks * 100);
    }

    static void RenameAnother()
    {
        var turns = new Barrier(2);
        var thread = new Thread(() => {
            Make<Before>(10);
            turns.SignalAndWait();
            turns.SignalAndWait();
            Make<After>(20);
        }) { Name = "before" };
        thread.Start();
        turns.SignalAndWait();
        thread.Name = "after";
        turns.SignalAndWait();
        thread.Join();
    }
#endif

    static void Main()
    {
        Thread.CurrentThread.Name = "director";
        InPool("packing", () => { Make<Parcel>(100); packingNs += Burn(100); });
        InPool("stamping", () => { Make<Stamp>(200); Burn(200); });
        InPool("packing", () => { Make<Parcel>(200); packingNs += Burn(100); });
        Console.WriteLine("packing " + packingNs);
        InThread(() => {
            Thread.CurrentThread.Name = "prompt";
            Make<Greeting>(100);
        });
        InThread(() => {
            Make<Stray>(50);
            Burn(60);
            Thread.CurrentThread.Name = "late";
            Make<Farewell>(70);
        });
#if NET6_0_OR_GREATER
        InThread(Alternate);
        InThread(Rest);
        RenameAnother();
#endif
    }
}
