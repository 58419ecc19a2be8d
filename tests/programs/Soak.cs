// All at once: thread churn, exceptions, null references, unloads, collections and native callbacks.
// Ground truth: 40 threads each allocate 200 Morsel objects, in a callback from the C library.
// Prints "morsels 8000, faults 800"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Morsel { public int Size = 1; }

public class Tenant : MarshalByRefObject {
    public int Run() { return Soak.Fail(5, new Morsel[1]); }
}

static class Soak {
    delegate int Matcher(ref int key, ref int item);
    [DllImport("libc")]
    static extern IntPtr lfind(ref int key, int[] items, ref IntPtr count, IntPtr size, Matcher matcher);
    static readonly Matcher matcher = Match;
    static readonly object gate = new object();
    static readonly ManualResetEvent unloading = new ManualResetEvent(false);
    static int morsels, faults;
    public static object Sink;

    static int Match(ref int key, ref int item) {
        var morsel = new Morsel();
        Sink = new byte[2000];
        lock (gate) morsels += morsel.Size;
        return 1;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Fall(int depth, Morsel[] absent) {
        if (depth > 0) return Fall(depth - 1, absent) + 1;
        if (absent.Length > 1) throw new InvalidOperationException();
        return absent[0].Size;
    }

    public static int Fail(int depth, Morsel[] absent) {
        try { return Fall(depth, absent); } catch (SystemException) { return 1; }
    }

    static void Work() {
        for (int round = 0; round < 20; round++) {
            int key = 0;
            var count = (IntPtr)10;
            lfind(ref key, new int[10], ref count, (IntPtr)sizeof(int), matcher);
            Interlocked.Add(ref faults, Fail(round, new Morsel[1 + round % 2]));
        }
    }

    static void Churn() {
        for (int wave = 0; wave < 10; wave++) {
            var threads = new Thread[4];
            for (int i = 0; i < threads.Length; i++) (threads[i] = new Thread(Work)).Start();
            foreach (var thread in threads) thread.Join();
            if (wave == 4) unloading.WaitOne(); // the later waves run during the unload
        }
    }

    static void Main() {
        var churn = new Thread(Churn);
        churn.Start();
        var domain = AppDomain.CreateDomain("tenant");
        ((Tenant)domain.CreateInstanceAndUnwrap(typeof(Tenant).Assembly.FullName, "Tenant")).Run();
        unloading.Set();
        AppDomain.Unload(domain);
        churn.Join();
        Console.WriteLine("morsels " + morsels + ", faults " + faults);
    }
}
