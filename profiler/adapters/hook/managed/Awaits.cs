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
            public IntPtr Name;
            public FieldInfo Inner; // of an awaiter: what leads to the task or other source
        }

        // Its keys are weak, so that a collectible assembly can still be unloaded.
        static readonly ConditionalWeakTable<Type, TypeFacts> facts = new ConditionalWeakTable<Type, TypeFacts>();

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

        // Without a flow of the context, nothing would tell of the await's end.
        public static void TakeAwait(object awaiter) {
            try {
                ulong id = ExecutionContext.IsFlowSuppressed() ? 0 : Recorder.BeginAwait(NameOfAwaited(awaiter), drawnWeight);
                if (id == 0)
                    return;
                Position suspended = Position.CopyOf(Position.Current);
                suspended.Await = id;
                suspended.IsSuspended = true;
                Position.Current = suspended;
            } catch (Exception error) {
                Hook.NoteFailure(error);
            }
        }

        static IntPtr NameOfAwaited(object awaiter) {
            TypeFacts outermost = facts.GetValue(awaiter.GetType(), Describe), found = outermost;
            for (object part = awaiter; found.Inner != null; found = facts.GetValue(part.GetType(), Describe)) {
                part = found.Inner.GetValue(part);
                if (part == null)
                    return outermost.Name;
            }
            return found.Name;
        }

        // The core library's awaiters are structs that hold a task, or a ValueTask that holds its source.
        static TypeFacts Describe(Type type) {
            Type definition = type.IsGenericType ? type.GetGenericTypeDefinition() : type;
            var found = new TypeFacts { Name = Recorder.Name(definition.FullName.Replace('+', '/')) };
            if (type.IsValueType && type.Assembly == typeof(object).Assembly)
                found.Inner = type.GetField("m_task", AllFields) ?? type.GetField("_value", AllFields) ?? type.GetField("_obj", AllFields);
            return found;
        }
    }
}
