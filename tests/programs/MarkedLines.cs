// Each thing that a profile can show happens on a line that a comment marks, in the middle of its method.
//
// Refuse throws 30 times on one line and 10 times on another. Parse, Follow and Index each fail 5 times.
// Queue waits once for a lock. On .NET, Pin allocates 3 pinned arrays.
// Stock allocates 400,000 Crates, three quarters of them on one line. Label allocates 100,000 strings through a library.
// Search spends the seconds that the argument gives in a library. The program prints the text of one exception.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Crate { public long Weight; }

static class MarkedLines
{
    static readonly object gate = new object();
    public static volatile object kept;
    static volatile int steps;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Refuse(int turn)
    {
        steps++;
        if (turn % 4 == 0)
            throw new InvalidOperationException("seldom"); // the rare throw
        steps++;
        if (turn >= 0)
            throw new InvalidOperationException("often"); // the common throw
        steps++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Parse(string text)
    {
        steps++;
        steps = int.Parse(text); // the library throws
        steps++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Follow(Crate crate)
    {
        steps++;
        crate.Weight = 1; // the fault
        steps++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Index(int[] numbers)
    {
        steps++;
        numbers[5] = 1; // the failed check
        steps++;
    }

    static void Fail()
    {
        for (int turn = 0; turn < 40; turn++) {
            try {
                Refuse(turn); // the call of Refuse
            } catch (InvalidOperationException error) {
                if (turn == 0)
                    Console.WriteLine(error);
            }
        }
        for (int turn = 0; turn < 5; turn++) {
            try { Parse("many"); } catch (FormatException) { }
            try { Follow(null); } catch (NullReferenceException) { }
            try { Index(new int[1]); } catch (IndexOutOfRangeException) { }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Queue()
    {
        steps = -1;
        lock (gate) { // the wait
            steps++;
        }
        steps++;
    }

    static void Contend()
    {
        steps++;
        var waiter = new Thread(Queue); // a single allocation
        lock (gate) {
            waiter.Start();
            while (steps != -1 || (waiter.ThreadState & ThreadState.WaitSleepJoin) == 0)
                Thread.Sleep(1);
            Thread.Sleep(100);
        }
        waiter.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Pin()
    {
        steps++;
#if NET
        kept = GC.AllocateArray<Decimal>(10000, pinned: true); // the pinned array
#endif
        steps++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Stock(int turn)
    {
        steps++;
        if (turn % 4 == 0)
            kept = new Crate { Weight = 1 }; // the rare crate
        else
            kept = new Crate { Weight = turn }; // the common crate
        steps++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Label(string name)
    {
        steps++;
        kept = name.PadLeft(40); // the library allocates
        steps++;
    }

    static void Allocate()
    {
        for (int turn = 0; turn < 400000; turn++) {
            Stock(turn); // the call of Stock
            if (turn % 4 == 0)
                Label("crate");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Search(string[] names)
    {
        steps++;
        steps = Array.IndexOf(names, "absent"); // the library runs
        steps++;
    }

    [DllImport("libc")]
    static extern int clock_gettime(int clock, [Out] long[] time);

    // Process.TotalProcessorTime stays 0 under QEMU.
    static double CpuSeconds()
    {
        const int ThreadCpuClock = 3;
        var time = new long[2];
        clock_gettime(ThreadCpuClock, time);
        return time[0] + time[1] / 1e9;
    }

    static void Main(string[] arguments)
    {
        Fail();
        Contend();
        for (int turn = 0; turn < 3; turn++)
            Pin();
        Allocate();
        var names = new string[20000];
        for (int i = 0; i < names.Length; i++)
            names[i] = "a name";
        double end = CpuSeconds() + double.Parse(arguments[0]);
        while (CpuSeconds() < end)
            for (int turn = 0; turn < 50; turn++)
                Search(names); // the call of Search
    }
}
