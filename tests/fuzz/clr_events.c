/* The events of .NET's runtime. The first byte chooses the encoding. Each record after it has an
 * event's id and the size of its payload, both as little-endian u16, and then the payload. */
#include "format/clr_events/event_ids.h"
#include "format/clr_events/gc_pairing.h"
#include "tests/fuzz/fuzz.h"

enum {
    HAS_SHORT_POINTERS = 1,
    IS_BIG_ENDIAN = 2,
    RECORD_HEADER_SIZE = 4,

    /* The runtime's ids for the two ends of a pause, and its reason for a background GC's pause. */
    SUSPEND_FOR_GC_PREPARATION = 6,
};

struct trace {
    struct clr_gc_pairing pairing;
    struct clr_gc_end just_ended;
    bool is_background_history;
    uint64_t now;
    uint64_t ended_collections;
    uint64_t reported_collections;
    uint64_t reported_pause_time;
};

/* Every reader must bear every payload. No item of a list is as short as two pointers. */
static void read_in_every_way(struct clr_payload payload)
{
    g_assert_cmpint(clr_read_method_code(payload).tier, <, TIER_COUNT);
    clr_read_was_background(payload);
    clr_read_heap_count(payload);
    clr_read_contention(payload);
    clr_read_allocation(payload);
    struct clr_payload tree = {clr_read_inlining_chunk(payload).data, payload.encoding};
    struct clr_inline_mapping mapping;
    for (uint32_t i = 0; clr_read_inline_mapping(tree, i, &mapping); i++)
        g_assert_true(clr_read_inline_node(tree, mapping.node, &(struct clr_inline_node){0}));
    uint32_t too_many = (uint32_t)payload.span.size / (2 * payload.encoding.pointer_size);
    for (uint32_t i = 0; i <= too_many; i++) {
        bool found = clr_read_root(payload, i, &(struct clr_root){0});
        found |= clr_read_dependent_handle(payload, i, &(struct clr_dependent_handle){0});
        found |= clr_read_live_object(payload, i, &(uint64_t){0});
        found |= clr_read_moved_range(payload, i, &(struct clr_moved_range){0});
        if (!found)
            return;
    }
    g_assert_not_reached();
}

/* No collection and no stretch of a pause may be reported twice. */
static void check_report(struct trace *trace, struct clr_gc_report report)
{
    if (report.kind == CLR_REPORT_NOTHING)
        return;
    if (report.kind == CLR_REPORT_COLLECTION)
        trace->reported_collections += 1 + report.row.other_minors;
    trace->reported_pause_time += report.row.pause;
    g_assert_cmpuint(trace->reported_collections, <=, trace->ended_collections);
    g_assert_cmpuint(trace->reported_pause_time, <=, trace->now);
    g_assert_cmpuint(report.time, <=, trace->now);
}

static void pair(struct trace *trace, uint16_t event, struct clr_payload payload)
{
    struct clr_gc_pairing *pairing = &trace->pairing;
    trace->now++;
    if (event == CLR_EVENT_GC_SUSPEND_BEGIN) {
        bool is_preparation = span_number(payload.span, 0, 1) == SUSPEND_FOR_GC_PREPARATION;
        clr_gc_begin_pause(
            pairing, is_preparation ? CLR_PAUSE_FOR_GC_PREPARATION : CLR_PAUSE_FOR_GC, trace->now);
    } else if (event == CLR_EVENT_GC_RESTART_BEGIN) {
        check_report(trace, clr_gc_end_pause(pairing, trace->now));
    } else if (event == CLR_EVENT_GC_TRIGGERED) {
        clr_gc_note_cause(pairing, (struct clr_gc_cause){clr_read_gc_reason(payload), 1});
    } else if (event == CLR_EVENT_GC_START) {
        check_report(trace, clr_gc_begin_collection(pairing, clr_read_gc_start(payload)));
    } else if (event == CLR_EVENT_GC_END) {
        trace->just_ended = clr_read_gc_end(payload);
    } else if (event == CLR_EVENT_GC_GLOBAL_HEAP_HISTORY) {
        trace->is_background_history = clr_read_was_background(payload);
        clr_gc_begin_history(pairing, trace->is_background_history, clr_read_heap_count(payload));
    } else if (event == CLR_EVENT_GC_PER_HEAP_HISTORY) {
        clr_gc_add_object_bytes(pairing, trace->is_background_history,
                                clr_read_object_bytes(payload));
        check_report(trace, clr_gc_add_pinned_survivors(pairing, trace->is_background_history,
                                                        clr_read_pinned_survivors(payload)));
    } else if (event == CLR_EVENT_GC_HEAP_STATS) {
        struct clr_heap_stats stats = clr_read_heap_stats(payload);
        trace->ended_collections++;
        check_report(trace, clr_gc_end_collection(pairing, trace->just_ended, &stats));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    uint64_t choices = span_number(input, 0, 1);
    struct clr_encoding encoding = {choices & HAS_SHORT_POINTERS ? 4 : 8, choices & IS_BIG_ENDIAN};
    struct trace trace = {0};
    for (size_t at = 1; at + RECORD_HEADER_SIZE <= size;) {
        uint16_t event = span_u16(input, at);
        size_t length = MIN(span_u16(input, at + 2), size - at - RECORD_HEADER_SIZE);
        /* The copy lets ASan see a read past the payload's end. */
        g_autofree uint8_t *copy = g_memdup2(data + at + RECORD_HEADER_SIZE, length);
        struct clr_payload payload = {{copy, length}, encoding};
        read_in_every_way(payload);
        pair(&trace, event, payload);
        at += RECORD_HEADER_SIZE + length;
    }
    check_report(&trace, clr_gc_flush(&trace.pairing));
    return 0;
}
