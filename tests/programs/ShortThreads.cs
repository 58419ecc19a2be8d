// ShortThreads WIDTH MILLISECONDS: spends that much CPU time in each of four methods. OneMs, ThreeMs and TwentyMs run in threads
// that end after so long, in a shuffled order and WIDTH at a time. Steady runs in the main thread.
// It prints a line for each method, with its name and the nanoseconds that it took by its threads' CPU clocks.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class ShortThreads
{
    const int ThreadCpuClock = 3;
    const long Millisecond = 1000000;
    static readonly string[] names = { "OneMs", "ThreeMs", "TwentyMs", "Steady" };
    static readonly long[] cpuNs = new long[names.Length];
    public static volatile int sink;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, [Out] long[] secondsAndNanoseconds);

    static long CpuTime(long[] scratch)
    {
        clock_gettime(ThreadCpuClock, scratch);
        return scratch[0] * 1000 * Millisecond + scratch[1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work(int method, long milliseconds)
    {
        var scratch = new long[2];
        long start = CpuTime(scratch), used;
        do {
            for (int i = 0; i < 50000; i++)
                sink = i;
            used = CpuTime(scratch) - start;
        } while (used < milliseconds * Millisecond);
        Interlocked.Add(ref cpuNs[method], used);
    }

    // Each does something after its call, which therefore cannot become a jump.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void OneMs() { Work(0, 1); sink = 0; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ThreeMs() { Work(1, 3); sink = 0; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void TwentyMs() { Work(2, 20); sink = 0; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Steady(int milliseconds) { Work(3, milliseconds); sink = 0; }

    static void Main(string[] args)
    {
        int width = int.Parse(args[0]), each = int.Parse(args[1]);
        var random = new Random(1);
        ThreadStart[] jobs = Enumerable.Repeat<ThreadStart>(OneMs, each)
            .Concat(Enumerable.Repeat<ThreadStart>(ThreeMs, each / 3))
            .Concat(Enumerable.Repeat<ThreadStart>(TwentyMs, each / 20))
            .OrderBy(job => random.Next()).ToArray();
        for (int first = 0; first < jobs.Length; first += width) {
            Thread[] threads = jobs.Skip(first).Take(width).Select(job => new Thread(job)).ToArray();
            foreach (Thread thread in threads)
                thread.Start();
            foreach (Thread thread in threads)
                thread.Join();
        }
        Steady(each);
        for (int i = 0; i < names.Length; i++)
            Console.WriteLine("{0} {1}", names[i], cpuNs[i]);
    }
}
