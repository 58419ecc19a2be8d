// More distinct stacks than the recorder's table holds, so that it must start new epochs.
// Ground truth: two threads each allocate one Tip under each of the 262144 orders of 18 calls of
// Left and Right. Left and Right are each called 524286 times, always beneath Grow.
// With any argument, Right has the class library allocate a string in place of each of its Tips.
// Prints "tips 524288"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

class Tip { }

static class ManyStacks {
    public static object Sink;
    static bool makesStrings;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Left(int depth) {
        if (depth > 1) return Left(depth - 1) + Right(depth - 1);
        Sink = new Tip();
        return 1;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Right(int depth) {
        if (depth > 1) return Left(depth - 1) + Right(depth - 1);
        Sink = makesStrings ? (object)new string('x', 1) : new Tip();
        return 1;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Grow() { return Left(18) + Right(18); }

    static void Main(string[] arguments) {
        makesStrings = arguments.Length > 0;
        int others = 0;
        var other = new Thread(() => others = Grow());
        other.Start();
        int own = Grow();
        other.Join();
        Console.WriteLine("tips " + (own + others));
    }
}
