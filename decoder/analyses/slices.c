#include "decoder/analyses/slices.h"

#include "decoder/analyses/folding.h"
#include "decoder/model/order.h"

static int in_order_of_opening(gconstpointer a, gconstpointer b)
{
    const struct slice *first = a;
    const struct slice *second = b;
    if (first->thread != second->thread)
        return ASCENDING(first->thread->index, second->thread->index);
    if (first->start_ns != second->start_ns)
        return ASCENDING(first->start_ns, second->start_ns);
    if (first->start_event != second->start_event)
        return ASCENDING(first->start_event, second->start_event);
    return ASCENDING(first->depth, second->depth);
}

static gboolean is_hidden(const struct slice *slice, const struct filter *filter)
{
    if (filter->managed_only && slice->name->kind == SYMBOL_NATIVE)
        return TRUE;
    return !filter->keeps_glue && topics[slice->topic].trace.shape == SLICES_FROM_SAMPLES &&
           is_folded_frame(slice->stack);
}

/* Adds the part of REST before SHOWN to GAPS, and leaves in REST the part after it. */
static void cut_out(struct slice *rest, const struct slice *shown, GArray *gaps)
{
    if (shown->thread != rest->thread || shown->start_ns >= rest->end_ns ||
        shown->end_ns <= rest->start_ns)
        return;
    struct slice before = *rest;
    before.end_ns = shown->start_ns;
    before.end_event = shown->start_event;
    if (before.start_ns < before.end_ns)
        g_array_append_val(gaps, before);
    rest->start_ns = shown->end_ns;
    rest->start_event = shown->end_event;
}

/* A sample whose frames are all hidden has no caller to give its time to. As in the tables, that
 * time goes to STAND_IN. Adds such slices of TOPIC to GAPS. */
static void find_gaps(const GArray *slices, enum topic_id topic, const struct filter *filter,
                      const struct stack *stand_in, GArray *gaps)
{
    struct slice rest = {0}; /* of the last outermost frame that is hidden */
    for (guint i = 0; i < slices->len; i++) {
        const struct slice *slice = &g_array_index(slices, struct slice, i);
        if (slice->topic != topic)
            continue;
        if (!is_hidden(slice, filter)) {
            cut_out(&rest, slice, gaps);
        } else if (slice->depth == 1) {
            if (rest.start_ns < rest.end_ns)
                g_array_append_val(gaps, rest);
            rest = *slice;
            rest.stack = stand_in;
            rest.name = stand_in->method;
        }
    }
    if (rest.start_ns < rest.end_ns)
        g_array_append_val(gaps, rest);
}

/* With --assembly, a gap may also be that of another assembly's slice, so none is filled. */
static void fill_gaps(GArray *slices, const struct filter *filter, struct catalog *catalog)
{
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(struct slice));
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        if (topic->trace.shape == SLICES_FROM_SAMPLES && !filter->assembly)
            find_gaps(slices, topic->id, filter, stand_in_for_folded(catalog), gaps);
    if (gaps->len == 0)
        return;
    g_array_append_vals(slices, gaps->data, gaps->len);
    g_array_sort(slices, in_order_of_opening);
}

/* SLICES are sorted by thread. Collections stop every thread, so they always stay. */
static void drop_unwanted(GArray *slices, const struct filter *filter)
{
    guint kept = 0;
    const struct thread *thread = NULL;
    gboolean thread_is_wanted = FALSE;
    for (guint i = 0; i < slices->len; i++) {
        struct slice slice = g_array_index(slices, struct slice, i);
        if (slice.thread != thread) {
            thread = slice.thread;
            thread_is_wanted = filter_wants_thread(filter, thread);
        }
        if (slice.topic == TOPIC_GC || (thread_is_wanted && !is_hidden(&slice, filter)))
            g_array_index(slices, struct slice, kept++) = slice;
    }
    g_array_set_size(slices, kept);
}

static void group_names(GArray *slices, struct code_groups *groups)
{
    for (guint i = 0; i < slices->len; i++) {
        struct slice *slice = &g_array_index(slices, struct slice, i);
        if (topic_can_be_grouped(&topics[slice->topic]))
            slice->name = (slice->stack ? group_of_method : group_of_class)(groups, slice->name);
    }
}

/* PATH has the latest slice at each level, of which the first OPEN_COUNT enclose the last one that
 * was seen. Returns whether one of them has taken NEXT in; if not, NEXT joins them. */
static gboolean absorb(GPtrArray *path, guint *open_count, struct slice *next)
{
    struct slice **levels = (struct slice **)path->pdata;
    guint level = *open_count;
    while (level > 0 &&
           (levels[level - 1]->thread != next->thread || levels[level - 1]->depth >= next->depth ||
            levels[level - 1]->end_ns < next->end_ns))
        level--;
    *open_count = level;
    if (level > 0 && next->name->is_group && levels[level - 1]->name == next->name)
        return TRUE;
    ++*open_count;
    struct slice *before = level < path->len ? levels[level] : NULL;
    if (before && before->thread == next->thread && before->name == next->name &&
        before->end_ns == next->start_ns) {
        before->end_ns = next->end_ns;
        before->end_event = next->end_event;
        before->depth = next->depth;
        return TRUE;
    }
    g_ptr_array_set_size(path, (gint)level);
    g_ptr_array_add(path, next);
    return FALSE;
}

/* Without the hidden frames, or under their groups' names, slices of TOPIC may have the name of
 * the one that they touch. Those become one, and so do a group and its calls to itself. */
static void join_slices(GArray *slices, enum topic_id topic)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    guint open_count = 0;
    guint kept = 0;
    for (guint i = 0; i < slices->len; i++) {
        struct slice *slice = &g_array_index(slices, struct slice, kept);
        *slice = g_array_index(slices, struct slice, i);
        kept += slice->topic != topic || !absorb(path, &open_count, slice);
    }
    g_array_set_size(slices, kept);
}

void arrange_slices(GArray *slices, const struct filter *filter, struct catalog *catalog,
                    struct code_groups *groups)
{
    g_array_sort(slices, in_order_of_opening);
    fill_gaps(slices, filter, catalog);
    drop_unwanted(slices, filter);
    if (groups)
        group_names(slices, groups);
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        if (topic->trace.shape == SLICES_FROM_SAMPLES ||
            (topic->trace.shape == SLICES_NESTED && groups && topic_can_be_grouped(topic)))
            join_slices(slices, topic->id);
}
