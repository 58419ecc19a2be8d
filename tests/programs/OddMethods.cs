// Methods whose IL offsets are hard to come by on Mono.
//   - Each Twice<T>.Use is compiled twice, as compiling it runs a static constructor that calls it. Mono frees the second
//     table of offsets at once. There are 400 such methods.
//   - One FormatException is thrown beneath a method that was emitted with a TypeBuilder, whose image has no MVID.
// Prints "800 caught"; exit status 0.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

struct Left<T> { }
struct Right<T> { }

static class Twice<T> {
    static readonly int first = Use(1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Use(int value) { return first + OddMethods.Same(OddMethods.Same(value)); }
}

static class OddMethods {
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Same(int value) { return value; }

    // Each number gets a value type of its own, so that no two share their code.
    static int UseTwice(int number) {
        Type argument = typeof(int);
        for (; number > 0; number /= 2)
            argument = (number % 2 == 0 ? typeof(Left<>) : typeof(Right<>)).MakeGenericType(argument);
        return (int)typeof(OddMethods).GetMethod("Call").MakeGenericMethod(argument).Invoke(null, null);
    }

    public static int Call<T>() { return Twice<T>.Use(1); }

    static Action<Action> EmitCaller() {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Emitted"), AssemblyBuilderAccess.Run);
        TypeBuilder type = assembly.DefineDynamicModule("Emitted").DefineType("Proxy", TypeAttributes.Public);
        ILGenerator il = type.DefineMethod("Call", MethodAttributes.Public | MethodAttributes.Static, null, new[] { typeof(Action) })
            .GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Callvirt, typeof(Action).GetMethod("Invoke"));
        il.Emit(OpCodes.Ret);
        return (Action<Action>)Delegate.CreateDelegate(typeof(Action<Action>), type.CreateType().GetMethod("Call"));
    }

    static void Main() {
        int sum = 0;
        for (int number = 0; number < 400; number++)
            sum += UseTwice(number);
        EmitCaller()(() => {
            try { throw new FormatException(); } catch (FormatException) { Console.WriteLine(sum + " caught"); }
        });
    }
}
