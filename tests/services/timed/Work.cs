using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Channels;
using Microsoft.AspNetCore.Mvc;

namespace Timed;

class Apple { }

class Pear { }

public class HelpController : ControllerBase {
    public string Topics() => "none";
}

static class Work {
    const int Crowd = 64;

    static readonly ManualResetEvent neverSet = new(false);
    static readonly TaskCompletionSource allHaveCome = new(TaskCreationOptions.RunContinuationsAsynchronously);
    static readonly SemaphoreSlim till = new(1);
    static object kept, lastBlock;
    static int arrivals;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] time);

    static long ThreadCpuNs() {
        const int ThreadCpuClock = 3;
        var time = new long[2];
        clock_gettime(ThreadCpuClock, time);
        return time[0] * 1_000_000_000 + time[1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Compute(long ns) {
        for (long start = ThreadCpuNs(); ThreadCpuNs() - start < ns;)
            Thread.SpinWait(1000);
    }

    // Computes, awaits, computes on another thread, and blocks.
    public static async Task MixedAsync(HttpContext context) {
        long cpuStart = ThreadCpuNs();
        Compute(30_000_000);
        Ledger.AddAmount(context, "cpu_ns", ThreadCpuNs() - cpuStart);
        long start = Stopwatch.GetTimestamp();
        await Task.Delay(150);
        Ledger.Add(context, "await_ns", start);
        cpuStart = ThreadCpuNs();
        Compute(30_000_000);
        start = Stopwatch.GetTimestamp();
        neverSet.WaitOne(150);
        Ledger.Add(context, "wait_ns", start);
        Ledger.AddAmount(context, "cpu_ns", ThreadCpuNs() - cpuStart);
    }

    public static void Collect(HttpContext context) {
        TimeSpan before = GC.GetTotalPauseDuration();
        kept ??= Enumerable.Range(0, 2_000_000).Select(number => new int[1]).ToArray();
        GC.Collect();
        Ledger.AddAmount(context, "gc_ns", (long)(GC.GetTotalPauseDuration() - before).TotalNanoseconds);
    }

    public static void Fill(HttpContext context) {
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < 1000; i++)
            lastBlock = new byte[1000];
        Ledger.AddAmount(context, "allocated_bytes", GC.GetAllocatedBytesForCurrentThread() - before);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Allocate<T>(int count) where T : new() {
        for (int i = 0; i < count; i++)
            GC.KeepAlive(new T());
    }

    // Makes five times COUNT objects, with each way of changing threads in between. It goes on only once a whole crowd is here.
    public static async Task AllocateAsync<T>(int count) where T : new() {
        Allocate<T>(count);
        await Task.Yield();
        Allocate<T>(count);
        if (Interlocked.Increment(ref arrivals) == Crowd)
            allHaveCome.SetResult();
        await allHaveCome.Task;
        await Task.Delay(1).ConfigureAwait(false);
        await Task.Run(() => Allocate<T>(count));
        Parallel.For(0, count, _ => Allocate<T>(1));
        var channel = Channel.CreateUnbounded<int>();
        ThreadPool.QueueUserWorkItem(_ => {
            Allocate<T>(count);
            channel.Writer.TryWrite(0);
        });
        await channel.Reader.ReadAsync();
    }

    public static async Task CheckoutAsync(HttpContext context) {
        await ReserveAsync(context);
        await ConfirmAsync(context);
    }

    static async Task ReserveAsync(HttpContext context) {
        await Task.Yield();
        long start = Stopwatch.GetTimestamp();
        await till.WaitAsync();
        Ledger.Add(context, "semaphore_ns", start);
        try {
            await Task.Delay(20);
            Compute(15_000_000);
        } finally {
            till.Release();
        }
    }

    static async Task ConfirmAsync(HttpContext context) {
        var channel = Channel.CreateUnbounded<int>();
        using var timer = new Timer(_ => channel.Writer.TryWrite(0), null, 150, Timeout.Infinite);
        long start = Stopwatch.GetTimestamp();
        await channel.Reader.ReadAsync();
        Ledger.Add(context, "channel_ns", start);
    }
}
