using System;
using System.Threading;

namespace LogProf {
    // An operation or a span, from its beginning until it is disposed of. In between, it is the position of the code that began it.
    sealed class Scope : IDisposable {
        readonly Position outside = Position.Current;
        ulong operation, span;
        int hasEnded;

        public SpanKind Kind { get; private set; }

        // The program's own way to begin one. Like the other two, it returns null if nothing is recorded.
        public static IDisposable BeginNamed(string name) {
            try {
                IntPtr key = Recorder.Name(name);
                return BeginSpan(key, SpanKind.Internal, null) ?? BeginOperation(key, new TraceId());
            } catch (Exception error) {
                Hook.NoteFailure(error);
                return null;
            }
        }

        public static Scope BeginOperation(IntPtr name, TraceId trace) {
            var scope = new Scope();
            var inside = new Position { Owner = scope, OfRequest = scope.outside?.OfRequest };
            Position.Current = inside;
            inside.Operation = scope.operation = Recorder.Begin(name, trace.High, trace.Low, Position.Allocated);
            if (scope.operation != 0)
                return scope;
            Position.Current = scope.outside;
            return null;
        }

        // It also returns null outside an operation.
        public static Scope BeginSpan(IntPtr name, SpanKind kind, string peer) {
            Position outside = Position.Current;
            ulong span = outside == null || outside.Operation == 0 ? 0 : Recorder.BeginSpan(name, kind, outside.Span, peer);
            if (span == 0)
                return null;
            var scope = new Scope { span = span, Kind = kind };
            Position inside = Position.CopyOf(outside);
            inside.Span = span;
            inside.Owner = scope;
            Position.Current = inside;
            return scope;
        }

        public void End(int status) {
            if (Interlocked.Exchange(ref hasEnded, 1) != 0)
                return;
            if (span != 0)
                Recorder.EndSpan(span, status);
            else
                Recorder.End(operation, status, Position.Allocated);
            Position current = Position.Current;
            if (current == null || current.Owner != this)
                return;
            Position.Current = outside;
            if (span == 0)
                Position.TellRecorder(outside);
        }

        public void Dispose() {
            try {
                End(Recorder.NoStatus);
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }
    }
}
