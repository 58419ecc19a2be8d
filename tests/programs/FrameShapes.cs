// Methods whose prologues differ: with arguments on the stack, with many floating-point values, with a
// frame of over 32 KiB, and with all three. Each has a finally block, which runs on top of dead frames
// while an exception passes. Ground truth:
//   - Each of the five methods allocates 20 Marker objects in its finally block, directly under Unwind.
//     Fail and Callee are never on the stack of a Marker.
//   - With an argument, it then uses that many ms of CPU time under Spin, which calls only those five;
//     and they call only Callee.
// Prints "done". With the argument "prologue" it prints only the first two bytes of a method's code.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

class Marker { }
unsafe struct Big { public fixed long Words[9000]; }

static unsafe class FrameShapes {
    [DllImport("libc")] static extern IntPtr clock();
    public static object Sink;
    public static double Real = 1;
    public static long Sum;
    static bool fails;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fail() { throw new FormatException(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Callee() { if (fails) Fail(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Plain() { try { Callee(); } finally { if (fails) Sink = new Marker(); } }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ManyArguments(long a, long b, long c, long d, long e, long f, long g) {
        try { Callee(); } finally { if (fails) Sink = new Marker(); Sum += f + g; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ManyFloats(double x) {
        Real = (x + 1) * ((x + 2) * ((x + 3) * ((x + 4) * ((x + 5) * ((x + 6) * ((x + 7) * ((x + 8) * ((x + 9) * (x + 10)))))))));
        try { Callee(); } finally { if (fails) Sink = new Marker(); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void BigFrame(int at) {
        Big big;
        big.Words[at] = at;
        try { Callee(); } finally { if (fails) Sink = new Marker(); Sum += big.Words[at]; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Everything(double x, long a, long b, long c, long d, long e, long f, int at) {
        Big big;
        big.Words[at] = f;
        Real = (x + 1) * ((x + 2) * ((x + 3) * ((x + 4) * ((x + 5) * ((x + 6) * ((x + 7) * ((x + 8) * ((x + 9) * (x + 10)))))))));
        try { Callee(); } finally { if (fails) Sink = new Marker(); Sum += big.Words[at]; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Unwind() {
        fails = true;
        for (int i = 0; i < 20; i++) {
            try { Plain(); } catch (FormatException) { }
            try { ManyArguments(1, 2, 3, 4, 5, 6, 7); } catch (FormatException) { }
            try { ManyFloats(i); } catch (FormatException) { }
            try { BigFrame(i); } catch (FormatException) { }
            try { Everything(i, 1, 2, 3, 4, 5, 6, i); } catch (FormatException) { }
        }
        fails = false;
    }

    // The big frames are cleared at each call, which would take nearly all of the time.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Spin() {
        for (int i = 0; i < 200000; i++) {
            Plain();
            ManyArguments(1, 2, 3, 4, 5, 6, 7);
            ManyFloats(i);
        }
        BigFrame(0);
        Everything(0, 1, 2, 3, 4, 5, 6, 0);
    }

    static void Main(string[] arguments) {
        if (arguments.Length > 0 && arguments[0] == "prologue") {
            var code = (byte*)new Action(Plain).Method.MethodHandle.GetFunctionPointer();
            Console.WriteLine("{0:X2} {1:X2}", code[0], code[1]);
            return;
        }
        Unwind();
        long microseconds = arguments.Length > 0 ? 1000 * long.Parse(arguments[0]) : 0;
        for (long end = (long)clock() + microseconds; (long)clock() < end;) Spin();
        Console.WriteLine("done");
    }
}
