// A service that works until something ends it. It allocates exactly 5000 Job objects, uses 0.4 s of
// CPU time in Work, prints "ready", and works on. The argument changes that:
//   throw, throw-elsewhere   it then dies of an unhandled exception, on this thread or on another
//   throw-and-tidy           the same, after a finally block and an event handler have caught others
//   self                     a thread then sends SIGTERM to the process, prints "after" and exits with 7
//   collect                  it then sleeps, and another thread collects from when a file "collect" exists
//   put-back                 before "ready" it replaces the action for SIGTERM and puts it back, to run once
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
    [DllImport("libc")] static extern int access(string path, int mode);
    [DllImport("libc")] static extern IntPtr clock();
    [DllImport("libdl.so.2")] static extern IntPtr dlsym(IntPtr library, string name);
    [DllImport("libc")] static extern int getpid();
    [DllImport("libc")] static extern int kill(int pid, int signal);
    [DllImport("libc")] static extern IntPtr write(int fd, byte[] bytes, IntPtr count);
    [DllImport("libc")] static extern void _exit(int status);
    public static object Kept, Handlers = null;
    public static uint State;
    static volatile bool cancelled = false;

    // It reads its clock less often than the kernel ticks. Each reading lets a busy machine switch to another
    // thread, so with frequent ones this could miss every tick for a long while, and get no sample meanwhile.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work(long microseconds) {
        for (long end = (long)clock() + microseconds; (long)clock() < end && !cancelled;)
            for (int i = 0; i < 10000000; i++) State = State * 1664525 + 1013904223;
    }

    static void ThrowAndCatch() {
        try { throw new TimeoutException(); } catch (TimeoutException) { }
    }

    // The runtime itself catches what a type's initialiser throws.
    static class Broken {
        static Broken() { throw new TimeoutException(); }
        [MethodImpl(MethodImplOptions.NoInlining)] public static void Use() { }
    }

    static void KillSelf() {
        kill(getpid(), 15);
        Console.WriteLine("after");
        _exit(7);
    }

    delegate IntPtr SetHandler(int signal, IntPtr handler);

    // It finds the function by itself, so the module cannot redirect it: just so for a library that another one loads.
    static void PutActionBack() {
        var setHandler = Marshal.GetDelegateForFunctionPointer<SetHandler>(dlsym(IntPtr.Zero, "sysv_signal"));
        setHandler(15, setHandler(15, (IntPtr)1));
    }

    // Nothing may be left to compile after "ready". So one round comes before it, and Console is not used.
    static void Collect() {
        byte[] ready = System.Text.Encoding.ASCII.GetBytes("ready\n");
        for (bool first = true; ; first = false) {
            if (access("collect", 0) == 0 || first) GC.Collect();
            Thread.Sleep(1);
            if (first) write(1, ready, (IntPtr)ready.Length);
        }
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
        try { new Action(Broken.Use)(); } catch (TypeInitializationException) { }
        ThrowAndCatch();
        Work(400000);
        if (mode == "put-back") PutActionBack();
        if (mode == "collect") {
            new Thread(Collect).Start();
            Thread.Sleep(Timeout.Infinite);
        }
        Console.WriteLine("ready");
        if (mode == "throw") throw new InvalidOperationException("no database");
        if (mode == "throw-elsewhere") new Thread(() => { throw new InvalidOperationException("no database"); }).Start();
        if (mode == "throw-and-tidy") {
            AppDomain.CurrentDomain.UnhandledException += (sender, details) => ThrowAndCatch();
            try { throw new InvalidOperationException("no database"); } finally { ThrowAndCatch(); }
        }
        if (mode == "self") new Thread(KillSelf).Start();
        if (mode == "abort") abort();
        Work(60000000);
        return 5;
    }
}
