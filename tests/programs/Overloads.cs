// With -define:LIBRARY, this is a library with the class Shared.Item. The program refers to two of those, as Left and Right.
// It calls overloads whose signatures look alike. Of those with one name, the first is called once, the second twice, and so on.
// Those that C# cannot declare are emitted, into the class Emitted. Lonely has a single conversion, which is called once.
#if LIBRARY
namespace Shared { public class Item { } }
#else
extern alias Left;
extern alias Right;
using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace North { class Place { } }
namespace South { class Place { } }
class Outer { public class Inner { } }
class Other { public class Inner { } }

class Money
{
    public static explicit operator int(Money money) { return 1; }
    public static explicit operator long(Money money) { return 2; }
    public static explicit operator string[](Money money) { return null; }
}

class Lonely
{
    public static implicit operator int(Lonely lonely) { return 1; }
}

static class Overloads
{
    static void Arity() { }
    static void Arity<T>() { }
    static void Arity<T, U>() { }
    static void Passing(int value) { }
    static void Passing(ref int value) { }
    static void Rank(int[] values) { }
    static void Rank(int[,] values) { }
    static void Rank(int[][,] values) { }
    static void Rank(int[,][] values) { }
    static void Namespaces(North.Place place) { }
    static void Namespaces(South.Place place) { }
    static void Nesting(Outer.Inner inner) { }
    static void Nesting(Other.Inner inner) { }
    static void Assemblies(Left::Shared.Item item) { }
    static void Assemblies(Right::Shared.Item item) { }
#if NET
    static unsafe void Pointers(delegate*<int, int> function) { }
    static unsafe void Pointers(delegate*<int, long> function) { }
    static unsafe void Pointers(delegate* unmanaged<int, int> function) { }
#else
    static void Varargs(int first) { }
    static void Varargs(int first, __arglist) { }
#endif

    class Box<T>
    {
        public static void Substituted(T value) { }
        public static void Substituted(int value) { }
        public static void CallFirst(T value) { Substituted(value); }
    }

    static void Repeat(params Action[] calls)
    {
        for (int i = 0; i < calls.Length; i++)
            for (int j = 0; j <= i; j++)
                calls[i]();
    }

    static void Define(TypeBuilder type, string name, Type result, Type[] parameters, Type[][] required = null, Type[][] optional = null)
    {
        ILGenerator code = type.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Static, CallingConventions.Standard,
                                             result, null, null, parameters, required, optional).GetILGenerator();
        code.Emit(OpCodes.Ldnull);
        code.Emit(OpCodes.Ret);
    }

    static void CallEmitted()
    {
        ModuleBuilder module = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Emitted"), AssemblyBuilderAccess.Run).DefineDynamicModule("Emitted");
        Type wordy = module.DefineType(new string('W', 900), TypeAttributes.Public).CreateType();
        TypeBuilder type = module.DefineType("Emitted", TypeAttributes.Public);
        Type[] one = { typeof(object) };
        Type[][] modifier = { new[] { typeof(IsConst) } };
        Define(type, "Result", typeof(object), one);
        Define(type, "Result", typeof(string), one);
        Define(type, "Modifiers", typeof(object), one);
        Define(type, "Modifiers", typeof(object), one, required: modifier);
        Define(type, "Modifiers", typeof(object), one, optional: modifier);
        Define(type, "Long", typeof(object), new[] { wordy, wordy, wordy, wordy, wordy, typeof(object) });
        Define(type, "Long", typeof(object), new[] { wordy, wordy, wordy, wordy, wordy, typeof(string) });
        var methods = type.CreateType().GetMethods(BindingFlags.Public | BindingFlags.Static);
        foreach (var overloads in methods.OrderBy(method => method.MetadataToken).GroupBy(method => method.Name))
            Repeat(overloads.Select(method => (Action)(() => method.Invoke(null, new object[method.GetParameters().Length]))).ToArray());
    }

    static unsafe void Main()
    {
        int number = 0;
        object kept = null;
        Repeat(() => kept = (int)new Money(), () => kept = (long)new Money(), () => kept = (string[])new Money());
        Repeat(() => number = new Lonely());
        Repeat(Arity, Arity<int>, Arity<int, int>);
        Repeat(() => Passing(number), () => Passing(ref number));
        Repeat(() => Rank((int[])null), () => Rank((int[,])null), () => Rank((int[][,])null), () => Rank((int[,][])null));
        Repeat(() => Namespaces((North.Place)null), () => Namespaces((South.Place)null));
        Repeat(() => Nesting((Outer.Inner)null), () => Nesting((Other.Inner)null));
        Repeat(() => Box<int>.CallFirst(0), () => Box<int>.Substituted(0));

        // The second of these runs first, but is still number 2.
        Assemblies((Right::Shared.Item)null);
        Repeat(() => Assemblies((Left::Shared.Item)null));
        Assemblies((Right::Shared.Item)null);
#if NET
        Repeat(() => Pointers((delegate*<int, int>)null), () => Pointers((delegate*<int, long>)null), () => Pointers((delegate* unmanaged<int, int>)null));
#else
        Repeat(() => Varargs(0), () => Varargs(0, __arglist()));
#endif
        CallEmitted();
    }
}
#endif
