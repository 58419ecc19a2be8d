// A program that is near one of its limits. Ground truth, by the first argument:
//   threads N    N threads sleep, one spins, and three collections run. Prints "done".
//   churn N      Starts and joins N threads, one at a time. Prints by how many its memory mappings have grown.
//   throw N      Throws and catches N frames down a 256 KiB stack. Prints "caught", or overflows.
//   overflow     On Mono: overflows its stack while allocating, three times on each of two threads.
//                Prints "caught 6, finally ran 6". With a second argument it does not allocate.
//   daemon       Puts data.txt in the place of descriptor 2, prints "open" and waits for a line.
//                The file then holds "first" and "second", and nothing else.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

static class Limits {
    [DllImport("libc")] static extern int creat(string path, int mode);
    [DllImport("libc")] static extern int dup2(int from, int to);
    [DllImport("libc")] static extern IntPtr write(int descriptor, byte[] bytes, IntPtr count);
    public static object Kept;
    static volatile bool stop;
    static bool allocates;
    static int caught, cleanedUp;

    static void RunThreads(int count) {
        var release = new ManualResetEvent(false);
        for (int i = 0; i < count; i++) new Thread(() => release.WaitOne(), 256 << 10).Start();
        var spinning = new ManualResetEvent(false);
        new Thread(() => { spinning.Set(); while (!stop) { } }).Start();
        spinning.WaitOne();
        for (int i = 0; i < 3; i++) GC.Collect();
        stop = true;
        release.Set();
        Console.WriteLine("done");
    }

    static void Churn(int count) {
        for (int i = 0; i < 50; i++) OnSmallStack(() => { });
        int before = System.IO.File.ReadAllLines("/proc/self/maps").Length;
        for (int i = 0; i < count; i++) OnSmallStack(() => { });
        Console.WriteLine(System.IO.File.ReadAllLines("/proc/self/maps").Length - before);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Throw() { try { throw new TimeoutException(); } catch (TimeoutException) { } }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int depth) {
        if (depth > 0) return Descend(depth - 1) + 1;
        Throw();
        return 0;
    }

    static void OnSmallStack(ThreadStart work) {
        var thread = new Thread(work, 256 << 10);
        thread.Start();
        thread.Join();
    }

    static int Recurse(int depth) {
        if (allocates) Kept = depth % 2 == 0 ? new object() : new int[2];
        return Recurse(depth + 1) + 1;
    }

    static void Overflow() {
        for (int i = 0; i < 3; i++) {
            try {
                try { Recurse(0); } finally { cleanedUp++; }
            } catch (StackOverflowException) { caught++; }
        }
    }

    static void WriteToTwo(string text) { write(2, Encoding.ASCII.GetBytes(text), (IntPtr)text.Length); }

    static void Main(string[] args) {
        switch (args[0]) {
        case "threads":
            RunThreads(int.Parse(args[1]));
            break;
        case "churn":
            Churn(int.Parse(args[1]));
            break;
        case "throw":
            int depth = int.Parse(args[1]);
            Descend(1);
            OnSmallStack(() => Descend(depth));
            Console.WriteLine("caught");
            break;
        case "overflow":
            allocates = args.Length == 1;
            Overflow();
            OnSmallStack(Overflow);
            Console.WriteLine("caught " + caught + ", finally ran " + cleanedUp);
            break;
        case "daemon":
            dup2(creat("data.txt", 420), 2);
            WriteToTwo("first\n");
            Console.WriteLine("open");
            Console.ReadLine();
            WriteToTwo("second\n");
            break;
        }
    }
}
