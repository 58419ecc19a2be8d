// Kiosk COUNT RECEIPTS DELAY_MS serves COUNT operations of each of two routes, one after another, and prints how many microseconds
// each order took.
// - "order" allocates RECEIPTS objects of the class Receipt in Print. Its span "pay" holds the span "bank", which awaits DELAY_MS.
//   After that, the spans "pack" and "label" run side by side.
// - The route with markup in its name allocates 7 objects of the class Leaflet in Browse.
// Outside any operation, Stock allocates 500 objects of the class Crate.
//
// Kiosk starve blocks all threads of the pool in Hog for a second, with more work queued. Kiosk compute keeps them as busy
// without blocking. Both print how many microseconds that lasted, the size of the pool, and how many items found no thread.
//
// Kiosk contend waits in Contend for a lock on a Till, which another thread holds while it sleeps in CountCash.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

class Receipt { public decimal Net = 1, Tax = 2, Tip = 3, Sum = 6; }
class Leaflet { }
class Crate { }
class Till { }

static class Kiosk {
    const string Markup = "</script><img src=x onerror=alert(1)> \"Café\"";
    const int Items = 40;

    static readonly Func<string, IDisposable> Begin = AppDomain.CurrentDomain.GetData("logprof.BeginOperation") as Func<string, IDisposable>;
    static readonly ManualResetEvent Gate = new ManualResetEvent(false);
    static volatile bool isOver;
    public static object Kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Print(int count) {
        for (int i = 0; i < count; i++) Kept = new Receipt();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Browse() {
        for (int i = 0; i < 7; i++) Kept = new Leaflet();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Stock() {
        for (int i = 0; i < 500; i++) Kept = new Crate();
    }

    static async Task Step(string name, Task end) {
        using (Begin(name)) await end;
    }

    static async Task Order(int receipts, int delay) {
        using (Begin("order")) {
            Print(receipts);
            using (Begin("pay"))
            using (Begin("bank")) await Task.Delay(delay);
            var end = new TaskCompletionSource<bool>();
            Task both = Task.WhenAll(Step("pack", end.Task), Step("label", end.Task));
            await Task.Delay(2);
            end.SetResult(true);
            await both;
        }
    }

    static void Serve(int count, int receipts, int delay) {
        Stock();
        for (int i = 0; i < count; i++) {
            var watch = Stopwatch.StartNew();
            Order(receipts, delay).Wait();
            Console.WriteLine(watch.Elapsed.Ticks / 10);
            using (Begin(Markup)) Browse();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hog() {
        Gate.WaitOne();
        Kept = null;
    }

    static void Compute() {
        while (!isOver) Kept = null;
    }

    static void Fill(Action work) {
        int size = Environment.ProcessorCount;
        ThreadPool.SetMaxThreads(size, size);
        var left = new CountdownEvent(size + Items);
        int started = 0;
        var watch = Stopwatch.StartNew();
        for (int i = 0; i < size + Items; i++)
            ThreadPool.QueueUserWorkItem(_ => {
                Interlocked.Increment(ref started);
                work();
                left.Signal();
            });
        while (Volatile.Read(ref started) < size) Thread.Sleep(10);
        Thread.Sleep(1000);
        // Mono now and then starts a thread more than its maximum.
        int waiting = size + Items - Volatile.Read(ref started);
        isOver = true;
        Gate.Set();
        Console.WriteLine("{0} {1} {2}", watch.Elapsed.Ticks / 10, size, waiting);
        left.Wait();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void CountCash(Till till) {
        lock (till) {
            Gate.Set();
            Thread.Sleep(1000);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Contend() {
        var till = new Till();
        new Thread(() => CountCash(till)).Start();
        Gate.WaitOne();
        lock (till) Kept = till;
    }

    static void Main(string[] args) {
        if (args[0] == "contend") Contend();
        else if (args.Length == 1) Fill(args[0] == "starve" ? (Action)Hog : Compute);
        else Serve(int.Parse(args[0]), int.Parse(args[1]), int.Parse(args[2]));
    }
}
