// Declares what the hook uses of this library, so that it compiles without the .NET SDK. It is never loaded.
using System.Collections.Generic;

namespace System.Diagnostics {
    public abstract class DiagnosticListener {
        public static IObservable<DiagnosticListener> AllListeners => null;
        public abstract string Name { get; }
        public abstract IDisposable Subscribe(IObserver<KeyValuePair<string, object>> observer, Predicate<string> isEnabled);
    }

    public enum ActivityKind { Internal, Server, Client, Producer, Consumer }

    public enum ActivitySamplingResult { None, PropagationData, AllData, AllDataAndRecorded }

    public enum ActivityTraceFlags { None, Recorded }

    public struct ActivityTraceId {
        public string ToHexString() => null;
    }

    public struct ActivityContext {
        public ActivityTraceFlags TraceFlags => 0;
    }

    public struct ActivityCreationOptions<T> {
        public ActivitySource Source => null;
        public string Name => null;
        public T Parent => default(T);
    }

    public abstract class Activity {
        public static Activity Current { get; set; }
        public abstract ActivitySource Source { get; }
        public abstract ActivityKind Kind { get; }
        public abstract string OperationName { get; }
        public abstract ActivityTraceId TraceId { get; }
        public abstract object GetCustomProperty(string name);
        public abstract void SetCustomProperty(string name, object value);
    }

    public delegate ActivitySamplingResult SampleActivity<T>(ref ActivityCreationOptions<T> options);

    public sealed class ActivityListener {
        public Func<ActivitySource, bool> ShouldListenTo { get; set; }
        public SampleActivity<ActivityContext> Sample { get; set; }
        public Action<Activity> ActivityStarted { get; set; }
        public Action<Activity> ActivityStopped { get; set; }
    }

    public abstract class ActivitySource {
        public abstract string Name { get; }

        public static void AddActivityListener(ActivityListener listener) {
        }
    }
}
