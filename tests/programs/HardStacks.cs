// For .NET only: code whose callers are hard to find. Each method that Main calls, but for Fail, runs for 500 ms of CPU time.
// Ground truth:
//   - Compress and Converse spend theirs in native code, behind the framework's precompiled stubs.
//   - Handle spends equal parts in a filter, a finally block and a catch block. Each of those calls Spin.
//   - Probe calls Wide, whose frame is so large that the runtime must touch each of its pages first.
//   - Divide calls a long method without loops, while another thread keeps stopping it for collections.
//   - Fail calls the dynamic methods Throws, ReadsNull and DividesByZero. Each raises one exception.
// Prints "done"; exit status 0.
using System;
using System.IO;
using System.IO.Compression;
using System.Net;
using System.Net.Sockets;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class HardStacks {
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    const int ThreadClock = 3;
    const int RunMs = 500; // long enough that a sample or two of the start-up are under 0.5% of the whole
    struct Time { public long Seconds, Nanoseconds; }
    [DllImport("libc")] static extern int clock_gettime(int clock, out Time time);
    static volatile bool isDividing;
    static double sink;

    static long UsedMs() {
        clock_gettime(ThreadClock, out Time time);
        return time.Seconds * 1000 + time.Nanoseconds / 1000000;
    }

    [MethodImpl(Apart)]
    static void Compress() {
        var noise = new byte[1 << 18];
        new Random(1).NextBytes(noise);
        using var zip = new GZipStream(Stream.Null, CompressionLevel.Optimal);
        for (long end = UsedMs() + RunMs; UsedMs() < end;) zip.Write(noise);
    }

    [MethodImpl(Apart)]
    static void Converse() {
        using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
        socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        socket.Connect(socket.LocalEndPoint);
        var message = new byte[1000];
        for (long end = UsedMs() + RunMs; UsedMs() < end;) {
            socket.Send(message);
            socket.Receive(message);
        }
    }

    [MethodImpl(Apart)]
    static bool Spin() {
        for (long end = UsedMs() + RunMs / 3; UsedMs() < end;)
            for (int i = 0; i < 10000; i++) sink += i;
        return true;
    }

    [MethodImpl(Apart)]
    static void Handle() {
        try {
            try { throw new FormatException(); } finally { Spin(); }
        } catch when (Spin()) {
            Spin();
        }
    }

    unsafe struct Pages { public fixed byte Bytes[100000]; }

    [MethodImpl(Apart), SkipLocalsInit]
    static unsafe int Wide(int at) {
        Pages pages;
        pages.Bytes[at] = 1;
        return pages.Bytes[at];
    }

    [MethodImpl(Apart)]
    static void Probe() {
        for (long end = UsedMs() + RunMs; UsedMs() < end;)
            for (int i = 0; i < 10000; i++) sink += Wide(i);
    }

    static Func<T, T> Generate<T>(string name, Action<ILGenerator> emit) {
        var method = new DynamicMethod(name, typeof(T), new[] { typeof(T) });
        ILGenerator il = method.GetILGenerator();
        emit(il);
        il.Emit(OpCodes.Ret);
        return (Func<T, T>)method.CreateDelegate(typeof(Func<T, T>));
    }

    [MethodImpl(Apart)]
    static void Divide() {
        Func<double, double> longMethod = Generate<double>("Long", il => {
            for (int i = 0; i < 3000; i++) {
                il.Emit(OpCodes.Ldc_R8, 3.0);
                il.Emit(OpCodes.Ldarg_0);
                il.Emit(OpCodes.Div);
                il.Emit(OpCodes.Starg_S, (byte)0);
            }
            il.Emit(OpCodes.Ldarg_0);
        });
        isDividing = true;
        new Thread(() => { while (isDividing) { GC.Collect(0); Thread.Yield(); } }).Start();
        for (long end = UsedMs() + RunMs; UsedMs() < end;)
            for (int i = 0; i < 20; i++) sink += longMethod(7);
        isDividing = false;
    }

    [MethodImpl(Apart)]
    static void Fail() {
        Func<int, int> throws = Generate<int>("Throws", il => {
            il.Emit(OpCodes.Newobj, typeof(TimeoutException).GetConstructor(Type.EmptyTypes));
            il.Emit(OpCodes.Throw);
        });
        Func<object[], object[]> readsNull = Generate<object[]>("ReadsNull", il => {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Ldlen);
            il.Emit(OpCodes.Pop);
            il.Emit(OpCodes.Ldnull);
        });
        Func<int, int> dividesByZero = Generate<int>("DividesByZero", il => {
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Div);
        });
        try { throws(0); } catch (TimeoutException) {}
        try { readsNull(null); } catch (NullReferenceException) {}
        try { dividesByZero(0); } catch (DivideByZeroException) {}
    }

    static void Main() {
        Compress();
        Converse();
        Handle();
        Probe();
        Divide();
        Fail();
        Console.WriteLine("done");
    }
}
