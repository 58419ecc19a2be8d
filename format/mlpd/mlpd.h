/* The numbers of MLPD, the format of Mono's own log profiler. All fixed-size values are
 * little-endian. */
#ifndef FORMAT_MLPD_MLPD_H
#define FORMAT_MLPD_MLPD_H

#define MLPD_MAGIC "\x01ZPM"
#define MLPD_BUFFER_MAGIC "\x01LPM"

enum {
    MLPD_MAGIC_SIZE = 4,
    MLPD_BUFFER_HEADER_SIZE = 48,
    MLPD_OLDEST_VERSION = 13,
    MLPD_NEWEST_VERSION = 17,
    MLPD_OBJECT_UNIT = 8,
    MLPD_FRAME_LIMIT = 32, /* Mono's own profiler records no more */
    MLPD_DEEPEST_TRACE = 4096,
    MLPD_REFERENCE_LIMIT = 128, /* in one event */
    MLPD_OLDEST_GENERATION = 2,
    MLPD_NAMED_CODE_BUFFER = 5, /* one higher in version 13 */
};

/* Only files that logprof wrote have these: a thread with this name, methods with this size of
 * code, which exists only for samples to point at, and roots that are labelled CLASS::FIELD. */
#define MLPD_OWN_THREAD_NAME "Profiler (logprof)"
#define MLPD_PLACEHOLDER_CODE_SIZE 1
#define MLPD_FIELD_INFIX "::"

/* In version 13, bits 4 and 5 of a monitor event's code hold its enum mlpd_monitor. */
enum mlpd_code {
    MLPD_ALLOC = 0x00,
    MLPD_ALLOC_TRACED = 0x10,
    MLPD_GC_PHASE = 0x11,
    MLPD_HEAP_RESIZE = 0x21,
    MLPD_MOVES = 0x31,
    MLPD_HANDLE_NEW = 0x41,
    MLPD_HANDLE_FREE = 0x51,
    MLPD_HANDLE_NEW_TRACED = 0x61,
    MLPD_HANDLE_FREE_TRACED = 0x71,
    MLPD_FINALIZERS_BEGIN = 0x81,
    MLPD_FINALIZERS_END = 0x91,
    MLPD_FINALIZER_BEGIN = 0xA1,
    MLPD_FINALIZER_END = 0xB1,
    MLPD_NAMED = 0x02,
    MLPD_LOADED = 0x22,
    MLPD_UNLOADED = 0x42,
    MLPD_LEAVE = 0x13,
    MLPD_ENTER = 0x23,
    MLPD_UNWOUND = 0x33,
    MLPD_METHOD = 0x43,
    MLPD_THROW = 0x04,
    MLPD_THROW_TRACED = 0x84,
    MLPD_CLAUSE = 0x14,
    MLPD_MONITOR = 0x05,
    MLPD_MONITOR_TRACED = 0x85,
    MLPD_SHOT_BEGIN = 0x06,
    MLPD_SHOT_END = 0x16,
    MLPD_OBJECT = 0x26,
    MLPD_ROOTS = 0x36,
    MLPD_REGION = 0x46,
    MLPD_REGION_END = 0x56,
    MLPD_SAMPLE = 0x07,
    MLPD_SYMBOL = 0x17,
    MLPD_BINARY = 0x27,
    MLPD_COUNTERS = 0x37,
    MLPD_COUNTER_VALUES = 0x47,
    MLPD_CODE_BUFFER = 0x18,
    MLPD_COVERAGE_ASSEMBLY = 0x09,
    MLPD_COVERAGE_METHOD = 0x19,
    MLPD_COVERAGE_STATEMENT = 0x29,
    MLPD_COVERAGE_CLASS = 0x39,
    MLPD_SYNC = 0x0A,
    MLPD_AOT_ID = 0x1A,
};

enum mlpd_metadata {
    MLPD_CLASS = 1,
    MLPD_IMAGE,
    MLPD_ASSEMBLY,
    MLPD_DOMAIN,
    MLPD_THREAD,
    MLPD_CONTEXT,
    MLPD_VTABLE,
};

enum mlpd_phase {
    MLPD_COLLECTION_BEGINS = 0,
    MLPD_COLLECTION_ENDS = 5,
    MLPD_PAUSE_BEGINS = 6,
    MLPD_WORLD_STOPPED = 7,
    MLPD_WORLD_RESTARTS = 8,
    MLPD_PAUSE_ENDS = 9,
    MLPD_LOCKS_TAKEN = 10,
    MLPD_LOCKS_RELEASED = 11,
};

enum mlpd_root_source {
    MLPD_FROM_EMBEDDER = 0,
    MLPD_FROM_STACK = 1,
    MLPD_FROM_FINALIZER_QUEUE = 2,
    MLPD_FROM_STATIC = 3,
    MLPD_FROM_THREAD_STATIC = 4,
    MLPD_FROM_HANDLE = 6,
    MLPD_FROM_HANDLE_STACK = 14,
};

enum mlpd_monitor {
    MLPD_WAITS = 1,
    MLPD_ACQUIRES,
    MLPD_GIVES_UP,
};

enum mlpd_counter_type {
    MLPD_INT32,
    MLPD_UINT32,
    MLPD_WORD,
    MLPD_INT64,
    MLPD_UINT64,
    MLPD_DOUBLE,
    MLPD_STRING,
    MLPD_MICROSECONDS,
};

enum {
    MLPD_SYNC_PERIODIC = 0,
    MLPD_SYNC_WORLD_RESTARTS = 2, /* unlike the others, it flushes only one thread */
    MLPD_RUNTIME_SECTION = 0x2000,
    MLPD_PERFORMANCE_SECTION = 0x8000,
    MLPD_VARIABLE = 0x40000000,
    MLPD_UNIT_BYTES = 0x1000000,
    MLPD_UNIT_100_NS = 0x2000000,
};

#endif
