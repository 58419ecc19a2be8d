#include "decoder/analyses/collector.h"

const char *const heap_names[HEAP_COUNT] = {"gen0", "gen1", "gen2", "loh", "poh"};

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
                                    .recording = event->recording};
    if (!cut_pause(collector->filter, &collection))
        return;
    g_array_append_val(collector->collections, collection);
    collector->paused_ns += collection.pause_ns;
}

static void take_pause(const struct event *event, gpointer data)
{
    struct collector *collector = data;
    struct collection pause = {.time_ns = pause_end_ns(event), .pause_ns = event->as.pause.pause};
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

void collector_init(struct collector *collector, struct dispatcher *events,
                    const struct filter *filter)
{
    *collector =
        (struct collector){.collections = g_array_new(FALSE, FALSE, sizeof(struct collection)),
                           .other_pauses = g_array_new(FALSE, FALSE, sizeof(struct collection)),
                           .segments = g_array_new(FALSE, FALSE, sizeof(struct segment)),
                           .filter = filter};
    subscribe(events, EVENT_gc, take_collection, collector);
    subscribe(events, EVENT_pause, take_pause, collector);
    subscribe(events, EVENT_segment, take_segment, collector);
}

void collector_clear(struct collector *collector)
{
    g_array_unref(collector->segments);
    g_array_unref(collector->other_pauses);
    g_array_unref(collector->collections);
}
