// Threads and moments that are easy to get wrong. The argument picks one:
//   collect   nothing but collections, from start-up on for 400 ms
//   domain    two threads race to the first call of each of 300 new methods in another domain. Each
//             call allocates one Prize, beneath Racer.Run: 600 in all
//   pool      a thread-pool worker allocates 100000 Prize objects and uses some CPU time, in Work
//   native    ten native threads in turn use 50 ms of CPU time each, and never enter managed code
// Prints "done"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Prize { }
struct Nest<T> { }

interface IRunner { void Win(); }

class Runner<T> : IRunner where T : struct {
    public void Win() { Races.Sink = new Prize(); }
}

public class Racer : MarshalByRefObject {
    IRunner[] runners = new IRunner[300];
    int arrived;

    [MethodImpl(MethodImplOptions.NoInlining)]
    void Run() {
        for (int i = 0; i < runners.Length; i++) {
            Interlocked.Increment(ref arrived);
            while (Volatile.Read(ref arrived) < 2 * (i + 1)) Thread.Yield();
            runners[i].Win();
        }
    }

    public void Race() {
        Type[] seeds = { typeof(int), typeof(uint), typeof(long), typeof(ulong), typeof(short),
                         typeof(ushort), typeof(byte), typeof(sbyte), typeof(char), typeof(bool) };
        for (int i = 0; i < runners.Length; i++) {
            seeds[i % 10] = typeof(Nest<>).MakeGenericType(seeds[i % 10]);
            runners[i] = (IRunner)Activator.CreateInstance(typeof(Runner<>).MakeGenericType(seeds[i % 10]));
        }
        var rival = new Thread(Run);
        rival.Start();
        Run();
        rival.Join();
    }
}

static class Races {
    [DllImport("libspinner.so")] static extern void spin_on_a_thread();
    public static object Sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work(object finished) {
        for (int i = 0; i < 100000; i++) Sink = new Prize();
        for (int end = Environment.TickCount + 300; Environment.TickCount - end < 0;) { }
        ((ManualResetEvent)finished).Set();
    }

    static void Main(string[] args) {
        switch (args[0]) {
        case "collect":
            for (int end = Environment.TickCount + 400; Environment.TickCount - end < 0;) GC.Collect(0);
            break;
        case "domain":
            var domain = AppDomain.CreateDomain("track");
            ((Racer)domain.CreateInstanceAndUnwrap(typeof(Racer).Assembly.FullName, "Racer")).Race();
            break;
        case "pool":
            var finished = new ManualResetEvent(false);
            ThreadPool.QueueUserWorkItem(Work, finished);
            finished.WaitOne();
            break;
        case "native":
            for (int i = 0; i < 10; i++) spin_on_a_thread();
            break;
        }
        Console.WriteLine("done");
    }
}
