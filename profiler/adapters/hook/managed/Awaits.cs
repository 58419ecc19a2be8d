// The recorder patches .NET's method builders to call these two methods just before an async method suspends. The method's execution
// context is captured right after, and so has the position that is set here. When that position comes back, the await is over.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

namespace LogProf {
    static class Awaits {
        const BindingFlags AllFields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        sealed class TypeFacts {
            public IntPtr Name; // 0 until it is needed, as the recorder keeps only so many names
            public bool IsOfServer;
            public FieldInfo Inner; // of an awaiter: what leads to the task or other source
        }

        // Its keys are weak, so that a collectible assembly can still be unloaded.
        static readonly ConditionalWeakTable<Type, TypeFacts> facts = new ConditionalWeakTable<Type, TypeFacts>();

        static readonly ConditionalWeakTable<Type, TypeFacts>.CreateValueCallback describe = Describe;

        [ThreadStatic]
        static uint drawnWeight;

        // WantsAwait() catches nothing, so its native call is bound here, where a failure does no harm.
        public static void Start() {
            Recorder.DrawAwait();
            Recorder.ServeAwaits(EntryOf("WantsAwait"), EntryOf("TakeAwait"));
        }

        static IntPtr EntryOf(string name) {
            return typeof(Awaits).GetMethod(name).MethodHandle.GetFunctionPointer();
        }

        public static bool WantsAwait() {
            uint weight = Recorder.DrawAwait();
            if (weight == 0)
                return false;
            drawnWeight = weight;
            return true;
        }

        // Between requests the web server's loops only wait for work. They would keep a position for as long as their connection lasts,
        // and call OnChange() at each step. And without a flow of the context, nothing would tell of an await's end.
        public static void TakeAwait(object awaiter, object stateMachine) {
            try {
                Position position = Position.Current;
                if ((position == null || position.Operation == 0) && facts.GetValue(stateMachine.GetType(), describe).IsOfServer) {
                    Recorder.SkipAwait();
                    return;
                }
                ulong id = ExecutionContext.IsFlowSuppressed() ? 0 : Recorder.BeginAwait(NameOfAwaited(awaiter), drawnWeight);
                if (id == 0)
                    return;
                Position suspended = Position.CopyOf(position);
                suspended.Await = id;
                suspended.IsSuspended = true;
                Position.Current = suspended;
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }

        static IntPtr NameOfAwaited(object awaited) {
            TypeFacts found = facts.GetValue(awaited.GetType(), describe);
            object inner = found.Inner == null ? null : found.Inner.GetValue(awaited);
            if (inner != null)
                return NameOfAwaited(inner);
            if (found.Name == IntPtr.Zero) {
                Type type = awaited.GetType();
                found.Name = Recorder.Name((type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName.Replace('+', '/'));
            }
            return found.Name;
        }

        // The core library's awaiters are structs that hold a task, or a ValueTask that holds its source.
        static TypeFacts Describe(Type type) {
            var found = new TypeFacts { IsOfServer = type.Assembly.FullName.StartsWith("Microsoft.AspNetCore.Server.", StringComparison.Ordinal) };
            if (type.IsValueType && type.Assembly == typeof(object).Assembly)
                found.Inner = type.GetField("m_task", AllFields) ?? type.GetField("_value", AllFields) ?? type.GetField("_obj", AllFields);
            return found;
        }
    }
}
