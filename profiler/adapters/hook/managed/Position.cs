using System;
using System.Threading;

namespace LogProf {
    // Where a flow of execution is: in which operation and span, and after which await. The execution context carries it across awaits
    // and to other threads, and tells us whenever a thread's own changes.
    sealed class Position {
        static readonly AsyncLocal<Position> current = new AsyncLocal<Position>(OnChange);
        static readonly Func<long> countAllocated = Hook.FindGetter<long>(typeof(GC), "GetAllocatedBytesForCurrentThread");

        public ulong Operation, Span, Await;
        public Scope Owner;        // the innermost, if there is one
        public Position OfRequest; // the first position of the web request, if it is in one
        public bool IsSuspended;   // the first thread to come here ends the await
        public bool HasRoute;      // only in the first position of a web request

        public static Position Current {
            get { return current.Value; }
            set { current.Value = value; }
        }

        // The bytes that this thread has allocated, or -1.
        public static long Allocated {
            get { return countAllocated == null ? -1 : countAllocated(); }
        }

        public static Position CopyOf(Position other) {
            return other == null ? new Position() : new Position {
                Operation = other.Operation, Span = other.Span, Await = other.Await, Owner = other.Owner, OfRequest = other.OfRequest
            };
        }

        public static void TellRecorder(Position position) {
            if (position == null) {
                Recorder.Switch(0, 0, Allocated);
                return;
            }
            if (position.IsSuspended) {
                position.IsSuspended = false;
                Recorder.EndAwait(position.Await);
            }
            Recorder.Switch(position.Operation, position.Await, Allocated);
        }

        // An exception from here would end the process. Whoever sets the value itself also tells the recorder what it needs to know.
        static void OnChange(AsyncLocalValueChangedArgs<Position> change) {
            try {
                if (change.ThreadContextChanged)
                    TellRecorder(change.CurrentValue);
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }
    }
}
