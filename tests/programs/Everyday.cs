// What programs do that a profiler could disturb. It needs libhost.so, from tests/helpers/hostlib.c.
// Ground truth: on a given runtime, it prints the same and exits with 3 under any options. The lines
// that tests/e2e/harm.sh expects of the unprofiled run are the same on all.
using System;
using System.Diagnostics;
using System.Net;
using System.Net.Sockets;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
#if NET
using System.Runtime.Intrinsics;
using System.Runtime.Loader;
#endif

public class Plugin : MarshalByRefObject {
    [ThreadStatic] static object perThread;
    public int Run() { perThread = new byte[100]; return ((byte[])perThread).Length; }
}

class Cell { public int Value = 0; }

static class Everyday {
    [DllImport("host")] static extern int has_default_action(int signal);
    [DllImport("host")] static extern int had_default_action_at_load(int signal);
    [DllImport("host")] static extern int has_default_action_in_iso_c(int signal);
    [DllImport("host")] static extern void count_free_signals();
    [DllImport("host")] static extern int reset_counted_signals();
    [DllImport("host")] static extern int sleep_and_count_interruptions(int ms);
    [DllImport("host")] static extern int cancel_a_thread();
    public static object Kept;

    static void Repeat(int ms, Action step) {
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < ms;) step();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Mix(double a, double b, double c, double d, double e, double f, double g, double h,
                      long i, long j, long k, long l, long m, long n) {
        return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + i + 2 * j + 3 * k + 4 * l + 5 * m + 6 * n;
    }

#if NET
    // Optimised code keeps these vectors in registers across the hooks of the tail calls.
    const MethodImplOptions Optimised = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;
    [MethodImpl(Optimised)] static long Last(Vector128<long> v) => v.GetElement(1);
    [MethodImpl(Optimised)] static long Last(Vector256<long> v) => v.GetElement(3);
    [MethodImpl(Optimised)] static long LastOfPair(long x) => Last(Vector128.Create(1, x));
    [MethodImpl(Optimised)] static long LastOfFour(long x) => Last(Vector256.Create(1, 2, 3, x));
#endif

    static void ComputeWithVectors() {
        string text = new string('x', 200);
        long wrong = 0;
        Repeat(250, () => {
            if (Array.IndexOf(Encoding.UTF8.GetBytes(text), (byte)0) >= 0) wrong++;
            if (Mix(1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4, 5, 6) != 295) wrong++;
#if NET
            if (LastOfPair(7) != 7 || LastOfFour(9) != 9) wrong++;
#endif
        });
        Console.WriteLine("wrong results: " + wrong);
    }

    static void UseSignals() {
        Console.Write("default actions:");
        for (int signal = 1; signal <= 64; signal++) if (has_default_action(signal) != 0) Console.Write(" " + signal);
        Console.Write("; at load:");
        for (int signal = 1; signal <= 64; signal++) if (had_default_action_at_load(signal) != 0) Console.Write(" " + signal);
        Console.Write("; in ISO C:");
        foreach (int signal in new[] { 1, 2, 15 }) Console.Write(" " + has_default_action_in_iso_c(signal));
        Console.WriteLine();
        count_free_signals();
        Repeat(60, () => { });
        Console.WriteLine("stray signals: " + reset_counted_signals());
        Console.WriteLine("cancelled threads: " + cancel_a_thread());
        Repeat(60, () => { });
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Read(Cell cell) { return cell.Value; }

    static void SurviveFaults() {
        int missed = 0;
        Repeat(150, () => { try { missed += 1 + Read(null); } catch (NullReferenceException) { } });
        Console.WriteLine("faults missed: " + missed);
    }

    static void TimeOut() {
        Console.WriteLine("interrupted sleeps: " + sleep_and_count_interruptions(60));
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        using (var client = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp)) {
            client.Connect(listener.LocalEndpoint);
            using (Socket peer = listener.AcceptSocket()) {
                var bytes = new byte[5];
                peer.Send(Encoding.ASCII.GetBytes("hello"));
                Console.WriteLine("received: " + Encoding.ASCII.GetString(bytes, 0, client.Receive(bytes)));
                client.ReceiveTimeout = 40;
                try { client.Receive(bytes); } catch (SocketException) { Console.WriteLine("timed out"); }
            }
        }
        listener.Stop();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int depth) {
        Kept = new Cell();
        if (depth > 0) return Descend(depth - 1) + 1;
        try { throw new TimeoutException(); } catch (TimeoutException) { return 0; }
    }

    static void UseSmallStack() {
        int depth = Descend(1);
        var thread = new Thread(() => depth = Descend(1000), 256 << 10);
        thread.Start();
        thread.Join();
        Console.WriteLine("depth: " + depth);
    }

    static readonly Func<string, IDisposable> Begin = AppDomain.CurrentDomain.GetData("logprof.BeginOperation") as Func<string, IDisposable>;
    static readonly AsyncLocal<string> Ambient = new AsyncLocal<string>();

    static async Task FailLater() {
        Ambient.Value = "inner";
        await Task.Yield();
        throw new TimeoutException();
    }

    // It prints the names in the exception's stack trace that are its own.
    static async Task Await() {
        using (Begin?.Invoke("job")) {
            Ambient.Value = "outer";
            Task<string> unflowed;
            using (ExecutionContext.SuppressFlow()) unflowed = Task.Run(async () => { await Task.Delay(1); return Ambient.Value ?? "none"; });
            try {
                await FailLater();
            } catch (TimeoutException error) {
                Console.Write("awaited: {0}, {1}, ", error.StackTrace.Contains("FailLater"), error.StackTrace.Contains("LogProf"));
            }
            Console.WriteLine(Ambient.Value + ", " + await unflowed);
        }
    }

    // Containers of services look at every type of every assembly, and script hosts pass every assembly's file to a compiler.
    static void ListTypes() {
        int failures = 0;
        foreach (var assembly in AppDomain.CurrentDomain.GetAssemblies())
            try {
                assembly.GetTypes();
                if (!assembly.IsDynamic) System.IO.File.OpenRead(assembly.Location).Dispose();
            } catch (Exception) { failures++; }
        Console.WriteLine("unlistable assemblies: " + failures);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int RunPluginOnce() {
        string path = typeof(Plugin).Assembly.Location;
#if NET
        var context = new AssemblyLoadContext("plug-in", isCollectible: true);
        Type type = context.LoadFromAssemblyPath(path).GetType("Plugin");
        int result = (int)type.GetMethod("Run").Invoke(Activator.CreateInstance(type), null);
        context.Unload();
#else
        AppDomain domain = AppDomain.CreateDomain("plug-in");
        int result = ((Plugin)domain.CreateInstanceFromAndUnwrap(path, "Plugin")).Run();
        AppDomain.Unload(domain);
#endif
        return result;
    }

    static void LoadPlugins(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += RunPluginOnce();
            for (int j = 0; j < 3; j++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
        }
        Console.WriteLine("plug-ins: " + sum / count);
    }

    // The child tells which signals it was given blocked or ignored, and is then ended by one.
    static void RunChild() {
        var start = new ProcessStartInfo("/bin/sh", "-c \"grep -E 'Sig(Blk|Ign)' /proc/self/status; kill $$\"") {
            UseShellExecute = false, RedirectStandardOutput = true };
        using (Process child = Process.Start(start)) {
            Console.Write(child.StandardOutput.ReadToEnd());
            child.WaitForExit();
            Console.WriteLine("child: " + child.ExitCode);
        }
    }

    static void ShowCollector() {
        Console.WriteLine("collector: " + GCSettings.LatencyMode + (GCSettings.IsServerGC ? ", server" : ""));
#if NET
        bool started = GC.TryStartNoGCRegion(16 << 20);
        Thread.Sleep(120);
        GC.EndNoGCRegion();
        Console.WriteLine("no-GC region: " + started);
#endif
    }

    static int Main(string[] args) {
        ComputeWithVectors();
        UseSignals();
        SurviveFaults();
        TimeOut();
        UseSmallStack();
        LoadPlugins(int.Parse(args[0]));
        RunChild();
        Await().Wait();
        ListTypes();
        ShowCollector();
        return 3;
    }
}
