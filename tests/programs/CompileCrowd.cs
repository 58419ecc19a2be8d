// Four threads each have the runtime compile two dynamic methods, all named Generated. Each takes many time slices, so on one
// CPU those compilations take several times longer by the wall clock than they take CPU time.
// It prints the nanoseconds of CPU time that the threads spent on making delegates of the methods and calling each once.
using System;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Threading;

class CompileCrowd
{
    const int ThreadCpuClock = 3;
    static readonly Func<int, int>[,] kept = new Func<int, int>[4, 2];
    static long cpuNs;

    [DllImport("libc")]
    static extern int clock_gettime(int clock, [Out] long[] secondsAndNanoseconds);

    static long CpuTime()
    {
        var time = new long[2];
        clock_gettime(ThreadCpuClock, time);
        return time[0] * 1000000000 + time[1];
    }

    static DynamicMethod Generate()
    {
        var method = new DynamicMethod("Generated", typeof(int), new[] { typeof(int) }, typeof(CompileCrowd));
        ILGenerator code = method.GetILGenerator();
        for (int step = 0; step < 40000; step++) {
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Mul);
            code.Emit(OpCodes.Ldc_I4, step);
            code.Emit(OpCodes.Xor);
            code.Emit(OpCodes.Starg_S, (byte)0);
        }
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ret);
        return method;
    }

    static void Compile(int thread)
    {
        for (int i = 0; i < kept.GetLength(1); i++) {
            DynamicMethod method = Generate();
            long start = CpuTime();
            kept[thread, i] = (Func<int, int>)method.CreateDelegate(typeof(Func<int, int>));
            kept[thread, i](i);
            Interlocked.Add(ref cpuNs, CpuTime() - start);
        }
    }

    static void Main()
    {
        Thread[] threads = Enumerable.Range(0, kept.GetLength(0)).Select(number => new Thread(() => Compile(number))).ToArray();
        foreach (Thread thread in threads)
            thread.Start();
        foreach (Thread thread in threads)
            thread.Join();
        Console.WriteLine(cpuNs);
    }
}
