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

/* Mono collects as it shuts down, and as it unloads a domain. */
static gboolean is_runtime_cleanup(const struct symbol *method)
{
    return strstr(method->name, "System.Environment:Exit") ||
           g_str_equal(method->name, "mono_domain_finalize");
}

static enum gc_reason reason_in(const struct stack *stack)
{
    gboolean is_cut = stack->cut;
    for (; stack->method; stack = stack->parent) {
        if (asks_for_collection(stack->method))
            return GC_REASON_INDUCED;
        if (is_runtime_cleanup(stack->method))
            return GC_REASON_OTHER;
        if (!is_inside_runtime(stack->method))
            return GC_REASON_ALLOCATION;
    }
    return is_cut ? GC_REASON_UNKNOWN : GC_REASON_OTHER;
}

static void take_trigger(const struct event *event, gpointer triggers)
{
    const __typeof__(event->as.gc_trigger) *given = &event->as.gc_trigger;
    struct gc_trigger trigger = {given->trigger, given->thread, given->stack,
                                 reason_in(given->stack), FALSE};
    while (trigger.stack->method && is_inside_runtime(trigger.stack->method))
        trigger.stack = trigger.stack->parent;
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
