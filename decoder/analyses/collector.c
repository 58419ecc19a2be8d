#include "decoder/analyses/collector.h"

#include "decoder/analyses/gc_triggers.h"

const char *const heap_names[HEAP_COUNT] = {"gen0", "gen1", "gen2", "loh", "poh"};

const char *const gc_reason_names[GC_REASON_COUNT] = {
    [GC_REASON_UNKNOWN] = "unknown",
    [GC_REASON_ALLOCATION] = "allocation",
    [GC_REASON_LARGE_ALLOCATION] = "large allocation",
    [GC_REASON_INDUCED] = "induced",
    [GC_REASON_LOW_MEMORY] = "low memory",
    [GC_REASON_HEAP_SHOT] = "heap shot",
    [GC_REASON_OTHER] = "other",
};

enum gc_reason trigger_reason(const struct symbol *class)
{
    for (enum gc_reason reason = 0; class && reason < GC_REASON_COUNT; reason++)
        if (g_str_equal(class->name, gc_reason_names[reason]))
            return reason;
    return GC_REASON_UNKNOWN;
}

guint64 pause_end_ns(const struct event *event)
{
    guint64 ago_ns = event->code == EVENT_gc ? event->as.gc.ago : event->as.pause.ago;
    return event->time_ns - MIN(event->time_ns, ago_ns);
}

/* Cuts PAUSE down to the filter's time. Returns FALSE if it lies outside. */
static gboolean cut_pause(const struct filter *filter, struct collection *pause)
{
    guint64 start_ns = pause->time_ns - MIN(pause->time_ns, pause->pause_ns);
    pause->pause_ns = filter_overlap(filter, start_ns, start_ns + pause->pause_ns);
    pause->time_ns = MIN(pause->time_ns, filter->to_ns);
    return pause->pause_ns > 0 || filter_wants_time(filter, start_ns);
}

static void take_collection(const struct event *event, gpointer data)
{
    struct collector *collector = data;
    const __typeof__(event->as.gc) *gc = &event->as.gc;
    struct collection collection = {.time_ns = pause_end_ns(event),
                                    .generation = gc->generation,
                                    .pause_ns = gc->pause,
                                    .heap_bytes = gc->heap_bytes,
                                    .heaps = {gc->gen0, gc->gen1, gc->gen2, gc->loh, gc->poh},
                                    .promoted = {gc->gen0_promoted, gc->gen1_promoted,
                                                 gc->gen2_promoted, gc->loh_promoted,
                                                 gc->poh_promoted},
                                    .has_shot = gc->shot != 0,
                                    .reason = (enum gc_reason)MIN(gc->reason, GC_REASON_OTHER),
                                    .allocated_bytes = gc->allocated,
                                    .trigger = gc->trigger,
                                    .recording = event->recording};
    if (!cut_pause(collector->filter, &collection))
        return;
    g_array_append_val(collector->collections, collection);
    collector->paused_ns += collection.pause_ns;
}

static void take_pause(const struct event *event, gpointer data)
{
    struct collector *collector = data;
    struct collection pause = {.time_ns = pause_end_ns(event),
                               .pause_ns = event->as.pause.pause,
                               .trigger = event->as.pause.trigger,
                               .recording = event->recording};
    if (!cut_pause(collector->filter, &pause))
        return;
    if (event->as.pause.is_upkeep) {
        amounts_add(&collector->upkeep,
                    &(struct amounts){.of = {[MEASURE_COUNT] = 1, [MEASURE_NS] = pause.pause_ns}});
        return;
    }
    g_array_append_val(collector->other_pauses, pause);
    collector->other_pauses_ns += pause.pause_ns;
    collector->paused_ns += pause.pause_ns;
}

/* A new listing takes the place of its log's earlier one. */
static void take_segment(const struct event *event, gpointer data)
{
    struct collector *collector = data;
    if (event->time_ns >= collector->filter->to_ns)
        return;
    GArray *segments = collector->segments;
    const __typeof__(event->as.segment) *given = &event->as.segment;
    guint kept = segments->len;
    for (; kept > 0; kept--) {
        const struct segment *last = &g_array_index(segments, struct segment, kept - 1);
        if (last->recording != event->recording || last->listing == given->listing)
            break;
    }
    g_array_set_size(segments, kept);
    struct segment segment = {event->recording, given->listing, (enum heap)given->heap,
                              given->address,   given->used,    given->reserved};
    if (given->heap < HEAP_COUNT)
        g_array_append_val(segments, segment);
}

static struct cell cell_of(const struct collector *collector, const struct gc_trigger *trigger,
                           struct amounts amounts)
{
    return (struct cell){trigger->thread, trigger->stack,
                         catalog_symbol(collector->catalog, gc_reason_names[trigger->reason], ""),
                         NULL, amounts};
}

/* The index of the first of PAUSES that is of RECORDING, which is the latest. */
static guint first_of(const GArray *pauses, const struct recording *recording)
{
    guint first = pauses->len;
    while (first > 0 && g_array_index(pauses, struct collection, first - 1).recording == recording)
        first--;
    return first;
}

/* A stack is written some time after its collection, and by another thread. */
void collector_end_recording(struct collector *collector, struct recording *recording)
{
    GArray *collections = collector->collections;
    for (guint i = first_of(collections, recording); i < collections->len; i++) {
        struct collection *gc = &g_array_index(collections, struct collection, i);
        struct gc_trigger *trigger = gc_triggers_find(collector->trigger_events, gc->trigger);
        struct gc_trigger unknown = {.stack = collector->catalog->root};
        if (trigger) {
            gc->stack = trigger->stack->method ? trigger->stack : NULL;
            if (gc->reason == GC_REASON_UNKNOWN)
                gc->reason = trigger->reason == GC_REASON_OTHER && gc->has_shot
                                 ? GC_REASON_HEAP_SHOT
                                 : trigger->reason;
        } else {
            trigger = &unknown;
            trigger->thread = recording_thread(recording, collector->catalog, 0, 0);
        }
        trigger->reason = gc->reason;
        guint64 bytes = gc->allocated_bytes == FIELD_ABSENT ? 0 : gc->allocated_bytes;
        struct amounts amounts = {
            .of = {[MEASURE_COUNT] = 1, [MEASURE_BYTES] = bytes, [MEASURE_NS] = gc->pause_ns}};
        tally_add(collector->triggers, cell_of(collector, trigger, amounts), gc->time_ns);
        trigger->has_collection = TRUE;
    }
    GArray *pauses = collector->other_pauses;
    for (guint i = first_of(pauses, recording); i < pauses->len; i++) {
        const struct collection *pause = &g_array_index(pauses, struct collection, i);
        const struct gc_trigger *trigger =
            gc_triggers_find(collector->trigger_events, pause->trigger);
        if (trigger && trigger->has_collection)
            tally_add(
                collector->triggers,
                cell_of(collector, trigger, (struct amounts){.of[MEASURE_NS] = pause->pause_ns}),
                pause->time_ns);
    }
    g_hash_table_remove_all(collector->trigger_events);
}

void collector_init(struct collector *collector, struct dispatcher *events, struct catalog *catalog,
                    const struct filter *filter, struct tally *triggers)
{
    *collector =
        (struct collector){.collections = g_array_new(FALSE, FALSE, sizeof(struct collection)),
                           .other_pauses = g_array_new(FALSE, FALSE, sizeof(struct collection)),
                           .segments = g_array_new(FALSE, FALSE, sizeof(struct segment)),
                           .triggers = triggers,
                           .trigger_events = gc_triggers_new(events),
                           .catalog = catalog,
                           .filter = filter};
    subscribe(events, EVENT_gc, take_collection, collector);
    subscribe(events, EVENT_pause, take_pause, collector);
    subscribe(events, EVENT_segment, take_segment, collector);
}

void collector_clear(struct collector *collector)
{
    g_hash_table_unref(collector->trigger_events);
    g_array_unref(collector->segments);
    g_array_unref(collector->other_pauses);
    g_array_unref(collector->collections);
}
