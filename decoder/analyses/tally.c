#include "decoder/analyses/tally.h"

#include <string.h>

static guint hash_cell(gconstpointer key)
{
    const struct cell *cell = key;
    return hash_pointers(cell->thread, cell->stack, cell->class);
}

static gboolean cells_equal(gconstpointer a, gconstpointer b)
{
    const struct cell *first = a;
    const struct cell *second = b;
    return first->thread == second->thread && first->stack == second->stack &&
           first->class == second->class;
}

struct tally *tally_new(void)
{
    struct tally *tally = g_new0(struct tally, 1);
    tally->cells = g_ptr_array_new();
    tally->set = g_hash_table_new_full(hash_cell, cells_equal, g_free, NULL);
    return tally;
}

void tally_free(struct tally *tally)
{
    g_hash_table_unref(tally->set);
    g_ptr_array_unref(tally->cells);
    g_free(tally);
}

struct cell *tally_find_or_add(struct tally *tally, struct cell key)
{
    struct cell *cell = g_hash_table_lookup(tally->set, &key);
    if (!cell) {
        cell = g_memdup2(&key, sizeof key);
        g_hash_table_add(tally->set, cell);
        g_ptr_array_add(tally->cells, cell);
    }
    return cell;
}

void tally_retain(struct tally *tally, gboolean (*keep)(const struct cell *cell, gpointer data),
                  gpointer data)
{
    static const struct amounts zero;
    guint kept = 0;
    for (guint i = 0; i < tally->cells->len; i++) {
        struct cell *cell = g_ptr_array_index(tally->cells, i);
        if (memcmp(&cell->amounts, &zero, sizeof zero) != 0 && keep(cell, data))
            g_ptr_array_index(tally->cells, kept++) = cell;
        else
            g_hash_table_remove(tally->set, cell);
    }
    g_ptr_array_set_size(tally->cells, (gint)kept);
    memset(tally->recent, 0, sizeof tally->recent);
}

void tally_drop_native_frames(struct tally **tally, struct catalog *catalog)
{
    guint count = (*tally)->cells->len > 0 ? catalog->stacks->len : 1;
    g_autofree const struct stack **without = g_new(const struct stack *, count);
    without[0] = catalog->root;
    for (guint i = 1; i < count; i++) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        const struct stack *parent = without[stack->parent->index];
        without[i] =
            stack->method->kind == SYMBOL_NATIVE
                ? parent
                : catalog_stack_at(catalog, parent, (struct frame){stack->method, stack->location});
    }

    const struct stack *native =
        catalog_stack(catalog, catalog->root, catalog_symbol(catalog, "[native code]", ""));
    struct tally *result = tally_new();
    for (guint i = 0; i < (*tally)->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index((*tally)->cells, i);
        const struct stack *stack = without[cell->stack->index];
        amounts_add(tally_at(result, cell->thread, stack->method ? stack : native, cell->class),
                    &cell->amounts);
    }
    tally_free(*tally);
    *tally = result;
}

struct amounts tally_total(const struct tally *tally)
{
    struct amounts total = {0};
    for (guint i = 0; i < tally->cells->len; i++)
        amounts_add(&total, &((const struct cell *)g_ptr_array_index(tally->cells, i))->amounts);
    return total;
}
