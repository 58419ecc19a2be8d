// For .NET only: collectible assemblies that the collector has found dead, but that are not yet unloaded. That normally lasts
// a moment, until the finalizer thread gets to them. Here that thread is held up, while live bytes move over what they owned.
// Ground truth:
//   - There are 4 rounds. Each lets a loaded assembly and an emitted one die, and then makes 2 full collections.
//   - One more copy of this assembly stays loaded. Its Guest.shared holds the only Souvenir that is alive after a round.
// Prints "still loaded: 4", "unloaded: 4" and "the survivor has its statics: True"; exit status 0.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

class Souvenir {}
struct Pair { public object First, Second; }
static class Generic<T> { public static object Value; }

// The runtime makes room for this field, but the class is never initialised.
static class Unused {
    public static object Value;
    static Unused() {}
}

public static class Guest {
    static object shared;
    static Pair pair;
    [ThreadStatic] static object perThread;

    public static bool Visit(bool never) {
        bool wasVisited = shared is Souvenir && pair.Second is string;
        shared = new Souvenir();
        pair.Second = new string('x', 3);
        Generic<Pair>.Value = new object();
        if (never) Unused.Value = perThread;
        return wasVisited;
    }
}

static class DeadPlugins {
    const int Rounds = 4;
    static readonly ManualResetEventSlim finalizerIsHeld = new ManualResetEventSlim(), finalizerMayGo = new ManualResetEventSlim();
    static readonly List<byte[]> filling = new List<byte[]>();

    class Obstacle {
        ~Obstacle() { finalizerIsHeld.Set(); finalizerMayGo.Wait(); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void DropObstacle() { new Obstacle(); }

    static AssemblyLoadContext Load() {
        var context = new AssemblyLoadContext("guest", isCollectible: true);
        context.LoadFromAssemblyPath(typeof(Guest).Assembly.Location);
        return context;
    }

    static bool Visit(AssemblyLoadContext context) {
        return (bool)context.Assemblies.First().GetType("Guest").GetMethod("Visit").Invoke(null, new object[] { false });
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference LoadAndDrop() {
        AssemblyLoadContext context = Load();
        Visit(context);
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void EmitAndDrop() {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("emitted"), AssemblyBuilderAccess.RunAndCollect)
            .DefineDynamicModule("emitted").DefineType("Emitted", TypeAttributes.Public);
        type.DefineField("Value", typeof(object), FieldAttributes.Public | FieldAttributes.Static);
        type.CreateType().GetField("Value").SetValue(null, new object());
    }

    static void FillAndCompact() {
        for (int i = 0; i < 50; i++) {
            filling.Add(new byte[20000]);
            Array.Fill(filling.Last(), (byte)0xA8);
        }
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
    }

    static void Main() {
        AssemblyLoadContext survivor = Load();
        Visit(survivor);
        DropObstacle();
        while (!finalizerIsHeld.Wait(10)) GC.Collect(0);

        var dropped = new List<WeakReference>();
        for (int i = 0; i < Rounds; i++) {
            dropped.Add(LoadAndDrop());
            EmitAndDrop();
            FillAndCompact();
            FillAndCompact();
        }
        Console.WriteLine("still loaded: " + dropped.Count(context => context.IsAlive));

        finalizerMayGo.Set();
        for (int i = 0; i < 20 && dropped.Any(context => context.IsAlive); i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        Console.WriteLine("unloaded: " + dropped.Count(context => !context.IsAlive));
        Console.WriteLine("the survivor has its statics: " + Visit(survivor));
    }
}
