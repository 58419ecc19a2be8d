using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Timed;

// Ways in which programs use a source that nobody listens to. Each returns what it then finds in Activity.Current.
static class ActivityHabits {
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;

    static readonly ActivitySource source = new("Timed.Habits");

    [MethodImpl(Apart)]
    static string NameOfCurrent() => Activity.Current?.OperationName ?? "none";

    [MethodImpl(Apart)]
    static Activity Start(string name, ActivityKind kind = ActivityKind.Internal) => source.StartActivity(name, kind);

    [MethodImpl(Apart)]
    static Activity StartOwn() => new Activity("own").Start();

    [MethodImpl(Apart)]
    static string FallBack() {
        using Activity activity = Start("asked for") ?? new Activity("made").Start();
        return NameOfCurrent();
    }

    [MethodImpl(Apart)]
    static string TrustCurrent() {
        using Activity activity = source.StartActivity("trusted");
        return activity == null ? "none" : Activity.Current.OperationName;
    }

    [MethodImpl(Apart)]
    static string StopOutOfOrder() {
        Activity first = Start("stopped early");
        using Activity second = StartOwn();
        first?.Stop();
        return NameOfCurrent();
    }

    [MethodImpl(Apart)]
    static string CallServers(string database) {
        Start("charge card", ActivityKind.Client)?.Stop();
        Start("CONNECT " + database, ActivityKind.Client)?.Stop();
        return NameOfCurrent();
    }

    public static string TryAll() => $"{FallBack()}, {TrustCurrent()}, {StopOutOfOrder()}, {CallServers("hunter2")}\n";
}
