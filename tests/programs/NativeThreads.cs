// Threads that the C library creates, and that enter managed code through a callback.
// Ground truth: 20 threads, four at a time. Each calls Visit once, which allocates 50 Guest objects.
// Prints "guests 1000"; exit status 0.
using System;
using System.Runtime.InteropServices;
using System.Threading;

class Guest { }

static class NativeThreads {
    delegate IntPtr Start(IntPtr argument);
    [DllImport("libpthread.so.0")]
    static extern int pthread_create(out IntPtr thread, IntPtr attributes, Start start, IntPtr argument);
    [DllImport("libpthread.so.0")]
    static extern int pthread_join(IntPtr thread, IntPtr result);

    static readonly Start start = Visit;
    public static object Sink;
    static int guests;

    static IntPtr Visit(IntPtr argument) {
        for (int i = 0; i < 50; i++) { Sink = new Guest(); Interlocked.Increment(ref guests); }
        return argument;
    }

    static void Main() {
        var threads = new IntPtr[4];
        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < threads.Length; i++)
                pthread_create(out threads[i], IntPtr.Zero, start, IntPtr.Zero);
            foreach (var thread in threads) pthread_join(thread, IntPtr.Zero);
        }
        Console.WriteLine("guests " + guests);
    }
}
