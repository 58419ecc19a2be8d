// A service that works until something ends it. It allocates exactly 5000 Job objects, uses 0.4 s of
// CPU time in Work, prints "ready", and works on. The argument changes that:
//   throw, throw-elsewhere   it then dies of an unhandled exception, on this thread or on another
//   abort                    it then calls abort(), which is a crash
//   observe, cancel          on .NET 6 and later, it prints "got" for SIGHUP, SIGINT and SIGTERM. With
//                            the first they then take their course; with the second it exits with 5
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Job { }

static class Worker {
    [DllImport("libc")] static extern void abort();
    [DllImport("libc")] static extern IntPtr clock();
    public static object Kept, Handlers = null;
    public static uint State;
    static volatile bool cancelled = false;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work(long microseconds) {
        for (long end = (long)clock() + microseconds; (long)clock() < end && !cancelled;)
            for (int i = 0; i < 100000; i++) State = State * 1664525 + 1013904223;
    }

    static int Main(string[] args) {
        string mode = args.Length > 0 ? args[0] : "";
#if NET6_0_OR_GREATER
        if (mode == "observe" || mode == "cancel")
            Handlers = Array.ConvertAll(new[] { PosixSignal.SIGHUP, PosixSignal.SIGINT, PosixSignal.SIGTERM },
                signal => PosixSignalRegistration.Create(signal, context => {
                    Console.WriteLine("got");
                    cancelled = context.Cancel = mode == "cancel";
                }));
#endif
        for (int i = 0; i < 5000; i++) Kept = new Job();
        try { throw new TimeoutException(); } catch (TimeoutException) { }
        Work(400000);
        Console.WriteLine("ready");
        if (mode == "throw") throw new InvalidOperationException("no database");
        if (mode == "throw-elsewhere") new Thread(() => { throw new InvalidOperationException("no database"); }).Start();
        if (mode == "abort") abort();
        Work(60000000);
        return 5;
    }
}
