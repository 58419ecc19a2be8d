#include "decoder/analyses/timeline.h"

#include "decoder/analyses/plain_events.h"
#include "decoder/analyses/stack_filter.h"
#include "decoder/model/order.h"

/* A frame whose slice has begun and not yet ended. */
struct open_frame {
    const struct stack *stack;
    guint64 start_ns;
    guint64 start_event;
};

/* The nested slices of one topic on one thread. */
struct lane {
    GArray *frames;       /* struct open_frame, outermost first; it never shrinks */
    guint depth;          /* how many of them are open */
    struct interval last; /* the one that was added last. The frames are open until its end. */
};

static void free_lane(gpointer data)
{
    struct lane *lane = data;
    if (lane)
        g_array_unref(lane->frames);
    g_free(lane);
}

static struct lane *lane_of(struct timeline *timeline, const struct thread *thread,
                            enum topic_id topic)
{
    GPtrArray *lanes = timeline->lanes[topic];
    if (thread->index >= lanes->len)
        g_ptr_array_set_size(lanes, (gint)thread->index + 1);
    struct lane *lane = g_ptr_array_index(lanes, thread->index);
    if (!lane) {
        lane = g_new0(struct lane, 1);
        lane->frames = g_array_new(FALSE, FALSE, sizeof(struct open_frame));
        g_ptr_array_index(lanes, thread->index) = lane;
    }
    return lane;
}

static guint64 length_of(const struct slice *slice)
{
    return slice->end_ns - slice->start_ns;
}

static int longer_first(gconstpointer a, gconstpointer b)
{
    return DESCENDING(length_of(a), length_of(b));
}

/* Drops the shortest slices, down to the topic's limit. Slices of equal length are dropped
 * together, so that one length describes what is left. Instants have none, so the first ones stay.
 */
static void keep_longest(struct slice_list *list, const struct trace_style *style)
{
    guint kept = style->limit;
    if (list->slices->len <= kept)
        return;
    g_array_sort(list->slices, longer_first);
    list->shortest_ns = length_of(&g_array_index(list->slices, struct slice, kept)) + 1;
    while (style->shape != SLICES_INSTANT && kept > 0 &&
           length_of(&g_array_index(list->slices, struct slice, kept - 1)) < list->shortest_ns)
        kept--;
    list->dropped += list->slices->len - kept;
    g_array_set_size(list->slices, kept);
}

/* Adds a slice that covers all of WHOLE. Its name is the class or else the innermost method. */
static void add_slice(struct timeline *timeline, const struct interval *whole, guint depth)
{
    const struct filter *filter = timeline->filter;
    const struct trace_style *style = &topics[whole->topic].trace;
    gboolean in_range = filter_wants_time(filter, whole->start_ns) ||
                        filter_overlap(filter, whole->start_ns, whole->end_ns) > 0;
    gboolean lacks_route = filter_picks_requests(filter) && !whole->operation.route;
    if (!in_range ||
        (whole->topic != TOPIC_GC &&
         (lacks_route || !stack_filter_wants(timeline->stack_filter, whole->stack, whole->class))))
        return;

    const struct symbol *name = whole->class ? whole->class : whole->stack->method;
    guint64 start_ns = MAX(whole->start_ns, filter->from_ns);
    struct slice slice = {.thread = whole->thread,
                          .name = name ? name : timeline->catalog->unknown,
                          .stack = whole->class ? NULL : whole->stack,
                          .start_ns = start_ns,
                          .end_ns = CLAMP(whole->end_ns, start_ns, filter->to_ns),
                          .start_event = whole->start_event,
                          .end_event = whole->end_event,
                          .depth = depth,
                          .topic = whole->topic};
    struct slice_list *list = &timeline->lists[whole->topic];
    if (length_of(&slice) < list->shortest_ns) {
        list->dropped++;
        return;
    }
    g_array_append_val(list->slices, slice);
    if (timeline->is_bounded && list->slices->len == 2 * style->limit)
        keep_longest(list, style);
}

/* Ends all but the outermost KEPT frames, where the lane's last interval ended. Among calls and
 * spans, the frame that stands for those before a gap gets no slice. */
static void close_frames(struct timeline *timeline, struct lane *lane, guint kept)
{
    for (guint depth = lane->depth; depth > kept; depth--) {
        const struct open_frame *frame = &g_array_index(lane->frames, struct open_frame, depth - 1);
        struct interval whole = lane->last;
        whole.stack = frame->stack;
        whole.start_ns = frame->start_ns;
        whole.start_event = frame->start_event;
        if (frame->stack != timeline->catalog->cut ||
            topics[whole.topic].trace.shape != SLICES_NESTED)
            add_slice(timeline, &whole, depth);
    }
    lane->depth = kept;
}

/* How many of the lane's open frames go on through NEXT. */
static guint count_shared_frames(const struct lane *lane, const struct interval *next)
{
    if (next->start_ns > lane->last.end_ns)
        return 0;
    const struct stack *stack = next->stack->plain;
    if (next->is_first && stack->parent)
        stack = stack->parent;
    while (stack->depth > 0 &&
           (stack->depth > lane->depth ||
            g_array_index(lane->frames, struct open_frame, stack->depth - 1).stack != stack))
        stack = stack->parent;
    return stack->depth;
}

/* Each frame makes one slice, for as long as consecutive intervals share it. */
static void add_nested(struct timeline *timeline, const struct interval *next)
{
    struct lane *lane = lane_of(timeline, next->thread, next->topic);
    guint shared = count_shared_frames(lane, next);
    close_frames(timeline, lane, shared);
    lane->depth = next->stack->depth;
    if (lane->depth > lane->frames->len)
        g_array_set_size(lane->frames, lane->depth);
    for (const struct stack *frame = next->stack->plain; frame->depth > shared;
         frame = frame->parent)
        g_array_index(lane->frames, struct open_frame, frame->depth - 1) =
            (struct open_frame){frame, next->start_ns, next->start_event};
    lane->last = *next;
}

static void take_interval(const struct interval *interval, gpointer timeline)
{
    if (topics[interval->topic].trace.shape == SLICES_NESTED)
        add_nested(timeline, interval);
    else
        add_slice(timeline, interval, 0);
}

/* The interval for an event whose CELL holds a time that lasted until END_NS. */
static struct interval interval_before(const struct event *event, guint64 end_ns,
                                       enum topic_id topic, struct cell cell)
{
    guint64 ns = cell.amounts.of[MEASURE_NS];
    guint64 start_ns = end_ns - MIN(end_ns, ns);
    return (struct interval){.topic = topic,
                             .thread = cell.thread,
                             .stack = cell.stack,
                             .class = cell.class,
                             .operation = event_operation(event),
                             .start_ns = start_ns,
                             .end_ns = start_ns + ns,
                             .start_event = event->recording->event_count,
                             .end_event = event->recording->event_count};
}

/* A sample lasts exactly its weight. It joins the one before unless the thread was clearly idle in
 * between. */
static void add_sample(struct timeline *timeline, struct interval sample)
{
    guint64 previous_end_ns = lane_of(timeline, sample.thread, sample.topic)->last.end_ns;
    guint64 weight_ns = MIN(sample.end_ns - sample.start_ns, G_MAXINT64 - previous_end_ns);
    if (sample.start_ns <= previous_end_ns + weight_ns)
        sample.start_ns = previous_end_ns;
    sample.end_ns = sample.start_ns + weight_ns;
    add_nested(timeline, &sample);
}

static void take_plain_event(const struct topic *topic, const struct event *event, gpointer data)
{
    struct timeline *timeline = data;
    struct cell cell = read_plain_event(topic, event, timeline->catalog);
    /* A compilation is totalled by its own CPU time, but is drawn from its start to its end. */
    if (event->code == EVENT_jit)
        cell.amounts.of[MEASURE_NS] =
            MIN(event->as.jit.duration + event->as.jit.nested, G_MAXINT64);
    struct interval interval = interval_before(event, event->time_ns, topic->id, cell);
    if (topic->trace.shape == SLICES_FROM_SAMPLES)
        add_sample(timeline, interval);
    else
        add_slice(timeline, &interval, 0);
}

static void add_pause(struct timeline *timeline, const struct event *event, const char *name,
                      guint64 ns)
{
    struct cell cell = {event->thread,
                        timeline->catalog->root,
                        catalog_symbol(timeline->catalog, name, ""),
                        NULL,
                        {.of[MEASURE_NS] = ns}};
    struct interval pause = interval_before(event, pause_end_ns(event), TOPIC_GC, cell);
    add_slice(timeline, &pause, 0);
}

static void take_collection(const struct event *event, gpointer timeline)
{
    g_autofree char *name =
        g_strdup_printf("GC generation %u%s", (guint)MIN(event->as.gc.generation, 99),
                        event->as.gc.shot ? " with heap shot" : "");
    add_pause(timeline, event, name, event->as.gc.pause);
}

static void take_pause(const struct event *event, gpointer timeline)
{
    if (!event->as.pause.is_upkeep)
        add_pause(timeline, event, "GC pause", event->as.pause.pause);
}

struct timeline *timeline_new(struct profile *profile, guint64 granularity_ns)
{
    struct timeline *timeline = g_new0(struct timeline, 1);
    timeline->catalog = profile->catalog;
    timeline->filter = profile->filter;
    timeline->is_bounded = granularity_ns == FIELD_ABSENT;
    timeline->stack_filter = stack_filter_new(profile->filter);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        struct slice_list *list = &timeline->lists[topic->id];
        list->slices = g_array_new(FALSE, FALSE, sizeof(struct slice));
        if (!timeline->is_bounded && topic->trace.shape != SLICES_INSTANT)
            list->shortest_ns = granularity_ns;
        timeline->lanes[topic->id] = g_ptr_array_new_with_free_func(free_lane);
        if (topic->event && topic->trace.shape != SLICES_NONE)
            subscribe_to_topic(profile->events, topic, take_plain_event, timeline);
    }
    subscribe(profile->events, EVENT_gc, take_collection, timeline);
    subscribe(profile->events, EVENT_pause, take_pause, timeline);
    replay_set_listener(profile->replay, (struct interval_sink){take_interval, timeline});
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    for (int topic = 0; topic < TOPIC_COUNT; topic++) {
        g_array_unref(timeline->lists[topic].slices);
        g_ptr_array_unref(timeline->lanes[topic]);
    }
    stack_filter_free(timeline->stack_filter);
    g_free(timeline);
}

GArray *timeline_finish(struct timeline *timeline, topic_set wanted, struct code_groups *groups)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct slice));
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        const GPtrArray *lanes = timeline->lanes[topic->id];
        for (guint i = 0; i < lanes->len; i++)
            if (g_ptr_array_index(lanes, i))
                close_frames(timeline, g_ptr_array_index(lanes, i), 0);
        struct slice_list *list = &timeline->lists[topic->id];
        if (timeline->is_bounded)
            keep_longest(list, &topic->trace);
        if (wanted & TOPIC_BIT(topic->id))
            g_array_append_vals(all, list->slices->data, list->slices->len);
    }
    arrange_slices(all, timeline->filter, timeline->catalog, groups);
    return all;
}
