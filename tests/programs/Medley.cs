// A little of every kind of event, in a short run.
//
// It allocates 1000 Bead objects in MakeBeads, 12 calls of Descend deep, and keeps 600 through the static field Medley.kept.
// It calls Descend 12 times, throws 5 FormatExceptions, waits once for a lock, pins one array, and forces 3 major collections
// after the beads are made. With the argument "wait" it then prints "waiting" and reads a line.
// With "close" it starts by closing the descriptor of output.mlpd, and prints "closed".
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Bead { public Bead next; }
class Mortal { ~Mortal() { } }
class Gate { }

class Medley
{
    static Bead kept;
    public static object sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeBeads()
    {
        for (int i = 0; i < 1000; i++) {
            var bead = new Bead();
            if (i < 600) {
                bead.next = kept;
                kept = bead;
            }
            sink = bead;
        }
        sink = new Mortal();
        sink = null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int levels)
    {
        if (levels > 1)
            return Descend(levels - 1) + 1;
        MakeBeads();
        return 1;
    }

    static void WaitForLock()
    {
        var gate = new Gate();
        var waiter = new Thread(() => { lock (gate) { } }) { Name = "waiter" };
        lock (gate) {
            waiter.Start();
            while ((waiter.ThreadState & ThreadState.WaitSleepJoin) == 0)
                Thread.Sleep(1);
            Thread.Sleep(30);
        }
        waiter.Join();
    }

    [DllImport("libc")] static extern int close(int descriptor);
    [DllImport("libc")] static extern IntPtr readlink(string path, byte[] target, IntPtr size);

    static void CloseLog()
    {
        var target = new byte[4096];
        for (int descriptor = 3; descriptor < 1024; descriptor++) {
            int length = (int)readlink("/proc/self/fd/" + descriptor, target, (IntPtr)target.Length);
            if (length > 0 && System.Text.Encoding.UTF8.GetString(target, 0, length).EndsWith("/output.mlpd") && close(descriptor) == 0) {
                Console.WriteLine("closed");
                return;
            }
        }
    }

    static void Main(string[] arguments)
    {
        if (Array.IndexOf(arguments, "close") >= 0)
            CloseLog();
        var maker = new Thread(() => Descend(12)) { Name = "maker" };
        maker.Start();
        maker.Join();
        for (int i = 0; i < 5; i++)
            try { throw new FormatException(); } catch (FormatException caught) { sink = caught; }
        WaitForLock();
        GCHandle.Alloc(new byte[100], GCHandleType.Pinned).Free();
        for (int i = 0; i < 3; i++) {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        if (Array.IndexOf(arguments, "wait") >= 0) {
            Console.WriteLine("waiting");
            Console.ReadLine();
        }
    }
}
