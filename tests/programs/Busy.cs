// Runs until it is killed. Threads "busy-0" to "busy-3" each call Step, which allocates one Crumb, and only
// then count that in their 8 bytes of the file that the argument names. So a whole log has, for each thread,
// as many of both as the file says, or one more. The file's fifth word is set once all have been started.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Crumb {}

static unsafe class Busy {
    [DllImport("libc")] static extern int open(string path, int flags);
    [DllImport("libc")] static extern long* mmap(IntPtr at, long size, int protection, int flags, int fd, long offset);
    const int ReadWrite = 2, Readable = 1, Writable = 2, Shared = 1;
    public static Crumb Last;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Step() { Last = new Crumb(); }

    static void Main(string[] args) {
        long* counts = mmap(IntPtr.Zero, 40, Readable | Writable, Shared, open(args[0], ReadWrite), 0);
        for (int i = 0; i < 4; i++) {
            long* count = counts + i;
            new Thread(() => {
                for (long done = 1; ; done++) {
                    Step();
                    Volatile.Write(ref *count, done);
                    if (done % 4096 == 0) Thread.Sleep(1);
                }
            }) { Name = "busy-" + i }.Start();
        }
        counts[4] = 1;
    }
}
