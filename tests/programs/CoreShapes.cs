// For .NET only: what Mono does not have.
// Ground truth:
//   - Loop is called once, from Enter, and is replaced while it runs. It allocates 200000 Lap objects.
//   - The thread "waiter" waits 5 times for a System.Threading.Lock, in Wait.
//   - This assembly is loaded into 5 collectible contexts, each of which is unloaded again. In each,
//     Guest<Widget>.Run allocates 100 Widget objects and keeps one in Shelf.Last.
//   - At the last collection a DependentHandle holds one Shadow through the static CoreShapes.key.
//   - Measure calls Vary, which allocates in every way. The file varied gets the bytes that the runtime counts.
// Prints "unloaded 5"; exit status 0.
using System;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

class Lap {}
class Widget {}
class Key {}
class Shadow {}

static class Guest<T> where T : new() {
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run() { for (int i = 0; i < 100; i++) Shelf.Last = new Widget(); }
}

static class Shelf { public static object Last; }

static class CoreShapes {
    static readonly Lock gate = new Lock();
    static readonly Key key = new Key();
    static DependentHandle handle;
    static object sink;

    static void Loop() { for (int i = 0; i < 200000; i++) sink = new Lap(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Enter() { Loop(); sink = null; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Wait() { lock (gate) sink = null; }

    static void Contend() {
        var waiter = new Thread(Wait) { Name = "waiter" };
        long before = Monitor.LockContentionCount;
        lock (gate) {
            waiter.Start();
            while (Monitor.LockContentionCount == before) Thread.Sleep(1);
        }
        waiter.Join();
    }

    public static void Visit() { Guest<Widget>.Run(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Host() {
        var context = new AssemblyLoadContext("guest", isCollectible: true);
        context.LoadFromAssemblyPath(typeof(CoreShapes).Assembly.Location)
            .GetType("CoreShapes").GetMethod("Visit").Invoke(null, null);
        GC.Collect();
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Attach() { handle = new DependentHandle(key, new Shadow()); }

    static void Box<T>(T value) { sink = value; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Vary() {
        for (int i = 0; i < 3000; i++) {
            Box(i);
            Box((long?)i);
            Box((i, "text"));
            sink = Delegate.Combine((Action)Visit, (Action)Attach, (Action)Enter);
            sink = Activator.CreateInstance<Lap>();
            sink = RuntimeHelpers.GetUninitializedObject(typeof(Guid));
            sink = Enum.ToObject(typeof(DayOfWeek), i);
            sink = new int[i % 9, 2].Clone();
            sink = new DateTime[1].GetValue(0);
            sink = $"{i} {1.5 * i}".Split(' ');
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Measure() {
        long before = GC.GetAllocatedBytesForCurrentThread();
        Vary();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    static void Main() {
        Vary(); // The count leaves out literals and types, which are made the first time.
        System.IO.File.WriteAllText("varied", Measure().ToString());
        Enter();
        for (int i = 0; i < 5; i++) Contend();
        int unloaded = 0;
        for (; unloaded < 5; unloaded++)
            for (var context = Host(); context.IsAlive; GC.WaitForPendingFinalizers()) GC.Collect();
        Attach();
        for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        Console.WriteLine("unloaded " + unloaded);
    }
}
