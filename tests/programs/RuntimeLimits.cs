// Does what some versions of .NET cannot report in full.
// Ground truth: one wait for a Till; three pinned arrays of Coin, of which one is over 85,000 bytes; and 100 calls of the dynamic
// method Relay, which calls Leaf each time. Leaf is small enough to be inlined. With the argument "idle", it does none of that.
using System;
using System.Reflection.Emit;
using System.Threading;

class Till { }

struct Coin
{
    public long Value;
}

public static class RuntimeLimits
{
    static int leaves;

    public static void Leaf() => leaves++;

    static void WaitForTill()
    {
        var till = new Till();
        var waiter = new Thread(() => { lock (till) { } });
        long waits = Monitor.LockContentionCount;
        lock (till) {
            waiter.Start();
            while (Monitor.LockContentionCount == waits)
                Thread.Sleep(1);
        }
        waiter.Join();
    }

    static void CallDynamicMethod()
    {
        var method = new DynamicMethod("Relay", typeof(void), Type.EmptyTypes, typeof(RuntimeLimits));
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Call, typeof(RuntimeLimits).GetMethod(nameof(Leaf)));
        code.Emit(OpCodes.Ret);
        var relay = (Action)method.CreateDelegate(typeof(Action));
        for (int i = 0; i < 100; i++)
            relay();
    }

    static void Main(string[] arguments)
    {
        if (arguments.Length == 0) {
            WaitForTill();
            foreach (int length in new[] { 10, 100, 20000 })
                GC.AllocateArray<Coin>(length, pinned: true);
            CallDynamicMethod();
        }
        Console.WriteLine("done");
    }
}
