// Operations that the program begins itself, which follow awaits from thread to thread.
// Ground truth:
//   - There are 16 operations "import", all under way at once, and 16 "export". Each import allocates 30 Imported objects and throws one
//     TimeoutException, and has one span "parse" with one span "check" inside. Each export allocates 30 Exported objects.
//   - One Exported object is allocated outside any operation, and another by a task that outlives its operation.
//   - There is one operation "nap", which awaits and then sleeps. The program prints how long each took in nanoseconds, by its own clock.
// Prints "AWAITED SLEPT"; exit status 0.
using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

class Imported { }

class Exported { }

static class Operations {
    static readonly Func<string, IDisposable> Begin = AppDomain.CurrentDomain.GetData("logprof.BeginOperation") as Func<string, IDisposable>;
    static readonly TaskCompletionSource<bool> allHaveBegun = new TaskCompletionSource<bool>(), allHaveEnded = new TaskCompletionSource<bool>();
    static Task straggler;
    public static object Kept;

    static async Task AllocateAsync(Func<object> make) {
        Action ten = () => { for (int i = 0; i < 10; i++) Kept = make(); };
        ten();
        await allHaveBegun.Task;
        ten();
        await Task.Delay(1).ConfigureAwait(false);
        await Task.Run(ten);
    }

    static async Task ImportAsync() {
        using (Begin?.Invoke("import")) {
            using (Begin?.Invoke("parse")) {
                await AllocateAsync(() => new Imported());
                using (Begin?.Invoke("check"))
                    await Task.Yield();
            }
            try { throw new TimeoutException(); } catch (TimeoutException) { }
        }
    }

    static async Task ExportAsync() {
        using (Begin?.Invoke("export")) {
            await AllocateAsync(() => new Exported());
            lock (allHaveEnded)
                straggler = straggler ?? allHaveEnded.Task.ContinueWith(task => Kept = new Exported());
        }
    }

    static long Nanoseconds(Stopwatch watch) { return (long)(watch.Elapsed.TotalMilliseconds * 1e6); }

    // An await and a sleep are compiled the first time, which is without an operation.
    static async Task<string> NapAsync(int ms, Func<string, IDisposable> begin) {
        using (begin?.Invoke("nap")) {
            var watch = Stopwatch.StartNew();
            await Task.Delay(ms);
            long awaited = Nanoseconds(watch);
            watch.Restart();
            Thread.Sleep(ms);
            return awaited + " " + Nanoseconds(watch);
        }
    }

    static void Main() {
        Task[] tasks = Enumerable.Range(0, 32).Select(number => number % 2 == 0 ? ImportAsync() : ExportAsync()).ToArray();
        allHaveBegun.SetResult(true);
        Task.WaitAll(tasks);
        allHaveEnded.SetResult(true);
        straggler.Wait();
        Kept = new Exported();
        NapAsync(1, null).Wait();
        Console.WriteLine(NapAsync(700, Begin).Result);
    }
}
