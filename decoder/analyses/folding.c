#include "decoder/analyses/folding.h"

#include "decoder/analyses/wait_kinds.h"

/* Were such a function, as start_thread is, to stay, it would be charged for all of the runtime's
 * own threads. */
static gboolean is_thread_start(const struct stack *stack)
{
    return stack->method->kind == SYMBOL_NATIVE && stack->method->role == ROLE_PLUMBING;
}

gboolean is_folded_frame(const struct stack *stack)
{
    if (stack->method->role == ROLE_GLUE || is_thread_start(stack))
        return TRUE;
    for (; stack->method && stack->method->kind == SYMBOL_NATIVE; stack = stack->parent)
        if (stack->method->role == ROLE_RECORDER)
            return TRUE;
    return FALSE;
}

gboolean is_locking_frame(const struct symbol *method)
{
    return strstr(method->name, "System.Threading.Monitor:") ||
           strstr(method->name, "System.Threading.Lock:");
}

const struct stack *stand_in_for_folded(struct catalog *catalog)
{
    return catalog_stack(catalog, catalog->root, catalog_symbol(catalog, UNNAMED_CODE, ""));
}

static const struct stack *keep(struct catalog *catalog, const struct stack *parent,
                                const struct stack *stack)
{
    return parent == stack->parent
               ? stack
               : catalog_stack_at(catalog, parent, (struct frame){stack->method, stack->location});
}

static const struct stack *skip_glue(struct catalog *catalog, const struct stack *parent,
                                     const struct stack *stack)
{
    return is_folded_frame(stack) ? parent : keep(catalog, parent, stack);
}

static const struct stack *skip_native(struct catalog *catalog, const struct stack *parent,
                                       const struct stack *stack)
{
    return stack->method->kind == SYMBOL_NATIVE ? parent : keep(catalog, parent, stack);
}

static const struct stack *skip_locking(struct catalog *catalog, const struct stack *parent,
                                        const struct stack *stack)
{
    return is_locking_frame(stack->method) ? parent : keep(catalog, parent, stack);
}

static const struct stack *skip_waiting(struct catalog *catalog, const struct stack *parent,
                                        const struct stack *stack)
{
    return is_waiting_frame(stack->method) ? parent : keep(catalog, parent, stack);
}

static const struct stack *skip_inside_of_wait(struct catalog *catalog, const struct stack *parent,
                                               const struct stack *stack)
{
    return is_inside_of_wait(stack) ? parent : keep(catalog, parent, stack);
}

static void fold(const GPtrArray *tallies, struct catalog *catalog, stack_mapper *skip)
{
    gboolean has_cells = FALSE;
    for (guint i = 0; i < tallies->len; i++)
        has_cells |= !tally_is_empty(g_ptr_array_index(tallies, i));
    if (!has_cells)
        return;
    guint count = catalog->stacks->len;
    g_autofree const struct stack **folded = catalog_map_stacks(catalog, skip);
    const struct stack *nothing_left = stand_in_for_folded(catalog);
    for (guint i = 1; i < count; i++)
        if (!folded[i]->method)
            folded[i] = nothing_left;
    for (guint i = 0; i < tallies->len; i++)
        tally_replace_stacks(g_ptr_array_index(tallies, i), folded);
}

void fold_glue(const GPtrArray *tallies, struct catalog *catalog)
{
    fold(tallies, catalog, skip_glue);
}

void fold_native_frames(const GPtrArray *tallies, struct catalog *catalog)
{
    fold(tallies, catalog, skip_native);
}

void fold_locking_frames(const GPtrArray *tallies, struct catalog *catalog)
{
    fold(tallies, catalog, skip_locking);
}

void fold_waiting_frames(const GPtrArray *tallies, struct catalog *catalog)
{
    fold(tallies, catalog, skip_waiting);
}

void fold_insides_of_waits(const GPtrArray *tallies, struct catalog *catalog)
{
    fold(tallies, catalog, skip_inside_of_wait);
}
