// Steady.exe PERCENT PHASE...: does a fixed amount of work in each phase, and PERCENT of the usual amount. Nothing is
// adjusted to a clock, so two runs differ as runs of a real program do. Prints "done"; exit status 0.
//
//   compute    arithmetic in three methods
//   allocate   PERCENT x 200,000 small objects, between PERCENT x 20 arrays of 200 kB
//   lopsided   PERCENT x 4,000 small objects, between PERCENT x 50 such arrays, which get nearly all samples
//   throw      PERCENT x 2 exceptions
//   pin        PERCENT x 2 arrays of 1 kB on the pinned object heap, on .NET
//   sleep      PERCENT x 2 calls of Nap, each of which sleeps 5 ms in a span
//   contend    PERCENT x 2 waits for a lock that another thread holds for 5 ms
//   compile    compiles and runs PERCENT x 12 generated methods
//   script     PERCENT x 100 Token objects from each of two methods, in assemblies with random names. One is
//              Script:Run, and the other is in a namespace that has the name of its assembly.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

public class Token {}

public static class Steady {
    [DllImport("mono-profiler-logprof")] static extern void logprof_span_begin(string name);
    [DllImport("mono-profiler-logprof")] static extern void logprof_span_end();
    public static object Last;
    public static ulong Sum;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hash(int rounds) { for (int i = 0; i < rounds; i++) Sum = Sum * 31 + (ulong)i; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Shuffle(int rounds) { for (int i = 0; i < rounds; i++) Sum ^= (Sum << 13) + 7; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Divide(int rounds) { for (int i = 1; i < rounds; i++) Sum = ~Sum / (ulong)i; }

    static void Compute() {
        Hash(2000000);
        Shuffle(1000000);
        Divide(300000);
    }

    static void Allocate(int arrays, int objectsPerArray) {
        for (int i = 0; i < arrays; i++) {
            Last = new byte[200000];
            for (int j = 0; j < objectsPerArray; j++) Last = new Token();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fail() { throw new InvalidOperationException(); }

    static void Catch() {
        try { Fail(); } catch (InvalidOperationException e) { Last = e; }
    }

    static void Pin() {
#if NET
        Last = GC.AllocateArray<byte>(1000, pinned: true);
#endif
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Nap() {
        logprof_span_begin("nap");
        Thread.Sleep(5);
        logprof_span_end();
    }

    static void Contend(int times) {
        var gate = new Token();
        var held = new AutoResetEvent(false);
        var passed = new AutoResetEvent(false);
        var holder = new Thread(() => Repeat(times, () => {
            lock (gate) {
                held.Set();
                Thread.Sleep(5);
            }
            passed.WaitOne();
        }));
        holder.Start();
        Repeat(times, () => {
            held.WaitOne();
            lock (gate) passed.Set();
        });
        holder.Join();
    }

    static void Compile() {
        var method = new DynamicMethod("Generated", typeof(int), new[] { typeof(int) });
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        for (int i = 0; i < 300; i++) {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Mul);
            il.Emit(OpCodes.Ldc_I4, i);
            il.Emit(OpCodes.Xor);
        }
        il.Emit(OpCodes.Ret);
        Sum += (ulong)((Func<int, int>)method.CreateDelegate(typeof(Func<int, int>)))(3);
    }

    static void RunScript(int times, bool hasNamespace) {
        string name = "Gen" + Guid.NewGuid().ToString("N");
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(name), AssemblyBuilderAccess.Run)
            .DefineDynamicModule(name).DefineType(hasNamespace ? name + ".Page" : "Script", TypeAttributes.Public);
        MethodBuilder method = type.DefineMethod("Run", MethodAttributes.Public | MethodAttributes.Static);
        method.SetImplementationFlags(MethodImplAttributes.NoInlining);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Newobj, typeof(Token).GetConstructor(Type.EmptyTypes));
        il.Emit(OpCodes.Stsfld, typeof(Steady).GetField("Last"));
        il.Emit(OpCodes.Ret);
        Repeat(times, (Action)type.CreateType().GetMethod("Run").CreateDelegate(typeof(Action)));
    }

    static void Repeat(int times, Action action) {
        for (int i = 0; i < times; i++) action();
    }

    static void Main(string[] args) {
        int percent = int.Parse(args[0]);
        for (int i = 1; i < args.Length; i++) {
            switch (args[i]) {
            case "compute": Repeat(3 * percent, Compute); break;
            case "allocate": Allocate(20 * percent, 10000); break;
            case "lopsided": Allocate(50 * percent, 80); break;
            case "throw": Repeat(2 * percent, Catch); break;
            case "pin": Repeat(2 * percent, Pin); break;
            case "sleep": Repeat(2 * percent, Nap); break;
            case "contend": Contend(2 * percent); break;
            case "compile": Repeat(12 * percent, Compile); break;
            case "script": RunScript(100 * percent, false); RunScript(100 * percent, true); break;
            default: throw new ArgumentException(args[i]);
            }
        }
        Console.WriteLine("done");
    }
}
