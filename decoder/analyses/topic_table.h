/* The one table of what a profile can be about. The report's sections, its JSON, the exports,
 * `diff`, the help, shell completion and the page all follow from it. topics.h explains the
 * members.
 *
 * The rows are in the order of the text report. The file is included once for the enum of topics
 * and once for their descriptions, each time with its own TOPIC(), so it has no include guard.
 *
 * For an event with a stack and a weight, a row like that of PINNED is all that the decoder needs.
 * Scripts depend on the names, JSON keys and pprof types: add, but never rename or remove. */

/* clang-format off */
TOPIC(FINDINGS, .name = "findings")

TOPIC(SUMMARY, .name = "summary")

TOPIC(OPEN, .name = "open")

TOPIC(REQUESTS, .name = "requests", .title = "Requests", .options = {"requests"})

/* The innermost frame of a stack is what was awaited. */
TOPIC(AWAITS,
    .name = "awaits", .title = "Time in awaits", .options = {"awaits"},
    .json_key = "awaits", .subject = "method", .noun = "await", .priority = 2,
    .flags = TOPIC_SHOWS_STACKS | TOPIC_STACKS_IN_JSON | TOPIC_MAY_BE_EMPTY,
    .metrics = {
        {METRIC(NS, "self", "self_ns"), .pprof_type = "await_time",
         .name = "await", .label = "Await time"},
        {METRIC(NS, "total", "total_ns"), .with_callees = TRUE},
        {METRIC(COUNT, "awaits", "count"), .pprof_type = "awaits"}})

TOPIC(CPU,
    .name = "cpu", .title = "CPU time (sampled)", .options = {"sample"},
    .json_key = "samples", .subject = "method", .noun = "sample", .priority = 5,
    .flags = TOPIC_SHOWS_STACKS | TOPIC_SAMPLES_TIME,
    .event = EVENT_sample,
    .metrics = {
        {METRIC(NS, "self", "self_ns"), .pprof_type = "cpu",
         .name = "cpu", .label = "CPU time", .field = EVENT_FIELD(sample, cpu_ns)},
        {METRIC(NS, "total", "total_ns"), .with_callees = TRUE},
        {METRIC(COUNT, NULL, "samples"), .pprof_type = "samples"}},
    .trace = {.name = "cpu", .shape = SLICES_FROM_SAMPLES, .limit = 150000})

TOPIC(WALL,
    .name = "wall", .title = "Wall time (sampled)", .options = {"sample-real"},
    .json_key = "wall_samples", .subject = "method", .noun = "sample", .priority = 6,
    .flags = TOPIC_SHOWS_STACKS | TOPIC_SAMPLES_TIME | TOPIC_INCLUDES_WAITING,
    .event = EVENT_wall_sample,
    .metrics = {
        {METRIC(NS, "self", "self_ns"), .pprof_type = "wall",
         .name = "wall", .label = "Wall time", .field = EVENT_FIELD(wall_sample, wall_ns)},
        {METRIC(NS, "total", "total_ns"), .with_callees = TRUE},
        {METRIC(COUNT, NULL, "samples")}},
    .trace = {.name = "wall", .shape = SLICES_FROM_SAMPLES, .limit = 150000})

TOPIC(TREE, .name = "tree", .flags = TOPIC_ONLY_ON_REQUEST)

TOPIC(INVERTED, .name = "inverted", .flags = TOPIC_ONLY_ON_REQUEST)

TOPIC(ALLOCATIONS,
    .name = "allocations", .title = "Allocations", .options = {"alloc", "alloc-sample"},
    .json_key = "allocations", .subject = "class", .noun = "object", .priority = 8,
    .flags = TOPIC_BY_CLASS | TOPIC_SHOWS_STACKS | TOPIC_LEADS_BY_METHOD_TOO,
    .metrics = {
        {METRIC(BYTES, "bytes", "bytes"), .pprof_type = "alloc_space",
         .name = "alloc-bytes", .label = "Allocated bytes"},
        {METRIC(COUNT, "objects", "count"), .pprof_type = "alloc_objects",
         .name = "alloc-count", .label = "Allocated objects"}})

TOPIC(CALLS,
    .name = "calls", .title = "Calls (wall time)", .options = {"calls"},
    .json_key = "calls", .subject = "method", .noun = "call", .priority = 7,
    .flags = TOPIC_SHOWS_STACKS,
    .metrics = {
        {METRIC(NS, "self", "self_ns"), .pprof_type = "call_time",
         .name = "calls", .label = "Call time"},
        {METRIC(NS, "total", "total_ns"), .with_callees = TRUE},
        {METRIC(COUNT, "calls", "calls"), .pprof_type = "calls"}},
    .trace = {.name = "call", .shape = SLICES_NESTED, .limit = 150000})

/* The names of spans stand in for methods. */
TOPIC(SPANS,
    .name = "spans", .title = "Spans (wall time)", .function = "logprof_span_begin()",
    .json_key = "spans", .subject = "span", .json_subject = "name", .noun = "span", .priority = 1,
    .flags = TOPIC_MAY_BE_EMPTY,
    .metrics = {
        {METRIC(NS, "self", "self_ns"), .pprof_type = "span_time",
         .name = "spans", .label = "Span time"},
        {METRIC(NS, "total", "total_ns"), .with_callees = TRUE},
        {METRIC(COUNT, "count", "count"), .pprof_type = "spans"}},
    .trace = {.name = "span", .shape = SLICES_NESTED, .limit = 50000})

TOPIC(LOCKS,
    .name = "locks", .title = "Contended locks", .options = {"monitor"},
    .json_key = "locks", .subject = "class", .noun = "wait", .priority = 4,
    .flags = TOPIC_BY_CLASS | TOPIC_SHOWS_STACKS | TOPIC_MAY_BE_EMPTY,
    .metrics = {
        {METRIC(NS, "waited", "wait_ns"), .pprof_type = "delay",
         .name = "lock", .label = "Lock waits"},
        {METRIC(COUNT, "waits", "contentions"), .pprof_type = "contentions"}},
    .trace = {.name = "lock", .shape = SLICES_SINGLE, .limit = 30000, .prefix = "Wait for "})

/* What was waited for stands in for the class; see wait_kinds.h. */
TOPIC(WAITS,
    .name = "waits", .title = "Blocking waits", .options = {"waits"},
    .json_key = "waits", .subject = "call", .noun = "wait", .priority = 4,
    .flags = TOPIC_BY_CLASS | TOPIC_SHOWS_STACKS | TOPIC_STACKS_IN_JSON | TOPIC_MAY_BE_EMPTY,
    .metrics = {
        {METRIC(NS, "waited", "wait_ns"), .pprof_type = "wait_time",
         .name = "wait", .label = "Blocking waits"},
        {METRIC(COUNT, "waits", "count"), .pprof_type = "waits"}},
    .trace = {.name = "wait", .shape = SLICES_SINGLE, .limit = 20000})

TOPIC(POOL, .name = "pool", .title = "Thread pool", .options = {"requests"})

TOPIC(EXCEPTIONS,
    .name = "exceptions", .title = "Exceptions", .options = {"exception"},
    .json_key = "exceptions", .subject = "class", .noun = "exception", .priority = 3,
    .flags = TOPIC_BY_CLASS | TOPIC_SHOWS_STACKS | TOPIC_MAY_BE_EMPTY,
    .event = EVENT_throw,
    .metrics = {
        {METRIC(COUNT, "thrown", "count"), .pprof_type = "exceptions",
         .name = "exception", .label = "Exceptions"}},
    .trace = {.name = "exception", .shape = SLICES_INSTANT, .limit = 30000})

TOPIC(RETHROWS,
    .name = "rethrows", .title = "Rethrows", .options = {"exception"},
    .json_key = "rethrows", .subject = "class", .noun = "rethrow", .priority = 2,
    .flags = TOPIC_BY_CLASS | TOPIC_SHOWS_STACKS | TOPIC_MAY_BE_EMPTY,
    .event = EVENT_rethrow,
    .metrics = {
        {METRIC(COUNT, "rethrown", "count"), .pprof_type = "rethrows",
         .name = "rethrow", .label = "Rethrows"}},
    .trace = {.name = "rethrow", .shape = SLICES_INSTANT, .limit = 10000})

TOPIC(GC, .name = "gc", .trace = {.name = "gc", .shape = SLICES_SINGLE, .limit = 30000})

TOPIC(PINNED,
    .name = "pinned", .title = "Allocations on the pinned object heap",
    .options = {"gc"},
    .json_key = "pinned_allocations", .subject = "class", .noun = "object", .priority = 2,
    .flags = TOPIC_BY_CLASS | TOPIC_SHOWS_STACKS | TOPIC_STACKS_IN_JSON | TOPIC_MAY_BE_EMPTY |
             TOPIC_ONLY_ON_DOTNET,
    .event = EVENT_pinned_alloc,
    .metrics = {
        {METRIC(BYTES, "bytes", "bytes"), .pprof_type = "pinned_space",
         .name = "pinned-bytes", .label = "Pinned bytes", .field = EVENT_FIELD(pinned_alloc, size)},
        {METRIC(COUNT, "objects", "count")}})

TOPIC(HEAPSHOTS, .name = "heapshots", .title = "Heap shots",
      .options = {"heapshot", "heapshot-on-shutdown", "control"})

TOPIC(HANDLES, .name = "handles", .title = "GC handles", .options = {"gchandle"},
      .flags = TOPIC_ONLY_ON_MONO)

TOPIC(FINALIZERS,
    .name = "finalizers", .title = "Finalizers", .options = {"finalization"},
    .json_key = "finalizers", .subject = "class",
    .flags = TOPIC_BY_CLASS | TOPIC_ONLY_ON_MONO,
    .metrics = {
        {METRIC(NS, "time", "time_ns")},
        {METRIC(COUNT, "objects", "count")}},
    .trace = {.name = "finalizer", .shape = SLICES_SINGLE, .limit = 10000, .prefix = "Finalize "})

TOPIC(COUNTERS, .name = "counters", .title = "Counters", .options = {"counter"},
      .flags = TOPIC_ONLY_ON_MONO)

/* The stack of a compilation is just the method that was compiled. */
TOPIC(JIT,
    .name = "jit", .title = "JIT compilation", .options = {"jit"},
    .json_key = "jit", .subject = "method", .noun = "compilation",
    .flags = TOPIC_ALWAYS_ON_TIMELINE,
    .event = EVENT_jit,
    .metrics = {
        {METRIC(NS, "time", "compile_ns"), .pprof_type = "compile_time",
         .name = "jit", .label = "JIT time", .field = EVENT_FIELD(jit, cpu_ns),
         .fallback_field = EVENT_FIELD(jit, duration)},
        {METRIC(BYTES, "code", "code_bytes"), .field = EVENT_FIELD(jit, size)},
        {METRIC(COUNT, NULL, "compilations"), .pprof_type = "compilations"}},
    .trace = {.name = "jit", .shape = SLICES_SINGLE, .limit = 50000, .prefix = "Compile "})

TOPIC(THREADS, .name = "threads", .title = "Threads", .json_key = "threads",
      .flags = TOPIC_ONLY_ON_REQUEST)

TOPIC(IMAGES, .name = "images", .title = "Images", .json_key = "images",
      .flags = TOPIC_ONLY_ON_REQUEST)

TOPIC(DOMAINS, .name = "domains", .title = "Domains", .json_key = "domains",
      .flags = TOPIC_ONLY_ON_REQUEST)
/* clang-format on */
