// For .NET only: short methods with every kind of frame that its compiler lays out, so that much of the time goes to
// prologues and epilogues.
// Ground truth:
//   - Main calls Drive, which calls each shape: Small, Registers, Arguments, Medium, MediumArguments, Pages, ManyPages,
//     Alloca, AllocaPages, Finally, Tail, Replaced, Dispatch and Precompiled.
//   - Each shape calls Leaf once. Dispatch does so through an interface's Visit, Precompiled through the framework's
//     Array.ForEach and Visit, and Tail through Successor, which takes its place in optimized code.
//   - Arguments and MediumArguments also call Ten, and Drive calls UsedMs. There are no other calls among these methods.
//   - Replaced has a loop, for on-stack replacement.
//   - With "alloc", Drive makes 100 rounds, and Leaf allocates one Token. With a number, Drive runs for that many
//     milliseconds of CPU time.
// Prints "done"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

class Token { }

interface IVisitor { void Visit(string name); }
class Visitor<T> : IVisitor {
    [MethodImpl(NoInlining)]
    public void Visit(string name) { RyuJitFrames.Sum += RyuJitFrames.Leaf(1); }
}

[SkipLocalsInit]
static unsafe class RyuJitFrames {
    struct Bytes1000 { public fixed byte At[1000]; }
    struct Bytes20000 { public fixed byte At[20000]; }
    struct Bytes40000 { public fixed byte At[40000]; }
    struct Time { public long Seconds, Nanoseconds; }
    [DllImport("libc")] static extern int clock_gettime(int clock, Time* time);
    const int ThreadClock = 3;

    static readonly IVisitor[] visitors = { new Visitor<byte>(), new Visitor<int>(), new Visitor<long>() };
    static readonly Action<string> visit = visitors[0].Visit;
    static readonly string[] names = { "one" };
    static delegate*<long, long> tail = &Tail;
    static bool allocates;
    static object kept;
    public static long Sum;

    [MethodImpl(NoInlining)]
    public static long Leaf(long n) {
        if (allocates) kept = new Token();
        return n;
    }

    [MethodImpl(NoInlining)]
    static long Ten(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) => i + j;

    [MethodImpl(NoInlining)]
    static long Small(long n) => Leaf(n) + 1;

    [MethodImpl(NoInlining)]
    static long Registers(long a, long b, long c, long d, double x, double y, double z) =>
        (long)((Leaf(a) * a + b) * c * x + d * y + z);

    [MethodImpl(NoInlining)]
    static long Arguments(long n) => Leaf(n) + Ten(n, n, n, n, n, n, n, n, n, n);

    [MethodImpl(NoInlining)]
    static long Medium(int n) { Bytes1000 bytes; bytes.At[n] = 1; return Leaf(n) + bytes.At[n]; }

    [MethodImpl(NoInlining)]
    static long MediumArguments(int n) {
        Bytes1000 bytes;
        bytes.At[n] = 1;
        return Leaf(n) + Ten(n, n, n, n, n, n, n, n, n, n) + bytes.At[n];
    }

    [MethodImpl(NoInlining)]
    static long Pages(int n) { Bytes20000 bytes; bytes.At[n] = 1; return Leaf(n) + bytes.At[n]; }

    [MethodImpl(NoInlining)]
    static long ManyPages(int n) { Bytes40000 bytes; bytes.At[n] = 1; return Leaf(n) + bytes.At[n]; }

    [MethodImpl(NoInlining)]
    static long Alloca(int n) { byte* more = stackalloc byte[n + 1]; more[n] = 1; return Leaf(n) + more[n]; }

    [MethodImpl(NoInlining)]
    static long AllocaPages(int n) {
        Bytes20000 bytes;
        byte* more = stackalloc byte[n + 1];
        bytes.At[n] = more[n] = 1;
        return Leaf(n) + more[n] + bytes.At[n];
    }

    // The compiler copies a simple handler into the method's body, but not one that has a handler itself.
    [MethodImpl(NoInlining)]
    static void Finally(int n) {
        try { Sum += names[0].Length; } finally {
            try { Sum += Leaf(n); } finally { Sum++; }
        }
    }

    [MethodImpl(NoInlining)]
    static long Successor(long n) => Leaf(n) + 1;

    // NoInlining would forbid the tail call, so this is called through a pointer instead.
    static long Tail(long n) => Successor(n * Sum + n);

    [MethodImpl(NoInlining)]
    static long Replaced(int rounds) {
        long total = 0;
        for (int i = 0; i < rounds; i++) total += i;
        return Leaf(total) + 1;
    }

    [MethodImpl(NoInlining)]
    static void Dispatch(int n) { visitors[n % 3].Visit(null); Sum++; }

    [MethodImpl(NoInlining | NoOptimization)]
    static void Precompiled() { Array.ForEach(names, visit); }

    [MethodImpl(NoInlining)]
    static long UsedMs() {
        Time time;
        clock_gettime(ThreadClock, &time);
        return time.Seconds * 1000 + time.Nanoseconds / 1000000;
    }

    [MethodImpl(NoInlining)]
    static void Drive(long milliseconds) {
        long end = UsedMs() + milliseconds;
        for (int round = 0; allocates ? round < 100 : round % 200 > 0 || UsedMs() < end; round++) {
            int n = round % 64;
            Sum += Small(n) + Registers(n, n, n, n, n, n, n) + Arguments(n) + Medium(n) + MediumArguments(n);
            Sum += Pages(n) + ManyPages(n) + Alloca(n) + AllocaPages(n) + tail(n);
            Sum += Replaced(round % 50 == 10 ? 200 : 1);
            Finally(n);
            Dispatch(n);
            Precompiled();
        }
    }

    static void Main(string[] arguments) {
        allocates = arguments[0] == "alloc";
        Drive(allocates ? 0 : long.Parse(arguments[0]));
        Console.WriteLine("done");
    }
}
