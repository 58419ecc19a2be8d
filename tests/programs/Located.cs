// Work on known lines, for the tests of symbol files, which compile it in several ways.
// Ground truth:
//   - A method's first line is marked "starts", with its name.
//   - Nearly all of Spin's CPU time is on the line marked "hot", called from the one marked "calls Spin".
//   - Make allocates the only Located.Thing, which stays alive.
//   - Scattered has lines in three files, hidden ones, and long steps in both directions.
// Prints "done"; exit status 0.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

static class Located {
    class Thing { }

    static object kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static uint Spin(uint x) { x += 3; // starts Spin
        x ^= x << 5;
        for (int i = 0; i < 100000000; i++) x = (x ^ (x >> 7)) * 1664525 + 1013904223; // hot
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Make() { kept = new Thing(); // starts Make
    }

    static void Main() { Make(); // starts Main
        uint result = Spin(1); // calls Spin
        Console.WriteLine(kept != null && result != 0 ? "done" : "");
    }

    static IEnumerable<int> Scattered(int x) {
        yield return x++;
#line 70000 "Größe.cs"
        yield return x * x * x * x * x * x * x * x * x * x * x * x * x * x * x;
#line hidden
        x += 2;
#line 3 "with space.cs"
        yield return x;
#line default
        yield return -x;
    }
}
