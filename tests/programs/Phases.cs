// Work in two phases a second apart, a static constructor that the compiler runs, and awkward names.
// Ground truth:
//   - The thread "first" allocates 100 Early objects. One second later "second" allocates 200 Late.
//   - Compiling Use runs Slow's static constructor, which sleeps that second.
//   - A thread and a dynamic method are named as in Awkward below; the method allocates one Late.
//   - The second line of output is the number of collections of generations 0 and 1.
// Prints "done"; exit status 0.
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;

class Early { }
public class Late { }

static class Slow {
    public static readonly int Value = Pause();
    static int Pause() { Thread.Sleep(1000); return 1; }
}

static class Phases {
    const string Awkward = "a;b\nc\u001b[31m\"</script>\u001f\u009b";
    public static object Sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Use() { return Slow.Value; }

    static void Run(string name, ThreadStart work) {
        var thread = new Thread(work) { Name = name };
        thread.Start();
        thread.Join();
    }

    static void MakeEarly() { for (int i = 0; i < 100; i++) Sink = new Early(); }
    static void MakeLate() { for (int i = 0; i < 200; i++) Sink = new Late(); }

    static void CallAwkward() {
        var method = new DynamicMethod(Awkward, typeof(object), Type.EmptyTypes, typeof(Phases));
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Newobj, typeof(Late).GetConstructor(Type.EmptyTypes));
        il.Emit(OpCodes.Ret);
        Sink = ((Func<object>)method.CreateDelegate(typeof(Func<object>)))();
    }

    static void Main() {
        Run("first", MakeEarly);
        Use();
        Run("second", MakeLate);
        Run(Awkward, CallAwkward);
        for (int i = 0; i < 3; i++) GC.Collect(0);
        for (int i = 0; i < 2; i++) GC.Collect();
        Console.WriteLine("done");
        Console.WriteLine(GC.CollectionCount(0) + " " + GC.CollectionCount(1));
    }
}
