#include "decoder/analyses/activity.h"

static inline gboolean is_open(const struct activity *activity, const struct nesting *nesting)
{
    return nesting->open != activity->catalog->root && nesting->open != activity->catalog->cut;
}

static inline struct amounts *innermost(const struct activity *activity, struct nesting *nesting)
{
    if (!nesting->amounts)
        nesting->amounts = tally_at(nesting->tally, activity->thread, nesting->open, NULL);
    return nesting->amounts;
}

G_GNUC_NO_INLINE static void slice_span(const struct activity *activity, struct slices *slices,
                                        struct cell cell, guint64 from_ns, guint64 to_ns)
{
    slices_add_span(slices, cell, MAX(from_ns, activity->filter->from_ns),
                    MIN(to_ns, activity->filter->to_ns));
}

G_GNUC_NO_INLINE static void slice_start(const struct activity *activity, struct slices *slices,
                                         struct cell cell, guint64 time_ns)
{
    cell.amounts = (struct amounts){{1}};
    if (filter_wants_time(activity->filter, time_ns))
        slices_add(slices, cell, time_ns);
}

/* Time goes to the innermost alone; totals are derived from the stacks later. */
G_ALWAYS_INLINE static inline void move_to(const struct activity *activity, struct nesting *nesting,
                                           const struct stack *stack, guint64 time_ns)
{
    if (time_ns > nesting->since_ns && is_open(activity, nesting)) {
        innermost(activity, nesting)->of[MEASURE_NS] +=
            filter_overlap(activity->filter, nesting->since_ns, time_ns);
        if (G_UNLIKELY(nesting->tally->slices))
            slice_span(activity, nesting->tally->slices,
                       (struct cell){activity->thread, nesting->open, NULL, {{0}}},
                       nesting->since_ns, time_ns);
    }
    nesting->open = stack;
    nesting->amounts = NULL;
    nesting->since_ns = time_ns;
}

G_ALWAYS_INLINE static inline void reopen(const struct activity *activity, struct nesting *nesting,
                                          const struct symbol *name, guint64 time_ns)
{
    move_to(activity, nesting, catalog_stack(activity->catalog, nesting->open, name), time_ns);
}

G_ALWAYS_INLINE static inline void enter(const struct activity *activity, struct nesting *nesting,
                                         const struct symbol *name, guint64 time_ns)
{
    reopen(activity, nesting, name, time_ns);
    innermost(activity, nesting)->of[MEASURE_COUNT] +=
        (guint)filter_wants_time(activity->filter, time_ns);
    if (G_UNLIKELY(nesting->tally->slices))
        slice_start(activity, nesting->tally->slices,
                    (struct cell){activity->thread, nesting->open, NULL, {{0}}}, time_ns);
}

static inline void leave(const struct activity *activity, struct nesting *nesting, guint64 time_ns)
{
    if (is_open(activity, nesting))
        move_to(activity, nesting, nesting->open->parent, time_ns);
}

/* The calls that were open when `logprof control` stopped them get no time from then on. */
static void forget_calls(struct activity *activity, guint64 time_ns)
{
    struct nesting *calls = &activity->calls;
    move_to(activity, calls, activity->catalog->root,
            recording_next_stop(activity->thread->recording, "calls", calls->since_ns, time_ns));
}

static void end_interval(const struct activity *activity, struct interval *interval,
                         guint64 time_ns)
{
    if (interval->open)
        interval->open->amounts.of[MEASURE_NS] +=
            filter_overlap(activity->filter, interval->since_ns, time_ns);
    if (interval->open && interval->tally->slices)
        slice_span(activity, interval->tally->slices, *interval->open, interval->since_ns, time_ns);
    interval->open = NULL;
}

static void begin_interval(const struct activity *activity, struct interval *interval,
                           const struct stack *stack, const struct symbol *class, guint64 time_ns)
{
    interval->open =
        tally_find_or_add(interval->tally, (struct cell){activity->thread, stack, class, {{0}}});
    interval->open->amounts.of[MEASURE_COUNT] +=
        (guint)filter_wants_time(activity->filter, time_ns);
    if (interval->tally->slices)
        slice_start(activity, interval->tally->slices, *interval->open, time_ns);
    interval->since_ns = time_ns;
}

static void open_quick_way(struct activity *activity)
{
    struct nesting *calls = &activity->calls;
    if (is_open(activity, calls) && !calls->tally->slices && activity->filter->from_ns == 0 &&
        activity->filter->to_ns == G_MAXUINT64)
        ((struct stack *)calls->open)->recent_cell =
            (char *)innermost(activity, calls) - offsetof(struct cell, amounts);
}

void activity_enter_slowly(struct activity *activity, const struct symbol *method, guint64 time_ns)
{
    enter(activity, &activity->calls, method, time_ns);
    open_quick_way(activity);
}

void activity_leave_slowly(struct activity *activity, guint64 time_ns)
{
    leave(activity, &activity->calls, time_ns);
    open_quick_way(activity);
}

gboolean activity_take(struct activity *activity, const struct event *event)
{
    struct catalog *catalog = activity->catalog;
    switch (event->code) {
    case EVENT_calls_reset:
        forget_calls(activity, event->time_ns);
        return TRUE;
    case EVENT_call_open:
        reopen(activity, &activity->calls, event->as.call_open.method->method, event->time_ns);
        return TRUE;
    case EVENT_span_begin:
        enter(activity, &activity->spans, catalog_symbol(catalog, event->as.span_begin.name, ""),
              event->time_ns);
        return TRUE;
    case EVENT_span_end:
        leave(activity, &activity->spans, event->time_ns);
        return TRUE;
    case EVENT_lock_wait:
        begin_interval(activity, &activity->wait, event->as.lock_wait.stack,
                       event->as.lock_wait.class, event->time_ns);
        return TRUE;
    case EVENT_lock_end:
        end_interval(activity, &activity->wait, event->time_ns);
        return TRUE;
    case EVENT_finalizer_begin:
        begin_interval(activity, &activity->finalizer, catalog->root,
                       event->as.finalizer_begin.class, event->time_ns);
        return TRUE;
    case EVENT_finalizer_end:
        end_interval(activity, &activity->finalizer, event->time_ns);
        return TRUE;
    case EVENT_thread_end:
        activity_end(activity, event->time_ns);
        return TRUE;
    case EVENT_GAP: /* what was open meanwhile is not known, so it gets no time */
        activity->calls.open = activity->spans.open = catalog->cut;
        activity->calls.amounts = activity->spans.amounts = NULL;
        activity->wait.open = activity->finalizer.open = NULL;
        return TRUE;
    default:
        return FALSE;
    }
}

void activity_restate(struct activity *activity, const struct event *event)
{
    if (event->code == EVENT_still_calling) {
        move_to(activity, &activity->calls, event->as.still_calling.stack, event->time_ns);
        return;
    }
    struct cell wait = {
        activity->thread, event->as.still_waiting.stack, event->as.still_waiting.class, {{0}}};
    activity->wait.open = tally_find_or_add(activity->wait.tally, wait);
    activity->wait.since_ns = event->time_ns;
}

void activity_end(struct activity *activity, guint64 time_ns)
{
    forget_calls(activity, time_ns);
    move_to(activity, &activity->spans, activity->catalog->root, time_ns);
    end_interval(activity, &activity->wait, time_ns);
    end_interval(activity, &activity->finalizer, time_ns);
}
