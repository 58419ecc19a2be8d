// Regression.exe PERCENT: Parse uses PERCENT of 3000 ms of CPU time and allocates PERCENT x 100 Token objects.
// Render always uses 300 ms and allocates 5000 Glyph objects. Both go by the thread's own clock, so a busy
// machine changes nothing. Prints "parsed"; exit status 0.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

public class Token { public long Start, End; }
class Glyph {}

static class Regression {
    struct Time { public long Seconds, Nanoseconds; }
    [DllImport("libc")] static extern int clock_gettime(int clock, out Time time);
    const int ThreadClock = 3;
    public static object Last;
    public static long Sum;

    static long UsedMs() {
        Time time;
        clock_gettime(ThreadClock, out time);
        return time.Seconds * 1000 + time.Nanoseconds / 1000000;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Parse(int percent) {
        for (int i = 0; i < 100 * percent; i++) Last = new Token();
        for (long end = UsedMs() + 30 * percent; UsedMs() < end;)
            for (int i = 0; i < 200000; i++) Sum += i;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Render() {
        for (int i = 0; i < 5000; i++) Last = new Glyph();
        for (long end = UsedMs() + 300; UsedMs() < end;)
            for (int i = 0; i < 200000; i++) Sum += i;
    }

    static void Main(string[] args) {
        Parse(int.Parse(args[0]));
        Render();
        Console.WriteLine("parsed");
    }
}
