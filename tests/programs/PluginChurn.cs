// For .NET only: 3 threads each load, run and drop 15 collectible assemblies, emitted ones and dynamic methods, with
// collections of every kind in between.
// Ground truth: it prints "visits: 45"; exit status 0.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

struct Pair { public object First, Second; }
class Finalizable { static object last; ~Finalizable() { last = new object(); } }

// The runtime makes room for the fields of each of these in its own way.
static class Plain { public static object Value; public static int Count; }
static class Boxed { public static Pair Value; }
static class Constructed { public static List<Pair> Value; static Constructed() { Value = new List<Pair>(); } }
static class Generic<T> { public static object Value; }
static class PerThread { [ThreadStatic] public static object Value; }

public static class Guest {
    static void UsePlain() { Plain.Value = new Finalizable(); Plain.Count++; }
    static void UseOthers() { Boxed.Value.First = Generic<Pair>.Value = PerThread.Value = Constructed.Value; }

    public static int Visit() {
        // .NET 5 and 6 can crash by themselves when a thread ends that has used a collectible thread-static field.
        var thread = new Thread(UsePlain);
        thread.Start();
        thread.Join();
        UseOthers();
        try { throw new InvalidOperationException(); } catch (InvalidOperationException) {}
        return Plain.Count;
    }
}

static class PluginChurn {
    const int Threads = 3, Rounds = 15;
    static readonly CountdownEvent working = new CountdownEvent(Threads);
    static int visits;
    static object sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void LoadAndDrop() {
        var context = new AssemblyLoadContext("guest", isCollectible: true);
        MethodInfo visit = context.LoadFromAssemblyPath(typeof(Guest).Assembly.Location).GetType("Guest").GetMethod("Visit");
        Interlocked.Add(ref visits, (int)visit.Invoke(null, null));
        context.Unload();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void EmitAndDrop() {
        TypeBuilder builder = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("emitted"), AssemblyBuilderAccess.RunAndCollect)
            .DefineDynamicModule("emitted").DefineType("Emitted", TypeAttributes.Public);
        builder.DefineField("Value", typeof(object), FieldAttributes.Public | FieldAttributes.Static);
        Type type = builder.CreateType();
        type.GetField("Value").SetValue(null, Activator.CreateInstance(type));

        var method = new DynamicMethod("Make", typeof(object), Type.EmptyTypes);
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Newobj, typeof(object).GetConstructor(Type.EmptyTypes));
        code.Emit(OpCodes.Ret);
        sink = method.CreateDelegate<Func<object>>()();
    }

    static void Work() {
        for (int round = 0; round < Rounds; round++) {
            LoadAndDrop();
            EmitAndDrop();
            var filling = new byte[30000]; // It turns a stale pointer into a wild one.
            Array.Fill(filling, (byte)0xA8);
            sink = filling;
            GC.Collect(round % 3, GCCollectionMode.Forced, blocking: round % 2 == 0);
        }
        working.Signal();
        Thread.Sleep(Timeout.Infinite); // See Visit for why it does not end.
    }

    static void Main() {
        for (int i = 0; i < Threads; i++) new Thread(Work) { IsBackground = true }.Start();
        working.Wait();
        Console.WriteLine("visits: " + visits);
    }
}
