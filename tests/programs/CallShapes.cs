// Calls that are easy to miscount.
// Ground truth:
//   - The dynamic method hop ends in a tail call to Land. Each is called 100 times, and After, which
//     Main calls 100 times, is never beneath either.
//   - Guarded, a synchronized method, is called 100 times; so is Target, through a delegate.
//   - The precompiled System.IO.Path:ChangeExtension is called 100 times.
//   - Fall<T>, shared generic code, is called 300 times and always left by an exception.
//   - The P/Invoke getpid is called 100 times.
//   - Shop.Till/Drawer:Open is called 100 times.
// Prints "done"; exit status 0.
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Shop {
    static class Till {
        public static class Drawer {
            public static void Open() { }
        }
    }
}

public static class CallShapes {
    [DllImport("libc")] static extern int getpid();

    public static int Land(int value) { return value + 1; }
    static void After() { }
    static void Target() { }

    [MethodImpl(MethodImplOptions.Synchronized)]
    static void Guarded() { }

    static int Fall<T>(int left) {
        if (left == 1) throw new InvalidOperationException();
        return Fall<T>(left - 1) + 1;
    }

    static Func<int, int> MakeHop() {
        var hop = new DynamicMethod("hop", typeof(int), new[] { typeof(int) }, typeof(CallShapes));
        var il = hop.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Tailcall);
        il.Emit(OpCodes.Call, typeof(CallShapes).GetMethod("Land"));
        il.Emit(OpCodes.Ret);
        return (Func<int, int>)hop.CreateDelegate(typeof(Func<int, int>));
    }

    static void Main() {
        var hop = MakeHop();
        Action target = Target;
        for (int i = 0; i < 100; i++) {
            hop(i);
            try { Fall<string>(3); } catch (InvalidOperationException) { }
            After();
            Guarded();
            target();
            System.IO.Path.ChangeExtension("a.b", "c");
            getpid();
            Shop.Till.Drawer.Open();
        }
        Console.WriteLine("done");
    }
}
