// Drives every member of Mono.Profiler.Log.LogProfiler. Run it with log:nodefaults,calls,callspec=M:Steer:Descend,heapshot=5gc.
//
// Its first line is "True 32 32 100 Collections 5 None 100 False", and its second "changed".
// A correct log has 300 Wanted objects, 100 of them with 2 frames, and no Unwanted one; 7 throws; 10 + 3 calls of Descend;
// samples in Spin; and a heap shot with 40 Kept objects.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using Mono.Profiler.Log;

class Wanted { }
class Unwanted { }
class Kept { }

class Steer
{
    public static object sink;
    static Kept[] kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Make(int count, Func<object> make)
    {
        for (int i = 0; i < count; i++)
            sink = make();
    }

    static void Throw(int count)
    {
        for (int i = 0; i < count; i++)
            try { throw new FormatException(); } catch (FormatException caught) { sink = caught; }
    }

    static int Descend(int levels) => levels > 1 ? Descend(levels - 1) + 1 : 1;

    // Microseconds of CPU time. Process.TotalProcessorTime stays 0 under QEMU.
    [DllImport("libc")] static extern long clock();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Spin()
    {
        for (long end = clock() + 200000; clock() < end;)
            for (int i = 0; i < 5000000; i++)
                sink = null;
    }

    static bool EachSwitchHolds()
    {
        var switches = typeof(LogProfiler).GetProperties().Where(property => property.Name.EndsWith("EventsEnabled")).ToArray();
        return switches.Length == 10 && switches.All(property => {
            bool before = (bool)property.GetValue(null);
            property.SetValue(null, !before);
            bool holds = (bool)property.GetValue(null) != before;
            property.SetValue(null, before);
            return holds;
        });
    }

    static void Main()
    {
        Console.WriteLine(string.Join(" ", LogProfiler.IsAttached, LogProfiler.MaxStackTraceFrames, LogProfiler.StackTraceFrames,
            LogProfiler.CallDepth, LogProfiler.HeapshotMode, LogProfiler.HeapshotCollectionsFrequency, LogProfiler.SampleMode,
            LogProfiler.SampleFrequency, LogProfiler.GCAllocationEventsEnabled));
        bool changed = EachSwitchHolds();

        Make(50, () => new Unwanted());
        LogProfiler.GCAllocationEventsEnabled = true;
        Make(200, () => new Wanted());
        LogProfiler.StackTraceFrames = 2;
        Make(100, () => new Wanted());
        LogProfiler.GCAllocationEventsEnabled = false;
        Make(50, () => new Unwanted());
        LogProfiler.StackTraceFrames = 32;

        Throw(2);
        LogProfiler.ExceptionEventsEnabled = true;
        Throw(7);
        LogProfiler.ExceptionEventsEnabled = false;

        Descend(10);
        LogProfiler.CallDepth = 2;
        Descend(10);

        changed &= LogProfiler.SetSampleParameters(LogSampleMode.Process, 200) && LogProfiler.SampleFrequency == 200;
        Spin();
        LogProfiler.SetSampleParameters(LogSampleMode.None, 200);

        LogProfiler.HeapshotMillisecondsFrequency = 77;
        LogProfiler.HeapshotCollectionsFrequency = 9;
        LogProfiler.HeapshotMode = LogHeapshotMode.OnDemand;
        changed &= LogProfiler.HeapshotMillisecondsFrequency == 77 && LogProfiler.HeapshotCollectionsFrequency == 9 &&
            LogProfiler.HeapshotMode == LogHeapshotMode.OnDemand && LogProfiler.CallDepth == 2;
        kept = Enumerable.Range(0, 40).Select(_ => new Kept()).ToArray();
        int collections = GC.CollectionCount(1);
        LogProfiler.TriggerHeapshot();
        while (GC.CollectionCount(1) == collections)
            Thread.Sleep(5);
        kept = null;
        Console.WriteLine(changed ? "changed" : "unchanged");
    }
}
