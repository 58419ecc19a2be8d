#include "decoder/analyses/collector.h"

const char *const heap_names[HEAP_COUNT] = {"gen0", "gen1", "gen2", "loh", "poh"};

static void take_collection(const struct event *event, gpointer data)
{
    struct collector *collector = data;
    const __typeof__(event->as.gc) *gc = &event->as.gc;
    struct collection collection = {.time_ns = event->time_ns,
                                    .generation = gc->generation,
                                    .pause_ns = gc->pause,
                                    .heap_bytes = gc->heap_bytes,
                                    .heaps = {gc->gen0, gc->gen1, gc->gen2, gc->loh, gc->poh},
                                    .promoted = {gc->gen0_promoted, gc->gen1_promoted,
                                                 gc->gen2_promoted, gc->loh_promoted,
                                                 gc->poh_promoted},
                                    .has_shot = gc->shot != 0,
                                    .recording = event->recording};
    if (filter_wants_time(collector->filter, event->time_ns))
        g_array_append_val(collector->collections, collection);
}

static void take_pause(const struct event *event, gpointer data)
{
    struct collector *collector = data;
    if (!filter_wants_time(collector->filter, event->time_ns))
        return;
    collector->other_pauses.of[MEASURE_COUNT]++;
    collector->other_pauses.of[MEASURE_NS] += event->as.pause.pause;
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
                           .segments = g_array_new(FALSE, FALSE, sizeof(struct segment)),
                           .filter = filter};
    subscribe(events, EVENT_gc, take_collection, collector);
    subscribe(events, EVENT_pause, take_pause, collector);
    subscribe(events, EVENT_segment, take_segment, collector);
}

void collector_clear(struct collector *collector)
{
    g_array_unref(collector->segments);
    g_array_unref(collector->collections);
}
