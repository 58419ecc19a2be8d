#include "decoder/analyses/timeline.h"

#include "decoder/analyses/stack_filter.h"
#include "decoder/model/order.h"

/* Together these make a trace of under 100 MB, which viewers open. */
static const guint slice_limits[CATEGORY_COUNT] = {
    [CATEGORY_CALL] = 150000,     [CATEGORY_SPAN] = 50000, [CATEGORY_LOCK] = 30000,
    [CATEGORY_FINALIZER] = 10000, [CATEGORY_JIT] = 50000,  [CATEGORY_EXCEPTION] = 30000,
    [CATEGORY_GC] = 30000,        [CATEGORY_CPU] = 150000, [CATEGORY_WALL] = 150000};

struct open_slice {
    const struct stack *stack;
    const struct symbol *class; /* if not null, it names the slice */
    guint64 start_ns;
    guint64 opened;
};

struct lane {
    GArray *open;     /* outermost first; null until needed */
    guint64 until_ns; /* its latest event, or the end of its last sample */
    guint restated;   /* while calls are being restated, how many have been, plus one */
};

struct thread_lanes {
    const struct thread *thread;
    struct lane of[CATEGORY_COUNT];
};

static void free_lanes(gpointer data)
{
    struct thread_lanes *lanes = data;
    for (int category = 0; lanes && category < CATEGORY_COUNT; category++)
        g_clear_pointer(&lanes->of[category].open, g_array_unref);
    g_free(lanes);
}

struct timeline *timeline_new(struct profile *profile, guint64 granularity_ns)
{
    struct timeline *timeline = g_new0(struct timeline, 1);
    timeline->catalog = profile->catalog;
    timeline->filter = profile->filter;
    timeline->is_bounded = granularity_ns == FIELD_ABSENT;
    timeline->threads = g_ptr_array_new_with_free_func(free_lanes);
    timeline->stack_filter = stack_filter_new(profile->filter);
    for (int category = 0; category < CATEGORY_COUNT; category++)
        timeline->lists[category] = (struct slice_list){
            g_array_new(FALSE, FALSE, sizeof(struct slice)),
            timeline->is_bounded || category == CATEGORY_EXCEPTION ? 0 : granularity_ns, 0};
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    for (int category = 0; category < CATEGORY_COUNT; category++)
        g_array_unref(timeline->lists[category].slices);
    g_ptr_array_unref(timeline->threads);
    stack_filter_free(timeline->stack_filter);
    g_free(timeline);
}

static guint64 length_of(const struct slice *slice)
{
    return slice->end_ns - slice->start_ns;
}

static int longer_first(gconstpointer a, gconstpointer b)
{
    return DESCENDING(length_of(a), length_of(b));
}

/* Those of the same length go together, so that one limit describes what is left. Exceptions, which
 * are all alike in that, keep their first. */
static void thin(struct slice_list *list, enum category category)
{
    guint kept = slice_limits[category];
    if (list->slices->len <= kept)
        return;
    g_array_sort(list->slices, longer_first);
    list->shortest_ns = length_of(&g_array_index(list->slices, struct slice, kept)) + 1;
    while (category != CATEGORY_EXCEPTION && kept > 0 &&
           length_of(&g_array_index(list->slices, struct slice, kept - 1)) < list->shortest_ns)
        kept--;
    list->dropped += list->slices->len - kept;
    g_array_set_size(list->slices, kept);
}

static void add_slice(struct timeline *timeline, enum category category,
                      const struct thread *thread, struct open_slice open, guint64 end_ns)
{
    g_assert(open.class || open.stack);
    const struct filter *filter = timeline->filter;
    struct slice_list *list = &timeline->lists[category];
    guint64 start_ns = MAX(open.start_ns, filter->from_ns);
    struct slice slice = {thread,      open.class ? open.class : open.stack->method,
                          start_ns,    CLAMP(end_ns, start_ns, filter->to_ns),
                          open.opened, ++timeline->step,
                          category};
    gboolean in_range = filter_wants_time(filter, open.start_ns) ||
                        filter_overlap(filter, open.start_ns, end_ns) > 0;
    if (!in_range || (category != CATEGORY_GC &&
                      !stack_filter_wants(timeline->stack_filter, open.stack, open.class)))
        return;
    if (length_of(&slice) < list->shortest_ns) {
        list->dropped++;
        return;
    }
    g_array_append_val(list->slices, slice);
    if (timeline->is_bounded && list->slices->len == 2 * slice_limits[category])
        thin(list, category);
}

static struct lane *lane_of(struct timeline *timeline, const struct thread *thread,
                            enum category category)
{
    if (thread->index >= timeline->threads->len)
        g_ptr_array_set_size(timeline->threads, (gint)thread->index + 1);
    struct thread_lanes **lanes =
        (struct thread_lanes **)&g_ptr_array_index(timeline->threads, thread->index);
    if (!*lanes) {
        *lanes = g_new0(struct thread_lanes, 1);
        (*lanes)->thread = thread;
    }
    struct lane *lane = &(*lanes)->of[category];
    lane->open = lane->open ? lane->open : g_array_new(FALSE, FALSE, sizeof(struct open_slice));
    return lane;
}

static const struct stack *innermost(const struct timeline *timeline, const struct lane *lane)
{
    return lane->open->len ? g_array_index(lane->open, struct open_slice, lane->open->len - 1).stack
                           : timeline->catalog->root;
}

static void close_down_to(struct timeline *timeline, const struct thread *thread,
                          enum category category, guint depth, guint64 time_ns)
{
    GArray *open = lane_of(timeline, thread, category)->open;
    for (; open->len > depth; g_array_set_size(open, open->len - 1))
        add_slice(timeline, category, thread, g_array_index(open, struct open_slice, open->len - 1),
                  time_ns);
}

static void open_named(struct timeline *timeline, const struct event *event, enum category category,
                       const struct symbol *name)
{
    struct lane *lane = lane_of(timeline, event->thread, category);
    struct open_slice open = {catalog_stack(timeline->catalog, innermost(timeline, lane), name),
                              NULL, event->time_ns, ++timeline->step};
    g_array_append_val(lane->open, open);
    lane->until_ns = event->time_ns;
}

static void open_alone(struct timeline *timeline, const struct thread *thread,
                       enum category category, struct open_slice open)
{
    struct lane *lane = lane_of(timeline, thread, category);
    open.opened = ++timeline->step;
    g_array_append_val(g_array_set_size(lane->open, 0), open);
    lane->until_ns = open.start_ns;
}

static void close_innermost(struct timeline *timeline, const struct event *event,
                            enum category category)
{
    struct lane *lane = lane_of(timeline, event->thread, category);
    close_down_to(timeline, event->thread, category, MAX(lane->open->len, 1) - 1, event->time_ns);
    lane->until_ns = event->time_ns;
}

/* Makes STACK the open one, keeping the frames that it shares with the one before. */
static void switch_to(struct timeline *timeline, const struct thread *thread,
                      enum category category, const struct stack *stack, guint64 time_ns)
{
    GArray *open = lane_of(timeline, thread, category)->open;
    const struct stack *shared = stack;
    while (shared->depth > 0 &&
           (shared->depth > open->len ||
            g_array_index(open, struct open_slice, shared->depth - 1).stack != shared))
        shared = shared->parent;
    close_down_to(timeline, thread, category, shared->depth, time_ns);
    g_array_set_size(open, stack->depth);
    for (const struct stack *frame = stack; frame != shared; frame = frame->parent)
        g_array_index(open, struct open_slice, frame->depth - 1) =
            (struct open_slice){frame, NULL, time_ns, timeline->step + frame->depth};
    timeline->step += stack->depth;
}

/* A sample lasts exactly its weight. It joins the one before unless the thread was clearly idle in
 * between. */
static void add_sample(struct timeline *timeline, const struct event *event, enum category category)
{
    const __typeof__(event->as.sample) *sample = &event->as.sample;
    struct lane *lane = lane_of(timeline, sample->thread, category);
    guint64 weight_ns = MIN(sample->cpu_ns, G_MAXINT64 - lane->until_ns);
    guint64 start_ns = event->time_ns - MIN(event->time_ns, weight_ns);
    if (start_ns > lane->until_ns + weight_ns) {
        close_down_to(timeline, sample->thread, category, 0, lane->until_ns);
        lane->until_ns = start_ns;
    }
    switch_to(timeline, sample->thread, category, sample->stack->plain, lane->until_ns);
    lane->until_ns += weight_ns;
}

static void add_ended(struct timeline *timeline, const struct event *event, enum category category,
                      struct open_slice open, guint64 duration_ns)
{
    open.start_ns = event->time_ns - MIN(event->time_ns, duration_ns);
    open.opened = ++timeline->step;
    add_slice(timeline, category, event->thread, open, open.start_ns + duration_ns);
}

static void add_pause(struct timeline *timeline, const struct event *event)
{
    gboolean is_collection = event->code == EVENT_gc;
    g_autofree char *name =
        is_collection
            ? g_strdup_printf("GC generation %u%s", (guint)MIN(event->as.gc.generation, 99),
                              event->as.gc.shot ? " with heap shot" : "")
            : g_strdup("GC pause");
    add_ended(timeline, event, CATEGORY_GC,
              (struct open_slice){.class = catalog_symbol(timeline->catalog, name, "")},
              is_collection ? event->as.gc.pause : event->as.pause.pause);
}

static void end_calls(struct timeline *timeline, const struct thread *thread, guint64 time_ns)
{
    guint64 since_ns = lane_of(timeline, thread, CATEGORY_CALL)->until_ns;
    close_down_to(timeline, thread, CATEGORY_CALL, 0,
                  recording_next_stop(thread->recording, "calls", since_ns, time_ns));
}

/* A new epoch restates the open calls. They go on as the same slices, unless calls were stopped
 * meanwhile. */
static void take_call_event(struct timeline *timeline, const struct event *event)
{
    struct lane *lane = lane_of(timeline, event->thread, CATEGORY_CALL);
    if (event->code == EVENT_calls_reset) {
        if (recording_next_stop(event->recording, "calls", lane->until_ns, event->time_ns) <
            event->time_ns)
            end_calls(timeline, event->thread, event->time_ns);
        lane->restated = 1;
        lane->until_ns = event->time_ns;
        return;
    }
    if (event->code == EVENT_call_open && lane->restated && lane->restated <= lane->open->len &&
        g_array_index(lane->open, struct open_slice, lane->restated - 1).stack->method ==
            event->as.call_open.method->method) {
        lane->restated++;
        return;
    }
    if (lane->restated)
        close_down_to(timeline, event->thread, CATEGORY_CALL, lane->restated - 1, lane->until_ns);
    lane->restated = 0;
    if (event->code == EVENT_leave)
        close_innermost(timeline, event, CATEGORY_CALL);
    else
        open_named(timeline, event, CATEGORY_CALL, event->as.enter.method->method);
}

/* Before a gap, nothing is known to have lasted beyond its last event. */
static void end_thread(struct timeline *timeline, const struct thread *thread, guint64 time_ns,
                       gboolean at_gap)
{
    if (!at_gap)
        end_calls(timeline, thread, time_ns);
    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        close_down_to(timeline, thread, category, 0,
                      at_gap || category >= CATEGORY_CPU
                          ? lane_of(timeline, thread, category)->until_ns
                          : time_ns);
}

static void take_event(const struct event *event, gpointer data)
{
    struct timeline *timeline = data;
    struct catalog *catalog = timeline->catalog;
    const __typeof__(event->as) *as = &event->as;
    switch (event->code) {
    case EVENT_enter:
    case EVENT_call_open:
    case EVENT_leave:
    case EVENT_calls_reset:
        take_call_event(timeline, event);
        break;
    case EVENT_still_calling:
        switch_to(timeline, as->still_calling.thread, CATEGORY_CALL, as->still_calling.stack->plain,
                  event->time_ns);
        break;
    case EVENT_span_begin:
        open_named(timeline, event, CATEGORY_SPAN,
                   catalog_symbol(catalog, as->span_begin.name, ""));
        break;
    case EVENT_span_end:
        close_innermost(timeline, event, CATEGORY_SPAN);
        break;
    case EVENT_lock_wait:
        open_alone(
            timeline, event->thread, CATEGORY_LOCK,
            (struct open_slice){as->lock_wait.stack, as->lock_wait.class, event->time_ns, 0});
        break;
    case EVENT_still_waiting:
        open_alone(timeline, as->still_waiting.thread, CATEGORY_LOCK,
                   (struct open_slice){as->still_waiting.stack, as->still_waiting.class,
                                       event->time_ns, 0});
        break;
    case EVENT_lock_end:
        close_innermost(timeline, event, CATEGORY_LOCK);
        break;
    case EVENT_finalizer_begin:
        open_alone(
            timeline, event->thread, CATEGORY_FINALIZER,
            (struct open_slice){catalog->root, as->finalizer_begin.class, event->time_ns, 0});
        break;
    case EVENT_finalizer_end:
        close_innermost(timeline, event, CATEGORY_FINALIZER);
        break;
    case EVENT_jit:
        add_ended(timeline, event, CATEGORY_JIT,
                  (struct open_slice){
                      .stack = catalog_stack(catalog, catalog->root, as->jit.method->method)},
                  as->jit.duration);
        break;
    case EVENT_throw:
        add_ended(timeline, event, CATEGORY_EXCEPTION,
                  (struct open_slice){.stack = as->throw.stack, .class = as->throw.class}, 0);
        break;
    case EVENT_gc:
    case EVENT_pause:
        add_pause(timeline, event);
        break;
    case EVENT_sample:
    case EVENT_wall_sample:
        add_sample(timeline, event, event->code == EVENT_sample ? CATEGORY_CPU : CATEGORY_WALL);
        break;
    case EVENT_thread_end:
    case EVENT_GAP:
        end_thread(timeline, event->thread, event->time_ns, event->code == EVENT_GAP);
        break;
    default:
        break;
    }
}

struct event_sink timeline_sink(struct timeline *timeline)
{
    return (struct event_sink){take_event, timeline};
}

static int in_order_of_opening(gconstpointer a, gconstpointer b)
{
    const struct slice *first = a;
    const struct slice *second = b;
    if (first->thread != second->thread)
        return ASCENDING(first->thread->index, second->thread->index);
    if (first->start_ns != second->start_ns)
        return ASCENDING(first->start_ns, second->start_ns);
    return ASCENDING(first->opened, second->opened);
}

GArray *timeline_finish(struct timeline *timeline, guint wanted)
{
    for (guint i = 0; i < timeline->threads->len; i++) {
        const struct thread_lanes *lanes = g_ptr_array_index(timeline->threads, i);
        if (lanes)
            end_thread(timeline, lanes->thread, lanes->thread->recording->duration_ns, FALSE);
    }
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct slice));
    for (enum category category = 0; category < CATEGORY_COUNT; category++) {
        struct slice_list *list = &timeline->lists[category];
        if (timeline->is_bounded)
            thin(list, category);
        if (wanted & 1U << category)
            g_array_append_vals(all, list->slices->data, list->slices->len);
    }
    g_array_sort(all, in_order_of_opening);

    guint kept = 0;
    const struct thread *asked = NULL;
    gboolean is_wanted = FALSE;
    for (guint i = 0; i < all->len; i++) {
        struct slice slice = g_array_index(all, struct slice, i);
        if (slice.thread != asked)
            is_wanted = filter_wants_thread(timeline->filter, asked = slice.thread);
        if (slice.category == CATEGORY_GC ||
            (is_wanted && !(timeline->filter->managed_only && slice.name->kind == SYMBOL_NATIVE)))
            g_array_index(all, struct slice, kept++) = slice;
    }
    return g_array_set_size(all, kept);
}
