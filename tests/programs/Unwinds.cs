// Calls and exceptions in seeded random shapes: catches, finally blocks, filters, rethrows, throws from each kind of handler, faults,
// and exceptions that pass through reflection. The methods are few, so most are on the stack several times.
// Ground truth: each line of the output is the stack of one call of Mark, without its root Main. There are no other calls of Mark.
// Select the methods with callspec=T:Unwinds. The argument is the number of rounds.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;

static class Dice
{
    static uint state = 17;

    public static int Roll(int sides)
    {
        state = state * 1664525 + 1013904223;
        return (int)((state >> 16) % sides);
    }
}

static class Truth
{
    public static readonly StringBuilder Marks = new StringBuilder();

    // A filter runs before anything is unwound, and so on top of the stack that threw.
    public static string Thrower;

    public static Exception Thrown(string stack)
    {
        Thrower = stack;
        return Dice.Roll(2) == 0 ? (Exception)new FormatException() : new TimeoutException();
    }
}

// Its frames have no hooks, and so are in no stack.
static class Unseen
{
    public static void Finally(string stack, int depth)
    {
        try {
            Unwinds.Pass(stack, depth);
        } finally {
            try {
                if (depth > 0)
                    Finally(stack, depth - 1);
            } catch (FormatException) {
            }
        }
    }

    static void Fail() => throw new FormatException();

    public static void FailAndCatch()
    {
        try {
            Fail();
        } catch (FormatException) {
        }
    }
}

static class Unwinds
{
    const MethodImplOptions Plain = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization; // no tail calls

    static readonly Action<string, int>[] shapes = { Pass, Pass, Throw, Throw, Fault, Catch, Finally, Filter, Rethrow, Reflect, Share<string>, Unseen.Finally };
    static readonly MethodInfo pass = typeof(Unwinds).GetMethod(nameof(Pass));

    [MethodImpl(Plain)]
    static void Mark(string stack) => Truth.Marks.Append(stack).Append(";Mark\n");

    [MethodImpl(Plain)]
    public static void Pass(string stack, int depth)
    {
        stack += ";Pass";
        Mark(stack);
        if (depth > 0)
            shapes[Dice.Roll(shapes.Length)](stack, depth - 1);
        Mark(stack);
    }

    [MethodImpl(Plain)]
    static void Share<T>(string stack, int depth) => Pass(stack + ";Share", depth);

    [MethodImpl(Plain)]
    static void Throw(string stack, int depth) => throw Truth.Thrown(stack + ";Throw");

    [MethodImpl(Plain)]
    static void Fault(string stack, int depth)
    {
        Truth.Thrower = stack + ";Fault";
        int[] missing = null;
        missing[0] = depth;
    }

    [MethodImpl(Plain)]
    static void Catch(string stack, int depth)
    {
        stack += ";Catch";
        try {
            if (depth > 0 && Dice.Roll(3) == 0)
                Catch(stack, depth - 1);
            else
                Pass(stack, depth);
        } catch (FormatException) {
            Pass(stack, depth);
        }
        Mark(stack);
    }

    [MethodImpl(Plain)]
    static void Finally(string stack, int depth)
    {
        stack += ";Finally";
        try {
            try {
                Pass(stack, depth);
            } finally {
                Pass(stack, depth);
            }
        } catch (TimeoutException) {
            Mark(stack);
        } finally {
            Unseen.FailAndCatch();
            Mark(stack);
        }
    }

    // The runtime swallows an exception that leaves a filter.
    [MethodImpl(Plain)]
    static bool Judge(int depth)
    {
        string thrower = Truth.Thrower;
        try {
            Pass(thrower + ";Judge", depth);
        } finally {
            Truth.Thrower = thrower;
        }
        return Dice.Roll(2) == 0;
    }

    [MethodImpl(Plain)]
    static void Filter(string stack, int depth)
    {
        stack += ";Filter";
        try {
            Pass(stack, depth);
        } catch (Exception) when (Judge(0)) {
            Mark(stack);
        }
    }

    [MethodImpl(Plain)]
    static void Rethrow(string stack, int depth)
    {
        stack += ";Rethrow";
        try {
            Pass(stack, depth);
        } catch (Exception) {
            Mark(stack);
            Truth.Thrower = stack;
            throw;
        }
    }

    [MethodImpl(Plain)]
    static void Reflect(string stack, int depth)
    {
        stack += ";Reflect";
        try {
            pass.Invoke(null, new object[] { stack, depth });
        } catch (TargetInvocationException) {
            throw Truth.Thrown(stack);
        }
    }

    static void Main(string[] arguments)
    {
        for (int round = 0; round < int.Parse(arguments[0]); round++) {
            try {
                Pass("", 6);
            } catch (Exception) {
                Mark("");
            }
        }
        Console.Write(Truth.Marks);
    }
}
