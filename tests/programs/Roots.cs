// One class for each way of being held. At the full collection that Main forces:
//   ByStatic        3  static Roots.list -> List._items -> ByStatic[]
//   ByStructField   1  static Roots.pair.second
//   ByProperty      1  static Roots.Owner -> Holder.Item
//   ByEntry         2  static Roots.map -> Dictionary.entries -> Entry[].value
//   ByThreadStatic  2  Locals.mine, on the threads "keeper" and main
//   ByLateSlot      1  Crowd.late.second, a thread-static field beyond Mono's first block of them
//   ByStack         1  the stack of the thread "keeper"
//   ByHandle        4  normal GC handles, made in MakeHandles and never freed
//   Pinned[]        1  a pinned GC handle, likewise
//   ByFinalizer     5  the finalizer queue, behind a finalizer that blocks
//   ByTable         1  the value for the static Roots.key in the ConditionalWeakTable Roots.table
//   Link      1000000  static Roots.head -> Link.next; the argument may give another length
//   ByWeakReference, ByDeadKey: none is alive
// 100 more handles are made and freed. 5 ByFinalizer and 1 Blocker are finalized.
// Prints "held"; exit status 0.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class ByStatic {}
class ByStructField {}
class ByProperty {}
class ByEntry {}
class ByThreadStatic {}
class ByLateSlot {}
class ByStack {}
class ByHandle {}
class ByTable {}
class ByWeakReference {}
class ByDeadKey {}
class Key {}
class Link { public Link next; }
class Holder { public object Item { get; set; } }
struct Pinned { public int Value; }
struct Pair { public long first; public object second; }
#pragma warning disable 414, 649
struct Padding { public long a, b, c, d, e, f, g, h; }
struct Filler { public Padding a, b, c, d, e, f, g, h; }

class ByFinalizer { ~ByFinalizer() {} }

class Blocker {
    public static readonly ManualResetEvent Blocking = new ManualResetEvent(false);
    public static readonly ManualResetEvent Release = new ManualResetEvent(false);
    ~Blocker() { Blocking.Set(); Release.WaitOne(); }
}

static class Locals { [ThreadStatic] public static object mine; }

static class Crowd {
    [ThreadStatic] public static Filler one;
    [ThreadStatic] public static Filler two;
    [ThreadStatic] public static Pair late;
}

static class Roots {
    static List<ByStatic> list;
    static Pair pair;
    static Holder Owner { get; set; }
    static Dictionary<int, ByEntry> map;
    static Key key;
    static ConditionalWeakTable<Key, object> table;
    static WeakReference weak;
    static Link head;

    // A thread that has ended leaves nothing on a stack for the collector to find.
    static void Aside(ThreadStart work) {
        var thread = new Thread(work);
        thread.Start();
        thread.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeHandles() {
        for (int i = 0; i < 4; i++) GCHandle.Alloc(new ByHandle());
        GCHandle.Alloc(new Pinned[] { new Pinned { Value = 1 } }, GCHandleType.Pinned);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Build(int links) {
        list = new List<ByStatic> { new ByStatic(), new ByStatic(), new ByStatic() };
        pair = new Pair { first = 1, second = new ByStructField() };
        Owner = new Holder { Item = new ByProperty() };
        map = new Dictionary<int, ByEntry> { { 1, new ByEntry() }, { 2, new ByEntry() } };
        key = new Key();
        table = new ConditionalWeakTable<Key, object>();
        table.Add(key, new ByTable());
        table.Add(new Key(), new ByDeadKey());
        weak = new WeakReference(new ByWeakReference());
        for (int i = 0; i < links; i++) head = new Link { next = head };
        for (int i = 0; i < 100; i++) GCHandle.Alloc(list).Free();
        MakeHandles();
        for (int i = 0; i < 5; i++) new ByFinalizer();
    }

    static void Main(string[] args) {
        Aside(() => new Blocker());
        while (!Blocker.Blocking.WaitOne(20)) GC.Collect(0);
        Aside(() => Build(args.Length > 0 ? int.Parse(args[0]) : 1000000));

        var ready = new ManualResetEvent(false);
        var keeper = new Thread(() => {
            var local = new ByStack();
            Locals.mine = new ByThreadStatic();
            ready.Set();
            Blocker.Release.WaitOne();
            GC.KeepAlive(local);
        }) { Name = "keeper" };
        keeper.Start();
        ready.WaitOne();
        Locals.mine = new ByThreadStatic();
        Crowd.one = Crowd.two = new Filler();
        Crowd.late.second = new ByLateSlot();

        GC.Collect();
        Blocker.Release.Set();
        keeper.Join();
        GC.WaitForPendingFinalizers();
        Console.WriteLine(weak.IsAlive ? "a weak reference held" : "held");
    }
}
