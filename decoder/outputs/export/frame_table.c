#include "decoder/outputs/export/frame_table.h"

struct frame_table frame_table_new(const struct catalog *catalog)
{
    return (struct frame_table){catalog, g_ptr_array_new_with_free_func(g_free),
                                g_hash_table_new(hash_pointer_pair, pointer_pairs_equal),
                                g_array_new(FALSE, FALSE, sizeof(guint))};
}

void frame_table_clear(struct frame_table *table)
{
    g_array_unref(table->of_cell);
    g_hash_table_unref(table->numbers);
    g_ptr_array_unref(table->frames);
}

static void add(struct frame_table *table, struct frame frame)
{
    gpointer known;
    guint number = table->frames->len;
    if (g_hash_table_lookup_extended(table->numbers, &frame, NULL, &known)) {
        number = GPOINTER_TO_UINT(known);
    } else {
        g_ptr_array_add(table->frames, g_memdup2(&frame, sizeof frame));
        g_hash_table_insert(table->numbers, g_ptr_array_index(table->frames, number),
                            GUINT_TO_POINTER(number));
    }
    g_array_append_val(table->of_cell, number);
}

const GArray *frame_table_number(struct frame_table *table, const struct cell *cell)
{
    g_array_set_size(table->of_cell, 0);
    if (cell->class || !cell->stack->method)
        add(table, (struct frame){cell->class ? cell->class : table->catalog->unknown, NULL});
    for (const struct stack *stack = cell->stack; stack->method; stack = stack->parent)
        add(table, (struct frame){stack->method, stack->location});
    return table->of_cell;
}
