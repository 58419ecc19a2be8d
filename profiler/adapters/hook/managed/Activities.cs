// The activities of the program's and its libraries' own sources, as spans and as requests.
//
// To listen to a source makes it create activities, which must not change the program's own tracing. So where a source has another
// listener, that one alone decides. Where it has none, each activity is taken out of Activity.Current as it starts. It then becomes
// nobody's parent, and HttpClient passes on what it would have without it. Code that would notice this gets no activity.
using System;
using System.Diagnostics;
using System.Reflection;

namespace LogProf {
    static class Activities {
        const string ScopeKey = "logprof", HiddenKey = "logprof.hidden";
        const BindingFlags PrivateField = BindingFlags.Instance | BindingFlags.NonPublic;

        static FieldInfo listenersOfSource, previousOfActivity;
        static PropertyInfo countOfListeners;

        public static void Start() {
            listenersOfSource = typeof(ActivitySource).GetField("_listeners", PrivateField);
            previousOfActivity = typeof(Activity).GetField("_previousActiveActivity", PrivateField);
            countOfListeners = listenersOfSource == null ? null : listenersOfSource.FieldType.GetProperty("Count");
            if (previousOfActivity == null || countOfListeners == null) {
                Recorder.NoteLimit("activities are not recorded, because this program's System.Diagnostics.DiagnosticSource is not a known version");
                return;
            }
            // Without each `new`, the compiler would keep the delegates in fields of those types.
            ActivitySource.AddActivityListener(new ActivityListener {
                ShouldListenTo = new Func<ActivitySource, bool>(IsOfProgram),
                Sample = new SampleActivity<ActivityContext>(Sample),
                ActivityStarted = new Action<Activity>(OnStarted),
                ActivityStopped = new Action<Activity>(OnStopped)
            });
        }

        public static TraceId TraceOf(object activity) {
            return TraceId.Parse(((Activity)activity).TraceId.ToHexString(), 0);
        }

        // Hosting and HttpClient would behave differently with a listener, and are followed in other ways.
        static bool IsOfProgram(object source) {
            string name = ((ActivitySource)source).Name;
            return name != "" && name != "Microsoft.AspNetCore" && name != "System.Net.Http" &&
                !name.StartsWith("Experimental.System.", StringComparison.Ordinal);
        }

        static bool IsOursAlone(object source) {
            return (int)countOfListeners.GetValue(listenersOfSource.GetValue(source), null) == 1;
        }

        // A library may pass the activity's context on in a message, so that has the sampling flag of its parent.
        static ActivitySamplingResult Sample(ref ActivityCreationOptions<ActivityContext> options) {
            try {
                if (IsOursAlone(options.Source) && !ActivityUsers.WouldNotice(options.Source, options.Name ?? ""))
                    return (options.Parent.TraceFlags & ActivityTraceFlags.Recorded) != 0
                        ? ActivitySamplingResult.AllDataAndRecorded : ActivitySamplingResult.PropagationData;
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
            return ActivitySamplingResult.None;
        }

        // A client may name its activities after a database, a queue or a query. So a name is kept only if it is a literal of the code.
        static string NameOfOutgoing(object outgoing) {
            var activity = (Activity)outgoing;
            return ReferenceEquals(string.IsInterned(activity.OperationName), activity.OperationName) ? activity.OperationName : activity.Source.Name;
        }

        static void OnStarted(object started) {
            try {
                var activity = (Activity)started;
                if (IsOursAlone(activity.Source)) {
                    Activity.Current = (Activity)previousOfActivity.GetValue(activity);
                    activity.SetCustomProperty(HiddenKey, HiddenKey);
                }
                bool isEntry = activity.Kind == ActivityKind.Server || activity.Kind == ActivityKind.Consumer;
                bool isOutgoing = !isEntry && activity.Kind != ActivityKind.Internal;
                IntPtr name = Recorder.Name(isOutgoing ? NameOfOutgoing(activity) : activity.OperationName);
                Scope span = isEntry ? null : Scope.BeginSpan(name, isOutgoing ? SpanKind.Client : SpanKind.Internal, null);
                activity.SetCustomProperty(ScopeKey, span ?? Scope.BeginOperation(name, TraceOf(activity)));
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }

        // After this, the activity makes its previous one current again. A hidden one must leave in place whichever is current by now.
        static void OnStopped(object stopped) {
            try {
                var activity = (Activity)stopped;
                if (activity.GetCustomProperty(HiddenKey) != null)
                    previousOfActivity.SetValue(activity, Activity.Current);
                var scope = activity.GetCustomProperty(ScopeKey) as Scope;
                if (scope != null)
                    scope.End(Recorder.NoStatus);
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }
    }
}
