/* What the ids of a log stand for, epoch by epoch. */
#ifndef DECODER_READERS_ID_TABLES_H
#define DECODER_READERS_ID_TABLES_H

#include "decoder/model/event.h"

enum id_kind {
    ID_IMAGE,
    ID_FRAME,
    ID_CLASS,
    ID_STACK,
    ID_SITE,
    ID_KIND_COUNT
};

struct epoch_ids {
    GPtrArray *by_kind[ID_KIND_COUNT];
};

struct id_tables {
    GHashTable *epochs;
    struct epoch_ids *selected;
    guint64 skipped_ids; /* over all epochs so far; their places in the tables are empty */
    const struct catalog *catalog;
};

void id_tables_init(struct id_tables *tables, const struct catalog *catalog);
void id_tables_clear(struct id_tables *tables);
void id_tables_select(struct id_tables *tables, guint32 epoch);

/* Frees the tables of an epoch other than the selected one. */
void id_tables_end(struct id_tables *tables, guint32 epoch);

/* Fails on an id that is taken or beyond the format's limits. Takes over the memory of a site or
 * frame. */
gboolean id_tables_define(struct id_tables *tables, enum id_kind kind, guint64 id,
                          gconstpointer meaning);

/* Null if the id is not defined. */
static inline gconstpointer id_tables_find(const struct id_tables *tables, enum id_kind kind,
                                           guint64 id)
{
    const GPtrArray *table = tables->selected->by_kind[kind];
    return id < table->len ? g_ptr_array_index(table, id) : NULL;
}

#endif
