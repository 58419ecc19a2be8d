#include "decoder/heap/growth.h"

#include "decoder/model/order.h"

GArray *compare_shots(const struct heap_shot *earlier, const struct heap_shot *later)
{
    GArray *rows = g_array_new(FALSE, TRUE, sizeof(struct class_row));
    g_autoptr(GHashTable) row_numbers = g_hash_table_new(NULL, NULL); /* by class, from 1 */
    for (guint i = 0; i < later->classes->len; i++) {
        const struct class_total *total = &g_array_index(later->classes, struct class_total, i);
        struct class_row row = {.class = total->class,
                                .count = total->count,
                                .bytes = total->bytes,
                                .count_change = (gint64)total->count,
                                .bytes_change = (gint64)total->bytes};
        g_array_append_val(rows, row);
        g_hash_table_insert(row_numbers, (gpointer)total->class, GUINT_TO_POINTER(rows->len));
    }
    for (guint i = 0; earlier && i < earlier->classes->len; i++) {
        const struct class_total *total = &g_array_index(earlier->classes, struct class_total, i);
        guint row_number = GPOINTER_TO_UINT(g_hash_table_lookup(row_numbers, total->class));
        if (!row_number) {
            row_number = rows->len + 1;
            g_array_set_size(rows, row_number);
        }
        struct class_row *row = &g_array_index(rows, struct class_row, row_number - 1);
        row->class = total->class;
        row->count_change = (gint64)(row->count - total->count);
        row->bytes_change = (gint64)(row->bytes - total->bytes);
    }
    sort_class_rows(rows, BY_GROWTH);
    return rows;
}

static gint64 sort_key(const struct class_row *row, enum class_order order)
{
    const gint64 keys[] = {[BY_RETAINED] = (gint64)row->retained_bytes,
                           [BY_BYTES] = (gint64)row->bytes,
                           [BY_COUNT] = (gint64)row->count,
                           [BY_GROWTH] = row->bytes_change};
    return keys[order];
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer order)
{
    gint64 first = sort_key(a, *(enum class_order *)order);
    gint64 second = sort_key(b, *(enum class_order *)order);
    if (first != second)
        return DESCENDING(first, second);
    return symbol_compare(((const struct class_row *)a)->class,
                          ((const struct class_row *)b)->class);
}

void sort_class_rows(GArray *rows, enum class_order order)
{
    g_array_sort_with_data(rows, compare_rows, &order);
}

const struct heap_shot *previous_shot(const struct shots *shots, const struct heap_shot *shot)
{
    const struct heap_shot *previous = shots_find(shots, shot->number - 1);
    return previous && previous->recording->pid == shot->recording->pid ? previous : NULL;
}
