#include "decoder/analyses/idle.h"

#include "decoder/analyses/wait_kinds.h"

gboolean is_idle_wait(const struct cell *cell)
{
    const struct stack *stack = cell->stack;
    if (cell->route || stack->cut || cell->thread->tid == cell->thread->recording->pid)
        return FALSE;
    while (stack->method && stack->method->role != ROLE_PROGRAM)
        stack = stack->parent;
    return !stack->method && !is_pool_work(cell->stack);
}

/* A sample does not tell whether its thread was blocked, but one that is has entered the kernel
 * from the C library. */
static gboolean is_blocked(const struct stack *stack)
{
    const char *library = stack->method ? stack->method->assembly : "";
    return g_str_has_prefix(library, "libc.so") || g_str_has_prefix(library, "libc-") ||
           g_str_has_prefix(library, "libpthread");
}

/* A host that embeds the runtime has native threads of its own, which may be waiting for anything.
 */
static gboolean is_runtime_waiting(const struct stack *stack)
{
    gboolean is_of_runtime = FALSE;
    for (; stack->method; stack = stack->parent) {
        const struct symbol *method = stack->method;
        if (method->role == ROLE_ACTIVITY)
            return FALSE;
        is_of_runtime |= method->kind == SYMBOL_MANAGED ||
                         g_str_has_prefix(method->assembly, "libcoreclr") ||
                         g_str_has_prefix(method->assembly, "libclr") ||
                         g_str_has_prefix(method->assembly, "libSystem.Native") ||
                         g_str_has_prefix(method->assembly, "libmono") ||
                         g_str_has_prefix(method->assembly, "mono");
    }
    return is_of_runtime;
}

static gboolean keep_busy_wait(const struct cell *cell, gpointer data G_GNUC_UNUSED)
{
    return !is_idle_wait(cell);
}

static gboolean keep_busy_sample(const struct cell *cell, gpointer idle)
{
    if (!is_blocked(cell->stack) || !is_idle_wait(cell) || !is_runtime_waiting(cell->stack))
        return TRUE;
    tally_add(idle, *cell, 0);
    return FALSE;
}

guint64 drop_idle_waits(struct tally *waits)
{
    guint64 before_ns = tally_total(waits).of[MEASURE_NS];
    tally_retain(waits, keep_busy_wait, NULL);
    return before_ns - tally_total(waits).of[MEASURE_NS];
}

guint64 move_idle_samples(struct tally *wall_samples, struct tally *idle)
{
    tally_retain(wall_samples, keep_busy_sample, idle);
    return tally_total(idle).of[MEASURE_NS];
}
