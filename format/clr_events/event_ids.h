/* The numbers and keywords of the events that .NET's runtime sends through EventPipe. The names
 * follow those of the runtime's manifest, ClrEtwAll.man. */
#ifndef FORMAT_CLR_EVENTS_EVENT_IDS_H
#define FORMAT_CLR_EVENTS_EVENT_IDS_H

#include <stdint.h>

/* Other providers use the same numbers for other events. */
#define CLR_RUNTIME_PROVIDER_NAME u"Microsoft-Windows-DotNETRuntime"
#define CLR_PRIVATE_PROVIDER_NAME u"Microsoft-Windows-DotNETRuntimePrivate"

enum clr_event_id {
    CLR_EVENT_GC_START = 1,
    CLR_EVENT_GC_END = 2,
    CLR_EVENT_GC_HEAP_STATS = 4,
    CLR_EVENT_GC_RESTART_BEGIN = 7, /* GCRestartEEBegin */
    CLR_EVENT_GC_SUSPEND_BEGIN = 9, /* GCSuspendEEBegin */
    CLR_EVENT_GC_BULK_ROOT_EDGE = 16,
    CLR_EVENT_GC_BULK_WEAK_TABLE_EDGE = 17, /* GCBulkRootConditionalWeakTableElementEdge */
    CLR_EVENT_GC_BULK_NODE = 18,
    CLR_EVENT_GC_BULK_MOVED_RANGES = 22,
    CLR_EVENT_GC_TRIGGERED = 35,
    CLR_EVENT_CONTENTION_START = 81,
    CLR_EVENT_CONTENTION_STOP = 91,
    CLR_EVENT_METHOD_LOAD = 141,
    CLR_EVENT_METHOD_UNLOAD = 142,
    CLR_EVENT_METHOD_LOAD_VERBOSE = 143,
    CLR_EVENT_METHOD_UNLOAD_VERBOSE = 144,
    CLR_EVENT_APP_DOMAIN_UNLOAD = 157,
    CLR_EVENT_RICH_DEBUG_INFO = 189, /* JittedMethodRichDebugInfo, of the private provider */
    CLR_EVENT_GC_PER_HEAP_HISTORY = 204,
    CLR_EVENT_GC_GLOBAL_HEAP_HISTORY = 205,
    CLR_EVENT_ALLOCATION_SAMPLED = 303,
};

/* A session gets an event if it asks for the event's keyword, at the event's level or above. */
#define CLR_KEYWORD_GC UINT64_C(0x1)
#define CLR_KEYWORD_LOADER UINT64_C(0x8)
#define CLR_KEYWORD_JIT UINT64_C(0x10)
#define CLR_KEYWORD_CONTENTION UINT64_C(0x4000)
#define CLR_KEYWORD_RICH_DEBUG_INFO UINT64_C(0x40000) /* of the private provider */
#define CLR_KEYWORD_GC_HEAP_DUMP UINT64_C(0x100000)
#define CLR_KEYWORD_GC_MOVEMENT UINT64_C(0x400000)
#define CLR_KEYWORD_ALLOCATION_SAMPLING UINT64_C(0x80000000000)

enum clr_event_level {
    CLR_LEVEL_INFORMATIONAL = 4,
    CLR_LEVEL_VERBOSE = 5,
};

#endif
