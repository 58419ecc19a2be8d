// Usage: CpuWaiters THREADS MILLISECONDS
// Runs threads one after another, each of which spins for that long by the wall clock and ends. Such a thread never sleeps, so all
// the time in which it does not run it waits for a CPU. It prints their summed CPU time and their summed waits, in nanoseconds,
// and then sleeps until its input ends.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading;

class CpuWaiters
{
    const int ThreadCpuClock = 3;
    static long cpu, waited;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, [Out] long[] time);

    static long CpuTime()
    {
        var time = new long[2];
        clock_gettime(ThreadCpuClock, time);
        return time[0] * 1000000000 + time[1];
    }

    static void Spin(int milliseconds)
    {
        long before = CpuTime();
        var clock = Stopwatch.StartNew();
        while (clock.ElapsedMilliseconds < milliseconds) { }
        long ran = CpuTime() - before;
        cpu += ran;
        waited += clock.Elapsed.Ticks * 100 - ran;
    }

    static void Main(string[] arguments)
    {
        for (int i = int.Parse(arguments[0]); i > 0; i--) {
            var thread = new Thread(() => Spin(int.Parse(arguments[1])));
            thread.Start();
            thread.Join();
        }
        Console.WriteLine(cpu + " " + waited);
        Console.In.ReadToEnd();
    }
}
