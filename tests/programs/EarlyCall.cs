// For --profile=late. The main thread runs WrapEarly while the thread that compiled it has yet to report that.
// Each of the two allocates one Parcel, on the line that a comment marks. Prints "done"; exit status 0.
using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Threading;

class Parcel { }

static class EarlyCall {
    public static volatile object Kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void WrapEarly() {
        Kept = null;
        Kept = new Parcel(); // the early allocation
    }

    static void Wrap() { WrapEarly(); }

    static void Main() {
        var compiler = new Thread(Wrap);
        compiler.Start();
        while (!Directory.Exists("compiled"))
            Thread.Sleep(1);
        Wrap();
        Directory.CreateDirectory("called");
        compiler.Join();
        Console.WriteLine("done");
    }
}
