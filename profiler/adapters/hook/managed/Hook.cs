// The managed hook; see ../hook.h. One assembly serves .NET and Mono, so it keeps to what both have, and to C# 6.
//
// Nothing here may throw into the host: every method that the host calls catches all exceptions. Programs may list the types of all
// assemblies, so no base type, interface or field here is of a library that may be absent.
using System;
using System.Reflection;
using System.Threading;

namespace LogProf {
    static class Hook {
        public static readonly bool IsOnClassicMono = typeof(object).Assembly.GetName().Name == "mscorlib";

        static int hasFailed;

        static void Main() {
            Recorder.Wishes wishes = Recorder.Start();
            if ((wishes & Recorder.Wishes.Awaits) != 0)
                StartPart(Awaits.Start, "awaits");
            if ((wishes & Recorder.Wishes.Requests) == 0)
                return;
            AppDomain.CurrentDomain.SetData("logprof.BeginOperation", new Func<string, IDisposable>(Scope.BeginNamed));
            StartPart(PoolWatcher.Start, "the thread pool's readings");
            if (IsOnClassicMono) {
                Recorder.NoteLimit("Mono tells nothing of requests, so they are only those that the program begins itself, with " +
                    "logprof.BeginOperation or logprof.h");
                return;
            }
            StartPart(WebRequests.Start, "ASP.NET Core's requests");
            StartPart(Activities.Start, "activities");
            StartPart(HttpCalls.Start, "outgoing HTTP calls");
        }

        // A method that needs a missing library fails as it is compiled, which is within this call.
        static void StartPart(Action start, string what) {
            try {
                start();
            } catch (Exception error) {
                Recorder.NoteLimit(what + " cannot be recorded in this program (" + error.GetType().Name + ")");
            }
        }

        // For an exception that was caught in a callback. Its message may be private, and so stays out of the log.
        public static void NoteFailure(Exception error) {
            try {
                if (!(error is ThreadAbortException) && Interlocked.Exchange(ref hasFailed, 1) == 0)
                    Recorder.NoteLimit("logprof's managed code failed with " + error.GetType().Name +
                        ", so some requests, spans or awaits may be missing");
            } catch (Exception) {
            }
        }

        // Returns null if the runtime lacks that static method.
        public static Func<T> FindGetter<T>(Type type, string name) {
            MethodInfo method = type.GetMethod(name, BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic, null, Type.EmptyTypes, null);
            return method == null ? null : (Func<T>)Delegate.CreateDelegate(typeof(Func<T>), method);
        }
    }
}
