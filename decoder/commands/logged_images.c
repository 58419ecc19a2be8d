#include "decoder/commands/logged_images.h"

#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/readers/read_log.h"

static void take_load(const struct event *event, gpointer data)
{
    struct logged_images *log = data;
    const struct image *image = event->code == EVENT_image_load ? event->as.image_load.image : NULL;
    if (!image || !event->as.image_load.mapped || !image->identity ||
        !*image->identity->perf_map.signature)
        return;
    struct mapping mapping = {image, event->as.image_load.address, event->as.image_load.size};
    if (g_hash_table_add(log->seen, g_strdup_printf("%p %" G_GUINT64_FORMAT, (const void *)image,
                                                    mapping.address)))
        g_array_append_val(log->mappings, mapping);
}

static void free_parts(struct logged_images *log)
{
    g_clear_pointer(&log->recording, recording_free);
    g_ptr_array_unref(log->images);
    g_array_unref(log->mappings);
    g_hash_table_unref(log->seen);
    symbol_search_free(log->search);
    catalog_free(log->catalog);
}

gboolean logged_images_read(struct logged_images *log, const struct log_group *pieces,
                            const struct search_paths *paths, GError **error)
{
    struct catalog *catalog = catalog_new();
    *log = (struct logged_images){.catalog = catalog,
                                  .search = symbol_search_new(paths),
                                  .images = g_ptr_array_new(),
                                  .mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping)),
                                  .seen =
                                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    log->recording = read_log(pieces, &(struct reading){catalog, {take_load, log}, paths}, error);
    if (!log->recording) {
        free_parts(log);
        return FALSE;
    }
    symbol_search_set_executable(log->search, log->recording->executable);
    /* A later piece has no loads, but defines the images that it uses. */
    for (guint i = 0; i < catalog->images->len; i++) {
        const struct image *image = g_ptr_array_index(catalog->images, i);
        if (*image->name || image->identity)
            g_ptr_array_add(log->images, (gpointer)image);
    }
    return TRUE;
}

int logged_images_finish(struct logged_images *log)
{
    const struct recording *recording = log->recording;
    fflush(stdout);
    for (guint i = 0; i < recording->problems->len; i++)
        print_line(stderr, "logprof: %s: %s", recording->path,
                   (const char *)g_ptr_array_index(recording->problems, i));
    int status = recording_is_complete(recording) ? STATUS_DONE : STATUS_INCOMPLETE;
    free_parts(log);
    return status;
}
