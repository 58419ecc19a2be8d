/* The one table of the module's options, in the order of their help.
 *
 * FEATURE(bit, name, value, setter, help) declares a feature's bit along with the option that turns
 * it on. OPTION() has the same columns, but its bit is 0 or that of an earlier row. VALUE is "" for
 * none, "=X" for a required one and "[=X]" for an optional one. The setters are in options.c.
 *
 * The file is included several times, each with its own macros, so it has no include guard. */

/* clang-format off */
FEATURE(FEATURE_SAMPLE, "sample", "[=HZ]", set_sample,
    "stacks of running threads, 100 a CPU second")
FEATURE(FEATURE_WALL_SAMPLE, "sample-real", "[=HZ]", set_wall_sample,
    "stacks of all threads, by the wall clock")
FEATURE(FEATURE_ALLOC, "alloc", "", NULL, "every allocation, with its class, size and stack")
FEATURE(FEATURE_ALLOC_SAMPLE, "alloc-sample", "[=BYTES]", set_alloc_sample,
    "one allocation in every 512k bytes, at random; gives estimates")
FEATURE(FEATURE_CALLS, "calls", "[=precise]", set_calls,
    "every call and return; turns precompiled code off; precise times each one")
FEATURE(FEATURE_GC, "gc", "", NULL, "collections and their pauses")
FEATURE(FEATURE_JIT, "jit", "", NULL, "compiled methods and their compile times")
FEATURE(FEATURE_EXCEPTION, "exception", "", NULL, "thrown exceptions, with their stacks")
FEATURE(FEATURE_EXCEPTION_MESSAGES, "exception-messages", "", NULL,
    "the messages of exceptions too, which can hold private data")
FEATURE(FEATURE_MONITOR, "monitor", "", NULL, "contended locks, with their waits and stacks")
FEATURE(FEATURE_WAITS, "waits", "", NULL,
    "every blocking wait, as for a task, a semaphore or an event, with its stack")
FEATURE(FEATURE_REQUESTS, "requests", "", NULL,
    "requests and other operations, with their spans, and the thread pool's load")
FEATURE(FEATURE_AWAITS, "awaits", "", NULL, "time in awaits, by async call chain; sampled under load")
FEATURE(FEATURE_HEAPSHOT, "heapshot", "[=WHEN]", set_heapshot,
    "the live objects, at each major collection; WHEN is Ngc, a time or ondemand")
FEATURE(FEATURE_HEAPSHOT_ON_SHUTDOWN, "heapshot-on-shutdown", "", NULL, "a heap shot as the program ends")
FEATURE(FEATURE_GC_MOVE, "gcmove", "", NULL, "objects that collections move")
FEATURE(FEATURE_GC_ROOT, "gcroot", "", NULL, "the roots of each collection")
FEATURE(FEATURE_GC_HANDLE, "gchandle", "", NULL, "GC handles, with the stacks that create them")
FEATURE(FEATURE_FINALIZATION, "finalization", "", NULL, "finalizers, with their classes and times")
FEATURE(FEATURE_COUNTER, "counter", "", NULL, "the runtime's counters, each second")
FEATURE(FEATURE_CONTROL, "control", "", NULL,
    "listen for `logprof control`, on a socket for this user only")
FEATURE(FEATURE_PAUSED, "paused", "", NULL, "record nothing until `logprof control PID start`")
FEATURE(FEATURE_LINES, "lines", "", NULL,
    "Mono's debug support, for lines in perf; adds files to its stack traces")
FEATURE(FEATURE_JITDUMP, "jitdump", "[=DIR]", set_jitdump,
    "jit-PID.dump for perf; keeps frame pointers, turns precompiled code off")
FEATURE(FEATURE_PERFMAP, "perfmap", "", NULL, "/tmp/perf-PID.map for perf")
OPTION(0, "service", "", set_service,
    "the defaults, requests, awaits, waits and alloc-sample, as far as the runtime allows")
OPTION(0, "nodefaults", "", set_no_defaults, "record only what other options turn on")
OPTION(FEATURE_CALLS, "callspec", "=SPEC", set_callspec,
    "calls of some methods only, as in callspec='program,-T:App.Log'")
OPTION(0, "calldepth", "=N", set_call_depth, "leave out calls more than N below the outermost")
OPTION(0, "maxframes", "=N", set_max_frames, "keep the innermost N frames of a stack (512)")
OPTION(0, "output", "=NAME", set_output,
    "a file (" DEFAULT_OUTPUT "; %t is the time), |COMMAND or #DESCRIPTOR")
OPTION(0, "rotate", "=SIZE|TIME", set_rotate, "start a new file after that much, as in 100M or 1h")
OPTION(0, "keep", "=N", set_keep, "with rotate, keep only the newest N files")
OPTION(0, "label", "=KEY=VALUE", set_label, "a label for the log, such as label=version=1.4")
OPTION(0, "zip", "", NULL, "nothing: logs are always compressed")
OPTION(0, "help", "", set_help, "print this list and exit")
/* clang-format on */
