// For .NET only: stacks that its exceptions, its compiler and its stubs make hard to follow.
// Ground truth:
//   - With "throw", Mark is called only by Main, by the outermost call of each method that Main calls, and by
//     Judge, which runs as a filter while Fail is still open.
//   - With "spin", 400 ms of CPU time go to Wide, whose frame has several pages, and to interface calls in
//     Dispatch. Only Spin calls those two.
//   - With "fault", null references, which the runtime takes in a signal handler, come before the same 400 ms of Spin.
// Prints "done"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

interface IShape { int Sides(); }
class Triangle : IShape { public int Sides() => 3; }
class Square : IShape { public int Sides() => 4; }
class Pentagon : IShape { public int Sides() => 5; }

static class Broken {
    public static int Value;
    static Broken() { CoreStacks.Fail(); }
}

static class CoreStacks {
    unsafe struct Pages { public fixed byte Bytes[20000]; }
    struct Time { public long Seconds, Nanoseconds; }
    [DllImport("libc")] static extern int clock_gettime(int clock, out Time time);
    const int ThreadClock = 3;

    static readonly IShape[] shapes = { new Triangle(), new Square(), new Pentagon() };
    static int sink;

    static void Mark() { System.Threading.Thread.Sleep(5); }

    public static void Fail() { throw new InvalidOperationException(); }

    static void Rethrow(int depth) {
        if (depth == 2) try { Rethrow(1); } catch { Mark(); }
        else try { if (depth == 1) Rethrow(0); else Fail(); } catch { throw; }
    }

    static void Escape(int depth) {
        if (depth == 1) try { try { Escape(0); } finally { Mark(); } } catch {}
        else try { Fail(); } finally { Fail(); }
    }

    static bool Judge() {
        try { Fail(); } catch { Mark(); }
        Fail();
        return true;
    }

    static void Filter() { try { try { Fail(); } catch when (Judge()) {} } catch { Mark(); } }

    static void Reflect() { try { typeof(CoreStacks).GetMethod("Fail").Invoke(null, null); } catch { Mark(); } }

    static void Initialize() { try { sink = Broken.Value; } catch { Mark(); } }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static unsafe int Wide(int at) {
        Pages pages;
        pages.Bytes[at] = 1;
        return pages.Bytes[5];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Dispatch() { for (int i = 0; i < 300; i++) sink += shapes[i % 3].Sides(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long UsedMs() {
        clock_gettime(ThreadClock, out Time time);
        return time.Seconds * 1000 + time.Nanoseconds / 1000000;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Spin() {
        for (long end = UsedMs() + 400; UsedMs() < end;) {
            for (int round = 0; round < 100; round++) {
                for (int i = 0; i < 5; i++) sink += Wide(i);
                Dispatch();
            }
        }
    }

    static void Fault(int[] none) {
        for (long end = Environment.TickCount64 + 300; Environment.TickCount64 < end;)
            try { sink = none.Length; } catch (NullReferenceException) {}
    }

    static void Main(string[] arguments) {
        if (arguments[0] == "spin") {
            Spin();
        } else if (arguments[0] == "fault") {
            Fault(null);
            Spin();
        } else {
            Rethrow(2);
            Escape(1);
            Filter();
            Reflect();
            Initialize();
            Mark();
        }
        Console.WriteLine("done");
    }
}
