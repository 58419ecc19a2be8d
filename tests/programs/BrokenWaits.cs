// Waits for a System.Threading.Lock that end in each way, and one for a monitor that is interrupted. Needs .NET 9 or later.
// Ground truth: Acquire, TimeOut, Interrupt and InterruptMonitor each wait once. After its wait, each thread stays alive for 200 ms.
// A line of the output has the method's name and the nanoseconds that it took.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

static class BrokenWaits
{
    static readonly Lock gate = new Lock();
    static readonly object monitor = new object();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Acquire()
    {
        lock (gate) { }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void TimeOut()
    {
        if (gate.TryEnter(30))
            throw new InvalidOperationException("the lock was free");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Interrupt()
    {
        try {
            lock (gate) { }
        } catch (ThreadInterruptedException) {
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void InterruptMonitor()
    {
        try {
            lock (monitor) { }
        } catch (ThreadInterruptedException) {
        }
    }

    // Returns once the new thread is waiting. It sets DONE after its wait.
    static Thread StartWaiter(Action wait, ManualResetEvent done)
    {
        long waits = Monitor.LockContentionCount;
        var thread = new Thread(() => {
            long start = Stopwatch.GetTimestamp();
            wait();
            Console.WriteLine($"{wait.Method.Name} {Stopwatch.GetElapsedTime(start).Ticks * 100}");
            done.Set();
            Thread.Sleep(200);
        });
        thread.Start();
        while (Monitor.LockContentionCount == waits)
            Thread.Sleep(1);
        Thread.Sleep(30);
        return thread;
    }

    static void Main()
    {
        var done = new ManualResetEvent(false);
        lock (gate) {
            lock (monitor) {
                foreach (Action wait in new Action[] { TimeOut, Interrupt, InterruptMonitor }) {
                    Thread thread = StartWaiter(wait, done);
                    if (wait != TimeOut)
                        thread.Interrupt();
                    done.WaitOne();
                    done.Reset();
                }
            }
            StartWaiter(Acquire, done);
        }
    }
}
