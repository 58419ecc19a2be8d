#include "decoder/readers/id_tables.h"

/* Ids are consecutive unless definitions were lost. The limit keeps a small, damaged file from
 * claiming gigabytes. */
enum {
    SKIPPED_ID_LIMIT = 16 * LOG_ID_LIMIT
};

static gboolean is_owned(enum id_kind kind)
{
    return kind == ID_SITE || kind == ID_FRAME;
}

static void free_epoch(gpointer data)
{
    struct epoch_ids *epoch = data;
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        g_ptr_array_unref(epoch->by_kind[kind]);
    g_free(epoch);
}

void id_tables_init(struct id_tables *tables, const struct catalog *catalog)
{
    *tables = (struct id_tables){.epochs = g_hash_table_new_full(NULL, NULL, NULL, free_epoch),
                                 .catalog = catalog};
}

void id_tables_clear(struct id_tables *tables)
{
    g_hash_table_unref(tables->epochs);
}

void id_tables_select(struct id_tables *tables, guint32 epoch)
{
    tables->selected = g_hash_table_lookup(tables->epochs, GUINT_TO_POINTER(epoch));
    if (tables->selected)
        return;
    tables->selected = g_new(struct epoch_ids, 1);
    for (enum id_kind kind = 0; kind < ID_KIND_COUNT; kind++) {
        tables->selected->by_kind[kind] =
            g_ptr_array_new_with_free_func(is_owned(kind) ? g_free : NULL);
        g_ptr_array_add(tables->selected->by_kind[kind], NULL);
    }
    g_hash_table_insert(tables->epochs, GUINT_TO_POINTER(epoch), tables->selected);
    id_tables_define(tables, ID_STACK, STACK_ROOT, tables->catalog->root);
    id_tables_define(tables, ID_STACK, STACK_CUT, tables->catalog->cut);
}

void id_tables_end(struct id_tables *tables, guint32 epoch)
{
    if (g_hash_table_lookup(tables->epochs, GUINT_TO_POINTER(epoch)) != tables->selected)
        g_hash_table_remove(tables->epochs, GUINT_TO_POINTER(epoch));
}

gboolean id_tables_define(struct id_tables *tables, enum id_kind kind, guint64 id,
                          gconstpointer meaning)
{
    GPtrArray *table = tables->selected->by_kind[kind];
    if (id < table->len || id >= LOG_ID_LIMIT ||
        tables->skipped_ids + (id - table->len) > SKIPPED_ID_LIMIT) {
        if (is_owned(kind))
            g_free((gpointer)meaning);
        return FALSE;
    }
    tables->skipped_ids += id - table->len;
    g_ptr_array_set_size(table, (gint)id);
    g_ptr_array_add(table, (gpointer)meaning);
    return TRUE;
}
