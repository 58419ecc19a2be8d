// Passes exceptions on in every way that a program, a compiler or a runtime can. Each case has a class of its own.
// Truth: it prints a line for each class, with the number of throws, the number of rethrows and the method that throws.
// A + after the rethrows means that the runtime may add some of its own.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Threading;
using System.Threading.Tasks;

class Awaited : Exception { }
class AwaitedDeeply : Exception { }
class AwaitedByMany : Exception { }
class Dispatched : Exception { }
class Bare : Exception { }
class ByName : Exception { }
class ByNameInHelper : Exception { }
class ByNameAfterMove : Exception { }
class ByNameAfterOther : Exception { }
class Other : Exception { }
class Blocked : Exception { }
class PastFinally : Exception { }
class PastAwaitInFinally : Exception { }
class PastAwaitInCatch : Exception { }
class PastAwaitUsing : Exception { }
class OnOtherThread : Exception { }
class Moved : Exception { }
class Wrapped : Exception { public Wrapped(Exception inner = null) : base("", inner) { } }
class Replaced : Exception { }
class Reflected : Exception { }
class Cached : Exception { }
class NeverThrown : Exception { }
class InLazy : Exception { }
class Forgotten : Exception { }
class Latest : Exception { }
class InInitializer : Exception { }

static class Rethrows
{
    const int Rounds = 10;
    const int Many = 40;

    static void Expect(string name, int throws, object rethrows, string origin)
    {
        Console.WriteLine("{0} {1} {2} {3}", name, throws, rethrows, origin);
    }

    static void Repeat(int times, Action action)
    {
        for (int i = 0; i < times; i++) {
            try { action(); } catch (Exception) { }
        }
    }

    // This blocks without the rethrow that waiting for the task itself would cause.
    static void Finish(Task task) { task.ContinueWith(_ => { }).Wait(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Origin(Exception exception) { throw exception; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void PassOn(Exception exception) { throw exception; }

    static async Task FailLater(Exception exception) { await Task.Yield(); Origin(exception); }

    static async Task Await(Task task) { await task; }

    static async Task AwaitNested(int depth)
    {
        await (depth > 1 ? AwaitNested(depth - 1) : FailLater(new AwaitedDeeply()));
    }

    static ExceptionDispatchInfo Capture(Exception exception)
    {
        try { Origin(exception); } catch (Exception caught) { return ExceptionDispatchInfo.Capture(caught); }
        return null;
    }

    static void Awaits()
    {
        Repeat(Rounds, () => Finish(Await(Await(FailLater(new Awaited())))));
        Expect("Awaited", Rounds, 2 * Rounds, "Origin");

        Finish(AwaitNested(Many));
        Expect("AwaitedDeeply", 1, Many, "Origin");

        Task shared = FailLater(new AwaitedByMany());
        Repeat(Rounds, () => Finish(Await(shared)));
        Expect("AwaitedByMany", 1, Rounds, "Origin");

        Repeat(Rounds, () => FailLater(new Blocked()).GetAwaiter().GetResult());
        Expect("Blocked", Rounds, Rounds, "Origin");
    }

    static void Handlers()
    {
        Repeat(Rounds, () => { try { Origin(new Bare()); } catch (Bare) { throw; } });
        Expect("Bare", Rounds, Rounds, "Origin");

        Repeat(Rounds, () => {
            try {
                try { Origin(new ByName()); } catch (ByName first) { throw first; }
            } catch (Exception second) when (second is ByName) {
                GC.KeepAlive(second.Message);
                throw second;
            }
        });
        Expect("ByName", Rounds, 2 * Rounds, "Origin");

        Repeat(Rounds, () => { try { Origin(new ByNameInHelper()); } catch (Exception caught) { PassOn(caught); } });
        Expect("ByNameInHelper", Rounds, Rounds, "Origin");

        Repeat(Rounds, () => {
            try { Origin(new ByNameAfterMove()); } catch (Exception caught) { GC.Collect(); throw caught; }
        });
        Expect("ByNameAfterMove", Rounds, Rounds, "Origin");

        Repeat(Rounds, () => {
            try { Origin(new ByNameAfterOther()); } catch (Exception caught) {
                Repeat(Rounds, () => Origin(new Other()));
                throw caught;
            }
        });
        Expect("ByNameAfterOther", Rounds, Rounds, "Origin");
        Expect("Other", Rounds * Rounds, 0, "Origin");
    }

    static async Task AwaitInFinally()
    {
        try { Origin(new PastAwaitInFinally()); } finally { await Task.Yield(); }
    }

    static async Task AwaitInCatch()
    {
        try { Origin(new PastAwaitInCatch()); } catch (PastAwaitInCatch) { await Task.Yield(); throw; }
    }

#if NET
    class Resource : IAsyncDisposable
    {
        public async ValueTask DisposeAsync() { await Task.Yield(); }
    }

    static async Task AwaitUsing()
    {
        await using (new Resource()) Origin(new PastAwaitUsing());
    }
#endif

    static class Broken
    {
        static Broken() { Origin(new InInitializer()); }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static void Use() { }
    }

    static void GeneratedHandlers()
    {
        Repeat(Rounds, () => { lock (new object()) try { Origin(new PastFinally()); } finally { Thread.Yield(); } });
        Expect("PastFinally", Rounds, 0, "Origin");

        Repeat(Rounds, () => Finish(AwaitInFinally()));
        Expect("PastAwaitInFinally", Rounds, Rounds, "Origin");

        Repeat(Rounds, () => Finish(AwaitInCatch()));
        Expect("PastAwaitInCatch", Rounds, Rounds, "Origin");
#if NET
        Repeat(Rounds, () => Finish(AwaitUsing()));
        Expect("PastAwaitUsing", Rounds, Rounds, "Origin");
#endif
        MethodInfo origin = typeof(Rethrows).GetMethod("Origin", BindingFlags.NonPublic | BindingFlags.Static);
        const BindingFlags DoNotWrapExceptions = (BindingFlags)0x02000000;
        Repeat(Rounds, () => origin.Invoke(null, DoNotWrapExceptions, null, new object[] { new Reflected() }, null));
        Expect("Reflected", Rounds, "0+", "Origin");

        Repeat(Many, () => Broken.Use());
        Expect("InInitializer", 1, "0+", "Origin");
    }

    static void Elsewhere()
    {
        Repeat(Rounds, () => Capture(new Dispatched()).Throw());
        Expect("Dispatched", Rounds, Rounds, "Origin");

        Repeat(Rounds, () => {
            ExceptionDispatchInfo captured = Capture(new OnOtherThread());
            var thread = new Thread(() => Repeat(1, captured.Throw));
            thread.Start();
            thread.Join();
        });
        Expect("OnOtherThread", Rounds, Rounds, "Origin");

        // Collections can put each of these where the one before it was.
        Repeat(Many, () => {
            ExceptionDispatchInfo captured = Capture(new Moved());
            GC.Collect();
            captured.Throw();
        });
        Expect("Moved", Many, Many, "Origin");
    }

    static void NewExceptions()
    {
        Repeat(Rounds, () => { try { Origin(new Wrapped()); } catch (Wrapped inner) { Origin(new Wrapped(inner)); } });
        Expect("Wrapped", 2 * Rounds, 0, "Origin");

        Repeat(Rounds, () => { try { Origin(new Replaced()); } catch (Replaced) { GC.Collect(); Origin(new Replaced()); } });
        Expect("Replaced", 2 * Rounds, 0, "Origin");

        Repeat(Rounds, () => Finish(Await(AwaitFirst(Task.FromException(new NeverThrown())))));
        Expect("NeverThrown", Rounds, Rounds, "AwaitFirst");

        Repeat(Rounds, () => Finish(Await(AwaitFirst(Task.FromCanceled(new CancellationToken(true))))));
        Expect("System.Threading.Tasks.TaskCanceledException", Rounds, Rounds, "AwaitFirst");
    }

    static async Task AwaitFirst(Task task) { await task; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int UseLazy(Lazy<int> lazy) { return lazy.Value + 1; }

    static void KeptExceptions()
    {
        Exception cached = new Cached();
        Repeat(100, () => Origin(cached));
        Expect("Cached", 1, 99, "Origin");

        var lazy = new Lazy<int>(() => { Origin(new InLazy()); return 0; });
        Repeat(Many, () => UseLazy(lazy));
        Expect("InLazy", 1, Many - 1 + "+", "Origin");
    }

    // Mono's collector may take stale words of a stack for references, so each of these gets a thread that ends.
    static void Released()
    {
        var references = new List<WeakReference>();
        Repeat(Rounds, () => {
            var thread = new Thread(() => {
                Exception exception = new Forgotten();
                references.Add(new WeakReference(exception));
                Repeat(1, () => Origin(exception));
                Repeat(1, () => Origin(new Latest())); // which .NET itself holds on to
            });
            thread.Start();
            thread.Join();
        });
        GC.Collect();
        Expect("Forgotten", Rounds, 0, "Origin");
        if (references.FindAll(reference => reference.IsAlive).Count > Rounds / 2)
            Console.Error.WriteLine("exceptions are kept alive");
    }

    static void Main()
    {
        Awaits();
        Handlers();
        GeneratedHandlers();
        Elsewhere();
        NewExceptions();
        KeptExceptions();
        Released();
    }
}
