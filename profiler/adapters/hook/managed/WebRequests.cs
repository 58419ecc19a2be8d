// ASP.NET Core's requests, from its diagnostic events. The newer events of hosting would make it create an Activity for each request,
// which HttpClient would then pass on to other services. The older ones that are used here change nothing.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using Microsoft.AspNetCore.Http;
using Microsoft.AspNetCore.Routing;

namespace LogProf {
    sealed class WebRequests : IObserver<object>, IObserver<KeyValuePair<string, object>> {
        const string Began = "Microsoft.AspNetCore.Hosting.BeginRequest";
        const string Routed = "Microsoft.AspNetCore.Routing.EndpointMatched";
        const string Ended = "Microsoft.AspNetCore.Hosting.EndRequest";
        const string Failed = "Microsoft.AspNetCore.Hosting.UnhandledException";

        // A client can send any text as the method, so all others count as the last.
        static readonly string[] methods = { "GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "CONNECT", "TRACE", "QUERY", "OTHER" };

        // The names of each endpoint's routes, by method.
        readonly ConditionalWeakTable<object, IntPtr[]> routes = new ConditionalWeakTable<object, IntPtr[]>();
        Func<object, object> contextOfBegan, contextOfEnded, contextOfFailed;

        public static void Start() {
            DiagnosticListener.AllListeners.Subscribe(new WebRequests());
        }

        void IObserver<object>.OnNext(object newListener) {
            try {
                var listener = (DiagnosticListener)newListener;
                if (listener.Name == "Microsoft.AspNetCore")
                    listener.Subscribe(this, IsWanted);
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }

        bool IsWanted(string name) {
            return name == Began || name == Routed || name == Ended || name == Failed;
        }

        // The events that other subscribers have asked for come here too.
        void IObserver<KeyValuePair<string, object>>.OnNext(KeyValuePair<string, object> happening) {
            try {
                string name = happening.Key;
                if (name == Began)
                    Begin(ContextOf(happening.Value, ref contextOfBegan));
                else if (name == Routed)
                    Route(Position.Current?.OfRequest, happening.Value, true);
                else if (name == Ended)
                    End(ContextOf(happening.Value, ref contextOfEnded), false);
                else if (name == Failed)
                    End(ContextOf(happening.Value, ref contextOfFailed), true);
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }

        public void OnCompleted() {
        }

        public void OnError(Exception error) {
        }

        // The payloads' classes are internal, but each has the property httpContext.
        static object ContextOf(object payload, ref Func<object, object> getter) {
            if (getter == null) {
                MethodInfo wrap = typeof(WebRequests).GetMethod("WrapGetter", BindingFlags.Static | BindingFlags.NonPublic);
                getter = (Func<object, object>)wrap.MakeGenericMethod(payload.GetType()).Invoke(null, null);
            }
            return getter(payload);
        }

        internal static Func<object, object> WrapGetter<TPayload>() {
            MethodInfo method = typeof(TPayload).GetProperty("httpContext").GetGetMethod();
            var getter = (Func<TPayload, object>)Delegate.CreateDelegate(typeof(Func<TPayload, object>), method);
            return payload => getter((TPayload)payload);
        }

        static void Begin(object context) {
            Activity activity = Activity.Current;
            TraceId trace = activity != null ? Activities.TraceOf(activity)
                : TraceId.OfTraceParent(((HttpContext)context).Request.Headers["traceparent"].ToString());
            var position = new Position();
            position.OfRequest = position;
            Position.Current = position;
            position.Operation = Recorder.Begin(IntPtr.Zero, trace.High, trace.Low, Position.Allocated);
        }

        // An error page is routed too. So the first route holds, and one that is found after a failure is not the request's.
        void Route(Position first, object context, bool isMatched) {
            if (first == null || first.HasRoute)
                return;
            first.HasRoute = true;
            object endpoint = isMatched && ((HttpContext)context).Response.StatusCode >= 400 ? null : ((HttpContext)context).GetEndpoint();
            int method = Array.IndexOf(methods, ((HttpContext)context).Request.Method);
            if (method < 0)
                method = methods.Length - 1;
            IntPtr[] names = routes.GetValue(endpoint ?? this, key => new IntPtr[methods.Length]);
            if (names[method] == IntPtr.Zero)
                names[method] = Recorder.Name(methods[method] + " " + TemplateOf(endpoint));
            Recorder.SetRoute(first.Operation, names[method]);
        }

        void End(object context, bool hasFailed) {
            Position first = Position.Current?.OfRequest;
            if (first == null)
                return;
            Route(first, context, false);
            int status = ((HttpContext)context).Response.StatusCode;
            Recorder.End(first.Operation, hasFailed && status < 400 ? 500 : status, Position.Allocated);
        }

        // With MVC's conventional routes, all actions share one template. Its parameters that select the action get their values.
        static string TemplateOf(object endpoint) {
            var routed = endpoint as RouteEndpoint;
            string template = routed == null ? null : routed.RoutePattern.RawText;
            if (template == null)
                return "[no route]";
            foreach (KeyValuePair<string, object> required in routed.RoutePattern.RequiredValues) {
                foreach (char after in "}=:?") {
                    int start = template.IndexOf("{" + required.Key + after, StringComparison.OrdinalIgnoreCase);
                    int end = start < 0 ? -1 : template.IndexOf('}', start);
                    if (end > 0 && required.Value is string)
                        template = template.Substring(0, start) + required.Value + template.Substring(end + 1);
                }
            }
            return "/" + template.TrimStart('~', '/');
        }
    }
}
