#include "decoder/readers/mlpd/translator.h"

struct mlpd_thread *translator_thread(struct translator *translator, guint64 id,
                                      gboolean wants_live)
{
    struct mlpd_thread *known = g_hash_table_lookup(translator->threads, GSIZE_TO_POINTER(id));
    if (!known) {
        known = g_new0(struct mlpd_thread, 1);
        known->calls = g_array_new(FALSE, FALSE, sizeof(guint64));
        g_hash_table_insert(translator->threads, GSIZE_TO_POINTER(id), known);
    }
    if (!known->thread || (known->has_ended && wants_live)) {
        guint64 number = g_hash_table_size(translator->recording->threads_by_id);
        known->thread = recording_thread(translator->recording, translator->catalog, number,
                                         translator->event.time_ns);
        known->thread->tid = id;
        known->has_ended = FALSE;
        known->depth = 0;
    }
    return known;
}
