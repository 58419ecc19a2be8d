// Restarts ROUNDS OPTIONS: ends the recording that it was launched with, through logprof.h, and then makes ROUNDS more,
// as N.log with OPTIONS. Two threads named "noise" allocate, throw, lock and generate code all the while.
// Recording N has exactly 10 + N % 10 Parcel objects, allocated in Restarts.Pack, and N % 3 throws of Misdelivery.
// It prints "rounds: ROUNDS", and by how many its threads and descriptors have grown since the fifth round.
// The exit status is 0, or 1 if a start fails.
using System;
using System.IO;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Parcel {}
class Misdelivery : Exception {}

static class Restarts {
    const string Module = "mono-profiler-logprof";
    [DllImport(Module)] static extern int logprof_start(string runtime, string options);
    [DllImport(Module)] static extern void logprof_stop();
    [DllImport("libc")] static extern int getpid();
    [DllImport("libc")] static extern int kill(int pid, int signal);

    static readonly object gate = new object();
    static volatile bool isOver;
    public static object Last;

    static void MakeNoise() {
        for (int i = 0; !isOver; i++) {
            lock (gate) Last = new byte[i % 3000];
            if (i % 100 == 0) Thread.Sleep(1);
            if (i % 500 != 0) continue;
            try { throw new InvalidOperationException(); } catch (InvalidOperationException) {}
            var method = new DynamicMethod("Generated", typeof(int), Type.EmptyTypes);
            method.GetILGenerator().Emit(OpCodes.Ldc_I4, i);
            method.GetILGenerator().Emit(OpCodes.Ret);
            ((Func<int>)method.CreateDelegate(typeof(Func<int>)))();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Pack(int count) { for (int i = 0; i < count; i++) Last = new Parcel(); }

    static void Deliver(int round) {
        Pack(10 + round % 10);
        for (int i = 0; i < round % 3; i++)
            try { throw new Misdelivery(); } catch (Misdelivery) {}
    }

    static int OwnThreads() {
        int count = 0;
        foreach (string task in Directory.GetDirectories("/proc/self/task"))
            try { count += File.ReadAllText(task + "/comm").StartsWith("logprof") ? 1 : 0; } catch (IOException) {}
        return count;
    }

    static int Descriptors() { return Directory.GetFileSystemEntries("/proc/self/fd").Length; }

    // The console's assemblies and their descriptors must not be loaded before those are counted.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Report(int rounds, int threads, int descriptors) {
        Console.WriteLine("rounds: " + rounds + "\nmore threads: " + threads + "\nmore descriptors: " + descriptors);
    }

    static int Main(string[] arguments) {
        int rounds = int.Parse(arguments[0]), threads = 0, descriptors = 0;
        logprof_stop();
        var noise = new Thread[2];
        for (int i = 0; i < noise.Length; i++) (noise[i] = new Thread(MakeNoise) { Name = "noise" }).Start();
        for (int round = 1; round <= rounds; round++) {
            if (logprof_start(null, "output=" + round + ".log," + arguments[1]) != 0) {
                isOver = true;
                return 1;
            }
            Deliver(round);
            if (round % 5 == 0) GC.Collect();
            logprof_stop();
            Deliver(round);
            if (round == 4 || round == 5) { threads = OwnThreads(); descriptors = Descriptors(); }
        }
        int moreThreads = Math.Max(0, OwnThreads() - threads), moreDescriptors = Math.Max(0, Descriptors() - descriptors);
        Report(rounds, moreThreads, moreDescriptors);
        isOver = true;
        foreach (Thread thread in noise) thread.Join();
        return kill(getpid(), 0);
    }
}
