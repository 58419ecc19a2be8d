#include "decoder/outputs/export/speedscope.h"

#include "decoder/model/order.h"
#include "decoder/outputs/export/frame_table.h"
#include "decoder/outputs/json/json.h"

#include <inttypes.h>

struct thread_cells {
    const struct thread *thread;
    GPtrArray *cells;
    guint64 weight;
};

static void free_thread_cells(gpointer data)
{
    g_ptr_array_unref(((struct thread_cells *)data)->cells);
    g_free(data);
}

DEFINE_POINTER_ORDER(heavier_first, thread_cells, weight, DESCENDING)

static GPtrArray *split_by_thread(const struct tally *tally, const struct catalog *catalog,
                                  enum measure measure)
{
    GPtrArray *threads = g_ptr_array_new_with_free_func(free_thread_cells);
    g_autofree struct thread_cells **by_index =
        g_new0(struct thread_cells *, catalog->thread_count);
    for (guint i = 0; i < tally->cells->len; i++) {
        struct cell *cell = g_ptr_array_index(tally->cells, i);
        struct thread_cells **own = &by_index[cell->thread->index];
        if (cell->amounts.of[measure] == 0)
            continue;
        if (!*own) {
            *own =
                g_memdup2(&(struct thread_cells){cell->thread, g_ptr_array_new(), 0}, sizeof **own);
            g_ptr_array_add(threads, *own);
        }
        g_ptr_array_add((*own)->cells, cell);
        (*own)->weight += cell->amounts.of[measure];
    }
    g_ptr_array_sort(threads, heavier_first);
    return threads;
}

static void put_text(FILE *out, const char *before, const char *text)
{
    g_autofree char *quoted = json_quote(text);
    fprintf(out, "%s%s", before, quoted);
}

static void put_profile(FILE *out, const struct thread_cells *own, struct frame_table *frames,
                        const struct export *export, gboolean with_pid)
{
    static const char *const units[MEASURE_LIMIT] = {"none", "bytes", "nanoseconds"};
    enum measure measure = export->metric->measure;
    g_autofree char *label = thread_label(own->thread);
    g_autofree char *name =
        with_pid ? g_strdup_printf("%s (process %" PRIu64 ")", label, own->thread->recording->pid)
                 : g_strdup(label);
    put_text(out, "\n{\"type\":\"sampled\",\"name\":", name);
    fprintf(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":%" PRIu64 ",\"samples\":[",
            units[measure], own->weight);
    for (guint i = 0; i < own->cells->len; i++) {
        struct cell cell = *(const struct cell *)g_ptr_array_index(own->cells, i);
        cell.stack = export->lines ? cell.stack : cell.stack->plain;
        const GArray *numbers = frame_table_number(frames, &cell);
        fputs(i ? ",\n[" : "\n[", out);
        for (guint j = numbers->len; j-- > 0;)
            fprintf(out, "%u%c", g_array_index(numbers, guint, j), j ? ',' : ']');
    }
    fputs("],\n\"weights\":[", out);
    for (guint i = 0; i < own->cells->len; i++)
        fprintf(out, "%s%" PRIu64, i ? "," : "",
                ((const struct cell *)g_ptr_array_index(own->cells, i))->amounts.of[measure]);
    fputs("]}", out);
}

static void put_frame(FILE *out, const struct frame *frame)
{
    const struct location *location = frame->location ? frame->location : frame->method->start;
    put_text(out, "\n{\"name\":", frame->method->distinct_name);
    if (location) {
        put_text(out, ",\"file\":", location->file);
        fprintf(out, ",\"line\":%" PRIu64, location->line);
    }
    fputc('}', out);
}

void write_speedscope(FILE *out, struct profile *profile, const struct export *export)
{
    const struct recording *first = g_ptr_array_index(profile->recordings, 0);
    g_autofree char *name = g_strdup_printf(
        "%s%s: %s%s", export->metric->name,
        profile_is_estimated(profile, metric_topic(export->metric)) ? " (estimated)" : "",
        first->command, profile_is_complete(profile) ? "" : " (incomplete)");
    put_text(out,
             "{\"$schema\":\"https://www.speedscope.app/"
             "file-format-schema.json\",\"exporter\":\"" PACKAGE_STRING "\",\"name\":",
             name);
    fputs(",\"activeProfileIndex\":0,\"profiles\":[", out);
    struct frame_table frames = frame_table_new(profile->catalog);
    g_autoptr(GPtrArray) threads = split_by_thread(profile_tally(profile, export->metric),
                                                   profile->catalog, export->metric->measure);
    for (guint i = 0; i < threads->len; i++) {
        fputs(i ? "," : "", out);
        put_profile(out, g_ptr_array_index(threads, i), &frames, export,
                    profile->recordings->len > 1);
    }
    fputs("],\n\"shared\":{\"frames\":[", out);
    for (guint i = 0; i < frames.frames->len; i++) {
        fputs(i ? "," : "", out);
        put_frame(out, g_ptr_array_index(frames.frames, i));
    }
    fputs("]}}\n", out);
    frame_table_clear(&frames);
}
