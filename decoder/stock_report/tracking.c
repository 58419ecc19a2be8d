#include "decoder/stock_report/tracking.h"

#include "decoder/stock_report/lines.h"

#include <string.h>

struct tracking tracking_new(void)
{
    return (struct tracking){.addresses = g_hash_table_new(NULL, NULL),
                             .shot_classes = g_ptr_array_new(),
                             .holder_class = ""};
}

void tracking_clear(struct tracking *tracking)
{
    g_hash_table_unref(tracking->addresses);
    g_ptr_array_unref(tracking->shot_classes);
}

gboolean tracking_is_wanted(const struct tracking *tracking)
{
    return g_hash_table_size(tracking->addresses) > 0 || tracking->least_size ||
           tracking->name_part;
}

static gboolean is_tracked(const struct tracking *tracking, guint64 address)
{
    return address && g_hash_table_contains(tracking->addresses, GSIZE_TO_POINTER(address));
}

/* An address that --find chose is dropped once another object has it. */
static void take_allocation(struct tracking *tracking, const struct stock_view *view,
                            const struct event *event, const struct site *site, guint64 size,
                            guint64 address)
{
    gboolean finds = tracking->least_size || tracking->name_part;
    gboolean is_found = finds && size >= tracking->least_size &&
                        (!tracking->name_part || strstr(site->class->name, tracking->name_part));
    if (is_found)
        g_hash_table_add(tracking->addresses, GSIZE_TO_POINTER(address));
    else if (finds && g_hash_table_lookup(tracking->addresses, GSIZE_TO_POINTER(address)))
        g_hash_table_remove(tracking->addresses, GSIZE_TO_POINTER(address));
    if ((!is_found && !is_tracked(tracking, address)) ||
        !filter_wants_time(view->profile->filter, event->time_ns))
        return;
    LINE(view, 0, "Object %s created (%s, %" PRIu64 " bytes) at %.3f secs.",
         as_pointer(address).text, site->class->name, size, as_seconds(event->time_ns));
    if (view->traces)
        print_frames(view->out, 1, site->stack, view->frames);
}

static void take_shot_event(struct tracking *tracking, const struct stock_view *view,
                            const struct event *event)
{
    const __typeof__(event->as) *as = &event->as;
    GPtrArray *classes = tracking->shot_classes;
    if (event->code == EVENT_gc_begin) {
        g_ptr_array_set_size(classes, 0);
    } else if (event->code == EVENT_shot_class) {
        g_ptr_array_add(classes,
                        (gpointer)catalog_text(view->profile->catalog, as->shot_class.name));
    } else if (event->code == EVENT_object) {
        tracking->holder = as->object.address;
        tracking->holder_class =
            as->object.class < classes->len ? g_ptr_array_index(classes, as->object.class) : "";
    } else if (event->code == EVENT_reference && is_tracked(tracking, as->reference.target)) {
        LINE(view, 0, "Object %s referenced from %s (%s).", as_pointer(as->reference.target).text,
             as_pointer(tracking->holder).text, tracking->holder_class);
    }
}

void tracking_take(struct tracking *tracking, const struct stock_view *view,
                   const struct event *event)
{
    const __typeof__(event->as) *as = &event->as;
    if (event->code == EVENT_alloc_at)
        take_allocation(tracking, view, event, as->alloc_at.site, as->alloc_at.size,
                        as->alloc_at.object);
    else if (event->code == EVENT_alloc)
        take_allocation(tracking, view, event, as->alloc.site, as->alloc.site->size, 0);
    else if (event->code == EVENT_alloc_sized)
        take_allocation(tracking, view, event, as->alloc_sized.site, as->alloc_sized.size, 0);
    else if (event->code == EVENT_move && is_tracked(tracking, as->move.from))
        LINE(view, 0, "Object %s moved to %s", as_pointer(as->move.from).text,
             as_pointer(as->move.to).text);
    else if (event->code == EVENT_move && is_tracked(tracking, as->move.to))
        LINE(view, 0, "Object %s moved from %s", as_pointer(as->move.to).text,
             as_pointer(as->move.from).text);
    else if (event->code == EVENT_handle_new && is_tracked(tracking, as->handle_new.object))
        LINE(view, 0, "Object %s referenced from handle %" PRIu64 " at %.3f secs.",
             as_pointer(as->handle_new.object).text, as->handle_new.handle,
             as_seconds(event->time_ns));
    else
        take_shot_event(tracking, view, event);
}
