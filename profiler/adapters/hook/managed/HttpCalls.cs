// Outgoing HTTP calls, from the events of HttpClient. Unlike its activities, those change nothing in what is sent.
using System;
using System.Diagnostics.Tracing;

namespace LogProf {
    sealed class HttpCalls : EventListener {
        const int RequestStart = 1, RequestStop = 2;

        static readonly IntPtr name = Recorder.Name("HTTP call");

        // The runtime keeps only a weak reference to a listener.
        internal static HttpCalls instance;

        public static void Start() {
            bool isSupported;
            if (AppContext.TryGetSwitch("System.Diagnostics.Tracing.EventSource.IsSupported", out isSupported) && !isSupported)
                Recorder.NoteLimit("the program has event sources turned off, so outgoing HTTP calls are not recorded as spans");
            else
                instance = new HttpCalls();
        }

        protected override void OnEventSourceCreated(EventSource source) {
            try {
                if (source.Name == "System.Net.Http")
                    EnableEvents(source, EventLevel.Informational);
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }

        // Both events are raised within one async method. The start has the scheme, the host, the port and more.
        protected override void OnEventWritten(EventWrittenEventArgs written) {
            try {
                if (written.EventId == RequestStart) {
                    Scope.BeginSpan(name, SpanKind.HttpCall, written.Payload[1] + ":" + written.Payload[2]);
                } else if (written.EventId == RequestStop) {
                    Position position = Position.Current;
                    if (position != null && position.Owner != null && position.Owner.Kind == SpanKind.HttpCall)
                        position.Owner.End(written.Payload.Count > 0 ? (int)written.Payload[0] : Recorder.NoStatus);
                }
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }
    }
}
