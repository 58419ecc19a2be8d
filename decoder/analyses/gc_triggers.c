#include "decoder/analyses/gc_triggers.h"

#include <string.h>

/* Wrappers and trampolines have names in round brackets, and stand-ins in square ones. */
static gboolean is_inside_runtime(const struct symbol *method)
{
    return method->kind == SYMBOL_NATIVE || method->name[0] == '(' || method->name[0] == '[';
}

/* GC.Collect() may be inlined, but the wrapper of the internal call that it makes never is. */
static gboolean asks_for_collection(const struct symbol *method)
{
    return strstr(method->name, "System.GC:InternalCollect") ||
           g_str_has_prefix(method->name, "System.GC:Collect");
}

static void take_trigger(const struct event *event, gpointer triggers)
{
    const __typeof__(event->as.gc_trigger) *given = &event->as.gc_trigger;
    const struct stack *stack = given->stack;
    gboolean is_induced = FALSE;
    for (; stack->method; stack = stack->parent) {
        is_induced |= asks_for_collection(stack->method);
        if (!is_inside_runtime(stack->method))
            break;
    }
    struct gc_trigger trigger = {given->trigger, given->thread, stack,
                                 is_induced          ? GC_REASON_INDUCED
                                 : stack->method     ? GC_REASON_ALLOCATION
                                 : given->stack->cut ? GC_REASON_UNKNOWN
                                                     : GC_REASON_OTHER,
                                 FALSE};
    g_hash_table_add(triggers, g_memdup2(&trigger, sizeof trigger));
}

/* A trigger starts with its number, and so is its own key. */
GHashTable *gc_triggers_new(struct dispatcher *events)
{
    GHashTable *triggers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    subscribe(events, EVENT_gc_trigger, take_trigger, triggers);
    return triggers;
}

struct gc_trigger *gc_triggers_find(GHashTable *triggers, guint64 number)
{
    return number ? g_hash_table_lookup(triggers, &number) : NULL;
}
