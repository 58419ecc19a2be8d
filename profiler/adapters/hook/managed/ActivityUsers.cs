// Finds code that would notice an activity which is created for logprof alone, and kept out of Activity.Current. Such code either makes
// an activity with `new` when its source gives it none, as gRPC's client does, or takes for granted that the one it got is current.
using System;
using System.Collections;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace LogProf {
    static class ActivityUsers {
        const int CallersToRead = 2; // the first is often a helper
        const int NameLimit = 100;   // of a source; later names contain data, and share one answer
        const byte Call = 0x28, NewObject = 0x73, MethodTable = 0x06, MemberTable = 0x0A;

        // The instructions that test a value for null or put it away: dup, ldnull, ret, and the forms of brfalse, brtrue, stloc and stfld.
        static readonly byte[] cautiousOpcodes = { 0x25, 0x14, 0x2A, 0x2C, 0x2D, 0x39, 0x3A, 0x0A, 0x0B, 0x0C, 0x0D, 0x13, 0x7D };

        // For each source, the answers by the activity's name. A Hashtable needs no lock for reading.
        static readonly ConditionalWeakTable<object, Hashtable> answers = new ConditionalWeakTable<object, Hashtable>();

        // Call this while SOURCE asks whether to create the activity. The first answer for a name holds.
        public static bool WouldNotice(object source, string name) {
            Hashtable known = answers.GetOrCreateValue(source);
            object answer = known[name];
            if (answer != null)
                return (bool)answer;
            lock (known) {
                bool hasTold = known.ContainsValue(true);
                if (known.Count >= NameLimit)
                    return hasTold;
                bool wouldNotice = CallersWouldNotice();
                known[name] = wouldNotice;
                if (wouldNotice && !hasTold)
                    Recorder.NoteLimit("activities of the source " + ((ActivitySource)source).Name + " are missing where nothing else listens to " +
                        "them, because their code would behave differently with logprof as the only listener");
                return wouldNotice;
            }
        }

        static bool CallersWouldNotice() {
            int unread = CallersToRead;
            foreach (StackFrame frame in new StackTrace(false).GetFrames()) {
                MethodBase method = frame.GetMethod();
                Assembly assembly = method?.DeclaringType?.Assembly;
                if (assembly == null || assembly == typeof(Hook).Assembly || assembly == typeof(Activity).Assembly || assembly == typeof(object).Assembly)
                    continue;
                if (DependsOnActivities(method))
                    return true;
                if (--unread == 0)
                    break;
            }
            return false;
        }

        // Both instructions are an opcode and a token, whose highest byte names a table. Operands hardly ever look like that.
        static bool DependsOnActivities(MethodBase method) {
            byte[] il = method.GetMethodBody()?.GetILAsByteArray() ?? new byte[0];
            for (int at = 0; at + 5 < il.Length; at++) {
                if ((il[at] != Call && il[at] != NewObject) || (il[at + 4] != MethodTable && il[at + 4] != MemberTable) || il[at + 3] > 1)
                    continue;
                MethodBase target = Resolve(method, il[at + 1] | il[at + 2] << 8 | il[at + 3] << 16 | il[at + 4] << 24);
                if (target != null && typeof(Activity).IsAssignableFrom(target.DeclaringType) &&
                    (il[at] == NewObject || (target.Name == "get_Current" && Array.IndexOf(cautiousOpcodes, il[at + 5]) < 0)))
                    return true;
                if (target != null)
                    at += 4;
            }
            return false;
        }

        static MethodBase Resolve(MethodBase user, int token) {
            try {
                return user.Module.ResolveMethod(token, user.DeclaringType.GetGenericArguments(), user.IsGenericMethod ? user.GetGenericArguments() : null);
            } catch (ArgumentException) {
                return null;
            }
        }
    }
}
