/* The one declaration of every event. The row encoders, the schema stored in each log and the
 * decoder's event structures are all expanded from this table. A row has the event's code, its
 * name, an IS() for each of its flags, and an F() for each of its fields.
 *
 * Released logs must keep opening: append fields and add codes, but never change or reuse one.
 * docs/log-format.md gives each event's meaning. */
#ifndef FORMAT_EVENTS_H
#define FORMAT_EVENTS_H

#include <stdbool.h>

/* clang-format off */
#define LOG_EVENT_TABLE(EVENT, IS, F) \
    EVENT(1, process, F(UINT, pid) F(UINT, start_unix_ns) F(TEXT, arch) F(TEXT, runtime) \
                      F(TEXT, options) F(TEXT, command) F(TEXT, program) F(TEXT, host) \
                      F(TEXT, recording) F(TEXT, executable)) \
    EVENT(2, thread, F(THREAD, thread) F(UINT, tid) F(TEXT, name) F(UINT, renamed)) \
    EVENT(3, thread_end, ) \
    EVENT(4, epoch_end, IS(DEFINITION) F(UINT, epoch)) \
    EVENT(5, image, IS(DEFINITION) F(UINT, id) F(TEXT, name) F(TEXT, path) F(TEXT, mvid) \
                    F(ADDRESS, timestamp) F(UINT, image_size) F(UINT, pdb_format) \
                    F(TEXT, pdb_guid) F(UINT, pdb_age) F(ADDRESS, pdb_stamp) F(TEXT, pdb_path) \
                    F(TEXT, map_signature) F(UINT, map_version) F(TEXT, map_path) \
                    F(TEXT, version)) \
    EVENT(6, method, IS(DEFINITION) F(UINT, id) F(TEXT, name) F(IMAGE, image) F(ADDRESS, token) \
                     F(TEXT, file) F(UINT, line) F(TEXT, result)) \
    EVENT(7, class, IS(DEFINITION) F(UINT, id) F(TEXT, name) F(IMAGE, image)) \
    EVENT(8, stack, IS(DEFINITION) F(UINT, id) F(UINT, parent_distance) F(FRAME, frame)) \
    EVENT(9, site, IS(DEFINITION) F(UINT, id) F(CLASS, class) F(STACK, stack) F(UINT, size) \
                   F(UINT, origin)) \
    EVENT(10, image_load, F(IMAGE, image) F(ADDRESS, address) F(UINT, size) F(UINT, mapped)) \
    EVENT(11, image_unload, F(IMAGE, image)) \
    EVENT(12, domain_load, F(UINT, domain)) \
    EVENT(13, domain_name, F(UINT, domain) F(TEXT, name)) \
    EVENT(14, domain_unload, F(UINT, domain)) \
    EVENT(15, jit, F(FRAME, method) F(DURATION, duration) F(ADDRESS, address) F(UINT, size) \
                   F(UINT, tier) F(OPTIONAL, cpu_ns) F(DURATION, nested)) \
    EVENT(16, gc, F(UINT, generation) F(DURATION, pause) F(UINT, heap_bytes) F(OPTIONAL, gen0) \
                  F(OPTIONAL, gen1) F(OPTIONAL, gen2) F(OPTIONAL, loh) F(OPTIONAL, poh) \
                  F(UINT, shot) F(UINT, other_minors) F(UINT, other_majors) \
                  F(OPTIONAL, gen0_promoted) F(OPTIONAL, gen1_promoted) \
                  F(OPTIONAL, gen2_promoted) F(OPTIONAL, loh_promoted) F(OPTIONAL, poh_promoted) \
                  F(DURATION, ago) F(UINT, reason) F(UINT, trigger) F(OPTIONAL, allocated)) \
    EVENT(17, pause, F(DURATION, pause) F(DURATION, ago) F(UINT, is_upkeep) F(UINT, trigger)) \
    EVENT(18, alloc, IS(OF_OPERATION) F(SITE, site)) \
    EVENT(19, alloc_sized, IS(OF_OPERATION) F(SITE, site) F(UINT, size)) \
    EVENT(20, enter, F(FRAME, method)) \
    EVENT(21, leave, ) \
    EVENT(22, calls_reset, ) \
    EVENT(23, call_open, F(FRAME, method)) \
    EVENT(24, call_too_deep, ) \
    EVENT(25, throw, IS(OF_OPERATION) F(CLASS, class) F(STACK, stack) F(ADDRESS, object) \
                     F(TEXT, message)) \
    EVENT(26, lock_wait, IS(OF_OPERATION) F(CLASS, class) F(STACK, stack) F(ADDRESS, object) \
                         F(ADDRESS, lock) F(UINT, holder_tid)) \
    EVENT(27, lock_end, F(UINT, acquired)) \
    EVENT(28, stack_fallback, ) \
    EVENT(29, span_begin, F(TEXT, name)) \
    EVENT(30, span_end, ) \
    EVENT(31, line_frame, IS(DEFINITION) F(UINT, id) F(FRAME, method) F(TEXT, file) F(UINT, line) \
                          F(OPTIONAL, il_offset)) \
    EVENT(32, native_frame, IS(DEFINITION) F(UINT, id) F(IMAGE, library) F(ADDRESS, address) \
                            F(ADDRESS, function) F(TEXT, name)) \
    EVENT(33, sample, F(THREAD, thread) F(STACK, stack) F(UINT, cpu_ns) F(UINT, operation) \
                      F(CLASS, route) F(ADDRESS, trace) F(UINT, resumed)) \
    EVENT(34, wall_sample, F(THREAD, thread) F(STACK, stack) F(UINT, wall_ns) F(UINT, operation) \
                           F(CLASS, route) F(ADDRESS, trace) F(UINT, resumed)) \
    EVENT(35, unsampled, F(THREAD, thread) F(UINT, cpu_ns) F(UINT, wall_ns) F(UINT, lacked_timer)) \
    EVENT(36, notice, F(TEXT, text)) \
    EVENT(37, stopped, F(TEXT, events)) \
    EVENT(38, alloc_sample, IS(OF_OPERATION) F(SITE, site) F(UINT, size) F(UINT, interval)) \
    EVENT(39, gc_begin, IS(HEAP_WALK) F(UINT, generation) F(UINT, shot) F(UINT, with_roots)) \
    EVENT(40, root, IS(HEAP_WALK) F(ADDRESS, object) F(UINT, kind) F(THREAD, thread) \
                    F(TEXT, owner) F(TEXT, name)) \
    EVENT(41, move, IS(HEAP_WALK) F(ADDRESS, from) F(ADDRESS, to)) \
    EVENT(42, shot_class, IS(HEAP_WALK) IS(IN_SHOT) F(TEXT, name) F(TEXT, assembly) F(UINT, size) \
                          F(UINT, first_element) F(UINT, element_size) F(TEXT, mvid)) \
    EVENT(43, shot_field, IS(HEAP_WALK) IS(IN_SHOT) F(UINT, offset) F(TEXT, name)) \
    EVENT(44, shot_heap, IS(HEAP_WALK) IS(IN_SHOT) F(UINT, heap)) \
    EVENT(45, object, IS(HEAP_WALK) IS(IN_SHOT) F(UINT, class) F(ADDRESS, address) F(UINT, size) \
                      F(ORIGIN, origin)) \
    EVENT(46, reference, IS(HEAP_WALK) IS(IN_SHOT) F(UINT, offset) F(ADDRESS, target)) \
    EVENT(47, dependent, IS(HEAP_WALK) IS(IN_SHOT) F(ADDRESS, key) F(ADDRESS, value) \
                         F(UINT, without_table)) \
    EVENT(48, shot_end, IS(HEAP_WALK) IS(IN_SHOT) F(UINT, whole)) \
    EVENT(49, handle_new, F(ADDRESS, handle) F(UINT, type) F(CLASS, class) F(STACK, stack) \
                          F(ADDRESS, object)) \
    EVENT(50, handle_free, F(ADDRESS, handle) F(UINT, type)) \
    EVENT(51, finalizer_begin, F(CLASS, class) F(ADDRESS, object)) \
    EVENT(52, finalizer_end, ) \
    EVENT(53, counter, F(TEXT, section) F(TEXT, name) F(UINT, unit) F(REAL, value)) \
    EVENT(54, still_calling, F(THREAD, thread) F(STACK, stack)) \
    EVENT(55, still_waiting, F(THREAD, thread) F(CLASS, class) F(STACK, stack) F(ADDRESS, lock)) \
    EVENT(56, alloc_at, F(SITE, site) F(UINT, size) F(ADDRESS, object)) \
    EVENT(57, clause, F(UINT, type) F(UINT, index) F(FRAME, method) F(ADDRESS, object)) \
    EVENT(58, code_buffer, F(UINT, type) F(ADDRESS, address) F(UINT, size) F(TEXT, name)) \
    EVENT(59, assembly_load, F(IMAGE, image) F(TEXT, name)) \
    EVENT(60, context_load, F(UINT, context) F(UINT, domain)) \
    EVENT(61, heap_resize, F(UINT, bytes)) \
    EVENT(62, setting, IS(DEFINITION) F(TEXT, name) F(TEXT, value)) \
    EVENT(63, label, IS(DEFINITION) F(TEXT, key) F(TEXT, value)) \
    EVENT(64, loader_static, IS(HEAP_WALK) IS(IN_SHOT) F(ADDRESS, place) F(UINT, kind) \
                             F(THREAD, thread) F(TEXT, owner) F(TEXT, name)) \
    EVENT(65, alloc_line, F(SITE, site) F(UINT, size) F(UINT, interval)) \
    EVENT(68, rethrow, IS(OF_OPERATION) F(CLASS, class) F(STACK, stack)) \
    EVENT(70, own_rename, ) \
    EVENT(71, gc_trigger, F(THREAD, thread) F(STACK, stack) F(UINT, trigger)) \
    EVENT(72, cpu_pressure, F(DURATION, span) F(UINT, cpu_count) F(UINT, cpu_ns) \
                            F(OPTIONAL, waited_ns) F(UINT, quota_us) F(UINT, period_us) \
                            F(UINT, periods) F(UINT, throttled_periods) F(UINT, throttled_ns) \
                            F(DURATION, idle)) \
    EVENT(80, segment, F(UINT, listing) F(UINT, heap) F(ADDRESS, address) F(UINT, used) \
                       F(UINT, reserved)) \
    EVENT(81, pinned_alloc, IS(OF_OPERATION) F(SITE, site) F(UINT, size)) \
    EVENT(82, operation, F(UINT, operation) F(CLASS, route) F(ADDRESS, trace) F(UINT, resumed)) \
    EVENT(83, request, F(UINT, operation) F(CLASS, route) F(ADDRESS, trace) \
                       F(ADDRESS, trace_high) F(OPTIONAL, status) F(UINT, duration_ns) \
                       F(UINT, cpu_ns) F(UINT, wait_ns) F(UINT, await_ns) F(UINT, gc_ns) \
                       F(OPTIONAL, allocated) F(UINT, await_weight) F(UINT, ago_ns)) \
    EVENT(84, async_span_begin, IS(OF_OPERATION) F(CLASS, class) F(STACK, stack) F(UINT, span) \
                                F(UINT, parent) F(UINT, kind) F(TEXT, peer)) \
    EVENT(85, async_span_end, F(UINT, span) F(OPTIONAL, status)) \
    EVENT(86, await_begin, F(THREAD, thread) F(CLASS, class) F(STACK, stack) F(UINT, await) \
                           F(UINT, weight) F(UINT, operation) F(CLASS, route) F(ADDRESS, trace) \
                           F(UINT, resumed)) \
    EVENT(87, await_end, F(UINT, await)) \
    EVENT(88, thread_pool, F(OPTIONAL, threads) F(UINT, busy) F(OPTIONAL, blocked) \
                           F(OPTIONAL, queued)) \
    EVENT(90, wait_begin, IS(OF_OPERATION) F(STACK, stack)) \
    EVENT(91, wait_end, ) \
    EVENT(92, still_blocked, F(THREAD, thread) F(STACK, stack)) \
    EVENT(93, lock_holder, F(THREAD, thread) F(STACK, stack) F(ADDRESS, lock) \
                           F(UINT, waited_ns) F(UINT, state))
/* clang-format on */

#define LOG_IGNORE(...)

/* The table without its flags. */
#define LOG_EVENTS(EVENT, F) LOG_EVENT_TABLE(EVENT, LOG_IGNORE, F)

#define LOG_EVENT_CODE(code, name, fields) EVENT_##name = (code),
enum event_code {
    LOG_EVENTS(LOG_EVENT_CODE, LOG_IGNORE)
};
#undef LOG_EVENT_CODE

enum {
    EVENT_CODE_LIMIT = 256,
    EVENT_FIELD_LIMIT = 32
};

enum event_flag {
    EVENT_IS_DEFINITION = 1 << 0, /* only explains other rows, and is not counted as an event */
    EVENT_IS_HEAP_WALK = 1 << 1,  /* tells of one collection's roots, moves or heap shot */
    EVENT_IS_IN_SHOT = 1 << 2,    /* is written only as a part of a heap shot */

    /* It belongs to the operation that its stream's latest `operation` event names. */
    EVENT_IS_OF_OPERATION = 1 << 3,
};

/* NOLINTBEGIN(bugprone-macro-parentheses): these expand to the parts of an initializer. */
#define LOG_FLAG_BIT(flag) | EVENT_IS_##flag
#define LOG_EVENT_FLAGS(code, name, bits) [code] = 0 bits,
/* NOLINTEND(bugprone-macro-parentheses) */

/* For a constant CODE, the compiler reduces this to a constant. */
static inline bool event_has_flag(unsigned code, enum event_flag flag)
{
    static const unsigned char flags[EVENT_CODE_LIMIT] = {
        LOG_EVENT_TABLE(LOG_EVENT_FLAGS, LOG_FLAG_BIT, LOG_IGNORE)};
    return (flags[code] & flag) != 0;
}

#define IS_DEFINITION(code) event_has_flag(code, EVENT_IS_DEFINITION)

/* A type with FIELD_COUNTED set is a length and that many bytes; any other is one varint.
 * That is all a reader needs to skip a field it does not know. */
enum field_type {
    FIELD_UINT = 1,
    FIELD_ADDRESS = 2,  /* a number best shown in hexadecimal */
    FIELD_OPTIONAL = 3, /* the value plus one; zero means absent */
    FIELD_DURATION = 4, /* clock ticks */
    FIELD_THREAD = 5,
    FIELD_IMAGE = 6,
    FIELD_FRAME = 7,
    FIELD_CLASS = 8,
    FIELD_STACK = 9,
    FIELD_SITE = 10,
    FIELD_ORIGIN = 11, /* a site, by a number that outlasts its epoch */
    FIELD_REAL = 12,   /* see wire_from_real() */
    FIELD_COUNTED = 0x80,
    FIELD_TEXT = FIELD_COUNTED | 1,
};

/* Stack ids that every epoch has without defining them. */
enum {
    STACK_ROOT = 1, /* the empty stack */
    STACK_CUT = 2,  /* stands for outer frames that were not kept */
};
#define CUT_FRAME_NAME "[stack cut]"

/* The values of fields with these names. They too are only ever appended to. */
enum root_kind {
    ROOT_RUNTIME, /* one of the runtime's own tables */
    ROOT_STATIC,
    ROOT_THREAD_STATIC,
    ROOT_STACK,
    ROOT_HANDLE,
    ROOT_FINALIZER_QUEUE,
    ROOT_KIND_COUNT
};

enum heap {
    HEAP_GEN0,
    HEAP_GEN1,
    HEAP_GEN2,
    HEAP_LARGE,
    HEAP_PINNED,
    HEAP_COUNT
};

enum gc_reason {
    GC_REASON_UNKNOWN,
    GC_REASON_ALLOCATION,
    GC_REASON_LARGE_ALLOCATION,
    GC_REASON_INDUCED, /* the program asked for it, as with GC.Collect() */
    GC_REASON_LOW_MEMORY,
    GC_REASON_HEAP_SHOT, /* the recorder forced it */
    GC_REASON_OTHER,
    GC_REASON_COUNT
};

enum tier {
    TIER_NONE, /* the runtime has no tiers, or does not tell */
    TIER_UNOPTIMIZED,
    TIER_OPTIMIZED,
    TIER_0,
    TIER_1,
    TIER_1_OSR,
    TIER_0_INSTRUMENTED,
    TIER_1_INSTRUMENTED,
    TIER_COUNT
};

enum handle_type {
    HANDLE_WEAK,
    HANDLE_WEAK_TRACKING,
    HANDLE_NORMAL,
    HANDLE_PINNED,
    HANDLE_TYPE_COUNT
};

enum pdb_format {
    PDB_NONE,
    PDB_PORTABLE,
    PDB_WINDOWS,
    PDB_FORMAT_COUNT
};

enum holder_state {
    HOLDER_RUNNING,
    HOLDER_BLOCKED,
    HOLDER_WAITING_FOR_LOCK,
};

enum span_kind {
    SPAN_INTERNAL,
    SPAN_HTTP_CALL,
    SPAN_CLIENT, /* any other call to another system, such as a database query */
    SPAN_KIND_COUNT
};

/* The routes that the recorder makes up. */
#define ROUTE_NOT_YET_KNOWN "[before routing]"
#define ROUTE_BEYOND_LIMIT "[other]"

enum counter_unit {
    UNIT_NONE,
    UNIT_BYTES,
    UNIT_NS,
    UNIT_COUNT
};

enum {
    LOG_ID_LIMIT = 1 << 20, /* ids of each kind within an epoch are below this */
    LOG_TEXT_LIMIT = 4000,  /* bytes in a text field */
};

#endif
