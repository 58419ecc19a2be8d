// Threads in pools. Each makes 100 Crates and uses the milliseconds of CPU time that the argument gives:
//   loader                  three threads of that name
//   Worker 1 to Worker 4    one thread each
//   IPv4, IPv6              one thread each, which are no series
// Then the main thread throws a Whistle. It prints JSON with the process's id, the system's time before and
// after that, and the CPU time of the loaders, the workers and the process.
using System;
using System.Runtime.InteropServices;
using System.Threading;

class Crate { }
class Whistle : Exception { }

static class Crew
{
    const int SystemClock = 0, ProcessClock = 2, ThreadClock = 3;
    public static object Kept;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] time);

    [DllImport("libc")]
    static extern int getpid();

    static long Nanoseconds(int clock)
    {
        var time = new long[2];
        clock_gettime(clock, time);
        return time[0] * 1000000000 + time[1];
    }

    static long Work(int milliseconds)
    {
        for (int i = 0; i < 100; i++)
            Kept = new Crate();
        long sum = 0;
        while (Nanoseconds(ThreadClock) < milliseconds * 1000000L)
            for (int i = 0; i < 100000; i++)
                sum += i;
        Kept = sum;
        return Nanoseconds(ThreadClock);
    }

    static long RunThreads(int milliseconds, params string[] names)
    {
        long usedNs = 0;
        var threads = Array.ConvertAll(names, name => new Thread(() => Interlocked.Add(ref usedNs, Work(milliseconds))) { Name = name });
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        return usedNs;
    }

    static void Main(string[] arguments)
    {
        int milliseconds = int.Parse(arguments[0]);
        long loadersNs = RunThreads(milliseconds, "loader", "loader", "loader");
        long workersNs = RunThreads(milliseconds, "Worker 1", "Worker 2", "Worker 3", "Worker 4");
        RunThreads(milliseconds, "IPv4", "IPv6");

        long beforeNs = Nanoseconds(SystemClock);
        try {
            throw new Whistle();
        } catch (Whistle) {
        }
        long afterNs = Nanoseconds(SystemClock);
        Console.WriteLine("{{\"pid\": {0}, \"before_ms\": {1}, \"after_ms\": {2}, \"loaders_ns\": {3}, \"workers_ns\": {4}, \"process_ns\": {5}}}",
            getpid(), beforeNs / 1000000, afterNs / 1000000 + 1, loadersNs, workersNs, Nanoseconds(ProcessClock));
    }
}
