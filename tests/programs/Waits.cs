// Runs the scene that its argument names, and prints "done" after it.
//
// kinds    Each method of the class Waiter blocks once, in the call that its name tells, until Main has seen it blocked
//          and let 100 ms pass. Each prints NAME=NANOSECONDS, by its own clock. Interrupted is woken by an exception, and
//          then computes for 100 ms. Forever is still blocked at the end. Meanwhile a timer and the pool are idle.
// holders  Two plain objects and one Baton are locked. Rate waits for Audit, which sleeps, and Count for Digest, which
//          computes. Both Second and Third wait for the Baton while First sleeps with it, and then one waits for the other.
//          Each of the three holds it for 200 ms; the scene prints NAME=NANOSECONDS for the waiting that each causes.
// tasks    Work items of the pool block on a task in Convert. Main waits for them, and three consumers wait for work that
//          seldom comes.
// queue    The same, but the work items queue for a semaphore in Query.
// stuck    Left and Right deadlock, and Behind waits for a lock of theirs. Patient waits for Hog, which sleeps for ever.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

class Baton {}
class Fork {}
class Knife {}
class Spoon {}

static class Waiter {
    const MethodImplOptions Apart = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;
    public static readonly TaskCompletionSource<int> Source = new TaskCompletionSource<int>();
    public static readonly SemaphoreSlim Semaphore = new SemaphoreSlim(0);
    public static readonly ReaderWriterLockSlim Shared = new ReaderWriterLockSlim();
    public static readonly ManualResetEventSlim SlimEvent = new ManualResetEventSlim();
    public static readonly ManualResetEvent Event = new ManualResetEvent(false);
    public static readonly Mutex Mutex = new Mutex();
    public static readonly object Condition = new object();
    public static Thread Other;

    [MethodImpl(Apart)] public static void TaskWait() { Source.Task.Wait(); }
    [MethodImpl(Apart)] public static void TaskResult() { GC.KeepAlive(Source.Task.Result); } // [result]
    [MethodImpl(Apart)] public static void GetResult() { Source.Task.GetAwaiter().GetResult(); }
    [MethodImpl(Apart)] public static void SemaphoreWait() { Semaphore.Wait(); }
    [MethodImpl(Apart)] public static void ReadLock() { Shared.EnterReadLock(); Shared.ExitReadLock(); }
    [MethodImpl(Apart)] public static void SlimEventWait() { SlimEvent.Wait(); }
    [MethodImpl(Apart)] public static void EventWait() { Event.WaitOne(); }
    [MethodImpl(Apart)] public static void AnyWait() { WaitHandle.WaitAny(new WaitHandle[] { Event }); }
    [MethodImpl(Apart)] public static void MutexWait() { Mutex.WaitOne(); Mutex.ReleaseMutex(); }
    [MethodImpl(Apart)] public static void MonitorWait() { lock (Condition) Monitor.Wait(Condition); }
    [MethodImpl(Apart)] public static void Join() { Other.Join(); }
    [MethodImpl(Apart)] public static void Forever() { new SemaphoreSlim(0).Wait(); }

    [MethodImpl(Apart)]
    public static void Interrupted() {
        try { Thread.Sleep(Timeout.Infinite); } catch (ThreadInterruptedException) {}
    }
}

static class Waits {
    const MethodImplOptions Apart = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;
    [DllImport("libc")] static extern void exit(int status);
    static readonly object books = new object(), totals = new object();
    static readonly Baton baton = new Baton();
    static readonly Fork fork = new Fork();
    static readonly Knife knife = new Knife();
    static readonly Spoon spoon = new Spoon();
    static readonly SemaphoreSlim work = new SemaphoreSlim(0);
    static readonly Semaphore connections = new Semaphore(1, 1); // on a busy machine, a slim one would spin through such short waits
    static readonly ConcurrentDictionary<string, long> figures = new ConcurrentDictionary<string, long>();
    static volatile bool isHeld, isOver;
    static int holding;

    static long Now() => (long)(Stopwatch.GetTimestamp() * (1e9 / Stopwatch.Frequency));

    static Thread Start(string name, ThreadStart body) {
        var thread = new Thread(body) { Name = name, IsBackground = true };
        thread.Start();
        return thread;
    }

    // A thread also has that state while it spins, so it has to stay in it.
    static void AwaitBlocked(params Thread[] threads) {
        for (int seen = 0; seen < 20; Thread.Sleep(1))
            seen = threads.All(thread => (thread.ThreadState & System.Threading.ThreadState.WaitSleepJoin) != 0) ? seen + 1 : 0;
    }

    [MethodImpl(Apart)]
    static void Compute(int ms) {
        for (long end = Now() + ms * 1000000L; Now() < end;)
            for (int i = 0; i < 20000; i++) {}
    }

    static Thread Timed(Action wait) => Start(wait.Method.Name, () => {
        string name = wait.Method.Name;
        long start = Now();
        wait();
        long ns = Now() - start;
        if (name == "Interrupted")
            Compute(100);
        figures[name] = ns;
    });

    static void Kinds() {
        Task.Delay(1).Wait();
        Waiter.Shared.EnterWriteLock();
        Waiter.Mutex.WaitOne();
        Thread forever = Start("Forever", Waiter.Forever), interrupted = Waiter.Other = Timed(Waiter.Interrupted);
        Thread[] threads = new Action[] {
            Waiter.TaskWait, Waiter.TaskResult, Waiter.GetResult, Waiter.SemaphoreWait, Waiter.ReadLock, Waiter.SlimEventWait,
            Waiter.EventWait, Waiter.AnyWait, Waiter.MutexWait, Waiter.MonitorWait, Waiter.Join
        }.Select(Timed).ToArray();
        AwaitBlocked(threads.Concat(new[] { forever, interrupted }).ToArray());
        Thread.Sleep(100);
        Waiter.Source.SetResult(1);
        Waiter.Semaphore.Release();
        Waiter.Shared.ExitWriteLock();
        Waiter.SlimEvent.Set();
        Waiter.Event.Set();
        Waiter.Mutex.ReleaseMutex();
        lock (Waiter.Condition) Monitor.Pulse(Waiter.Condition);
        interrupted.Interrupt();
        foreach (Thread thread in threads)
            thread.Join();
    }

    [MethodImpl(Apart)] static void Audit() { lock (books) { isHeld = true; Thread.Sleep(60); } } // [audit]
    [MethodImpl(Apart)] static void Rate() { lock (books) {} }
    [MethodImpl(Apart)] static void Digest() { lock (totals) { isHeld = true; Compute(60); } }
    [MethodImpl(Apart)] static void Count() { lock (totals) {} }

    static void Contend(ThreadStart hold, Action wait) {
        for (int round = 0; round < 8; round++) {
            isHeld = false;
            Thread holder = Start(hold.Method.Name, hold);
            while (!isHeld)
                Thread.Sleep(1);
            wait();
            holder.Join();
        }
    }

    static void Carry(string name, int waiters) {
        long start = Now();
        Thread.Sleep(200);
        figures[name] = (Now() - start) * waiters;
    }

    [MethodImpl(Apart)] static void Second() { lock (baton) Carry("Second", --holding); }
    [MethodImpl(Apart)] static void Third() { lock (baton) Carry("Third", --holding); }

    [MethodImpl(Apart)]
    static void First() {
        Thread[] others;
        lock (baton) {
            others = new[] { Start("Second", Second), Start("Third", Third) };
            AwaitBlocked(others);
            Carry("First", holding = 2);
        }
        foreach (Thread thread in others)
            thread.Join();
    }

    static void Holders() {
        Contend(Audit, Rate);
        Contend(Digest, Count);
        First();
    }

    static async Task<int> FetchAsync() {
        await Task.Delay(120);
        return 1;
    }

    [MethodImpl(Apart)] static void Convert() { GC.KeepAlive(FetchAsync().Result); } // [convert]

    [MethodImpl(Apart)]
    static void Query() {
        connections.WaitOne(); // [query]
        Thread.Sleep(25);
        connections.Release();
    }

    [MethodImpl(Apart)] static void Consume() { while (!isOver) work.Wait(); }

    static void Serve(Action job) {
        ThreadPool.SetMinThreads(16, 16);
        Thread[] consumers = Enumerable.Range(0, 3).Select(i => Start("consumer", Consume)).ToArray();
        for (int round = 0; round < 4; round++) {
            work.Release(2);
            Task.WhenAll(Enumerable.Range(0, 5).Select(i => Task.Run(job)).ToArray()).Wait();
        }
        isOver = true;
        work.Release(consumers.Length);
    }

    static void Meet() {
        for (Interlocked.Increment(ref holding); Volatile.Read(ref holding) < 3;) {}
    }

    [MethodImpl(Apart)] static void Left() { lock (fork) { Meet(); lock (knife) {} } }
    [MethodImpl(Apart)] static void Right() { lock (knife) { Meet(); lock (fork) {} } }
    [MethodImpl(Apart)] static void Behind() { lock (fork) {} }
    [MethodImpl(Apart)] static void Hog() { lock (spoon) { Meet(); Thread.Sleep(Timeout.Infinite); } }
    [MethodImpl(Apart)] static void Patient() { lock (spoon) {} }

    static void Stuck() {
        AwaitBlocked(Start("left", Left), Start("right", Right), Start("hog", Hog));
        AwaitBlocked(Start("behind", Behind), Start("patient", Patient));
        Thread.Sleep(1100);
    }

    static void Main(string[] args) {
        var scenes = new Dictionary<string, Action> {
            ["kinds"] = Kinds, ["holders"] = Holders, ["tasks"] = () => Serve(Convert), ["queue"] = () => Serve(Query), ["stuck"] = Stuck
        };
        scenes[args[0]]();
        foreach (var figure in figures)
            Console.WriteLine(figure.Key + "=" + figure.Value);
        Console.WriteLine("done");
        exit(0); // Mono's own shutdown would end the waits of the other threads
    }
}
