// The functions of ../calls.c. The library is loaded already, and is found by its soname.
using System;
using System.Runtime.InteropServices;

namespace System.Runtime.InteropServices {
    // .NET knows this attribute by its name. It makes a call several times cheaper, but the function must never block.
    sealed class SuppressGCTransitionAttribute : Attribute {
    }
}

namespace LogProf {
    // As enum span_kind.
    enum SpanKind { Internal, HttpCall, Client }

    struct TraceId {
        public ulong High, Low;

        // The header has a version, the trace id, a span's id and flags, of fixed lengths and with dashes between them.
        public static TraceId OfTraceParent(string header) {
            bool isWellFormed = header != null && header.Length >= 55 && header[2] == '-' && header[35] == '-' && header[52] == '-';
            return isWellFormed ? Parse(header, 3) : new TraceId();
        }

        // Reads 32 hexadecimal digits at START. Anything else gives 0, for which the recorder makes up an id.
        public static TraceId Parse(string text, int start) {
            const int Digits = 32;
            var id = new TraceId();
            if (text == null || text.Length < start + Digits)
                return id;
            for (int i = start; i < start + Digits; i++) {
                // Digits and letters come at random, so a branch between them would be mispredicted half of the time.
                uint code = text[i], value = (code & 15) + 9 * (code >> 6);
                if (value > 15 || "0123456789abcdef"[(int)value] != (code | ' ') || code < '0')
                    return new TraceId();
                id.High = id.High << 4 | id.Low >> 60;
                id.Low = id.Low << 4 | value;
            }
            return id;
        }
    }

    static class Recorder {
        const string Library = "liblogprof.so.0";

        public const int NoStatus = -1;

        [Flags]
        public enum Wishes { Requests = 1, Awaits = 2 }

        [DllImport(Library, EntryPoint = "logprof_hook_start")]
        public static extern Wishes Start();

        [DllImport(Library, EntryPoint = "logprof_hook_note_limit")]
        public static extern void NoteLimit(string text);

        [DllImport(Library, EntryPoint = "logprof_hook_name")]
        public static extern IntPtr Name(string text);

        // A ROUTE of 0 is to be set later.
        [DllImport(Library, EntryPoint = "logprof_hook_begin")]
        public static extern ulong Begin(IntPtr route, ulong traceHigh, ulong traceLow, long allocated);

        [DllImport(Library, EntryPoint = "logprof_hook_switch"), SuppressGCTransition]
        public static extern void Switch(ulong operation, ulong resumed, long allocated);

        [DllImport(Library, EntryPoint = "logprof_hook_set_route"), SuppressGCTransition]
        public static extern void SetRoute(ulong operation, IntPtr route);

        [DllImport(Library, EntryPoint = "logprof_hook_end")]
        public static extern void End(ulong operation, int status, long allocated);

        [DllImport(Library, EntryPoint = "logprof_hook_begin_span")]
        public static extern ulong BeginSpan(IntPtr name, SpanKind kind, ulong parent, string peer);

        [DllImport(Library, EntryPoint = "logprof_hook_end_span")]
        public static extern void EndSpan(ulong span, int status);

        [DllImport(Library, EntryPoint = "logprof_hook_serve_awaits")]
        public static extern void ServeAwaits(IntPtr wantsAwait, IntPtr takeAwait);

        [DllImport(Library, EntryPoint = "logprof_hook_draw_await"), SuppressGCTransition]
        public static extern uint DrawAwait();

        [DllImport(Library, EntryPoint = "logprof_hook_begin_await")]
        public static extern ulong BeginAwait(IntPtr awaited, uint weight);

        [DllImport(Library, EntryPoint = "logprof_hook_skip_await")]
        public static extern void SkipAwait();

        [DllImport(Library, EntryPoint = "logprof_hook_end_await")]
        public static extern void EndAwait(ulong id);

        [DllImport(Library, EntryPoint = "logprof_hook_report_pool")]
        public static extern void ReportPoolAndSleep(long threads, long busy, long queued);

        [DllImport(Library, EntryPoint = "logprof_hook_wake_pool_watcher")]
        public static extern void WakePoolWatcher();
    }
}
