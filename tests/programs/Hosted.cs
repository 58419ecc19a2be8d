// For embedding hosts. It does no I/O, whose native library needs the runtime's symbols to be global.
// Ground truth: exactly 1000 Parcel objects are allocated, all in Fill.
// Prints nothing; exit status 42.
using System.Runtime.CompilerServices;

class Parcel { }

static class Hosted {
    public static object Sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill() { for (int i = 0; i < 1000; i++) Sink = new Parcel(); }

    static int Main() {
        Fill();
        return 42;
    }
}
