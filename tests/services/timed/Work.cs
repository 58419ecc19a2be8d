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
    static readonly SemaphoreSlim neverFree = new(0);
    static readonly SemaphoreSlim till = new(1);
    static object kept;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long[] time);

    static long ThreadCpuNs() {
        const int ThreadCpuClock = 3;
        var time = new long[2];
        clock_gettime(ThreadCpuClock, time);
        return time[0] * 1_000_000_000 + time[1];
    }

    // Returns the CPU time that it has used.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Compute(long ns) {
        long start = ThreadCpuNs(), now = start;
        for (; now - start < ns; now = ThreadCpuNs())
            Thread.SpinWait(1000);
        return now - start;
    }

    // Computes, awaits, computes on another thread, and blocks.
    public static async Task MixedAsync() {
        const string Route = "/mixed/{id}";
        Ledger.AddAmount(Route, "cpu_ns", Compute(10_000_000));
        long start = Stopwatch.GetTimestamp();
        await Task.Delay(60);
        Ledger.Add(Route, "await_ns", start);
        Ledger.AddAmount(Route, "cpu_ns", Compute(10_000_000));
        start = Stopwatch.GetTimestamp();
        neverFree.Wait(40);
        Ledger.Add(Route, "wait_ns", start);
    }

    public static void Collect() {
        kept ??= Enumerable.Range(0, 500_000).Select(number => new int[1]).ToArray();
        GC.Collect();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Allocate<T>(int count) where T : new() {
        for (int i = 0; i < count; i++)
            GC.KeepAlive(new T());
    }

    // Makes five times COUNT objects, with each way of changing threads in between.
    public static async Task AllocateAsync<T>(int count) where T : new() {
        Allocate<T>(count);
        await Task.Yield();
        Allocate<T>(count);
        await Task.Delay(100).ConfigureAwait(false);
        await Task.Run(() => Allocate<T>(count));
        Parallel.For(0, count, _ => Allocate<T>(1));
        var channel = Channel.CreateUnbounded<int>();
        ThreadPool.QueueUserWorkItem(_ => {
            Allocate<T>(count);
            channel.Writer.TryWrite(0);
        });
        await channel.Reader.ReadAsync();
    }

    public static async Task CheckoutAsync() {
        await ReserveAsync();
        await ConfirmAsync();
    }

    static async Task ReserveAsync() {
        await Task.Yield();
        long start = Stopwatch.GetTimestamp();
        await till.WaitAsync();
        Ledger.Add("/checkout", "semaphore_ns", start);
        try {
            await Task.Delay(20);
            Compute(15_000_000);
        } finally {
            till.Release();
        }
    }

    static async Task ConfirmAsync() {
        var channel = Channel.CreateUnbounded<int>();
        using var timer = new Timer(_ => channel.Writer.TryWrite(0), null, 50, Timeout.Infinite);
        long start = Stopwatch.GetTimestamp();
        await channel.Reader.ReadAsync();
        Ledger.Add("/checkout", "channel_ns", start);
    }
}
