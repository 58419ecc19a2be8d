#include "decoder/outputs/text/diff.h"

#include "decoder/analyses/grouping.h"
#include "decoder/model/order.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"
#include "decoder/outputs/text/summary.h"
#include "decoder/outputs/text/table.h"

static struct figure as_growth(struct change change)
{
    struct figure figure = {"new"};
    if (change.before || !change.after)
        g_snprintf(figure.text, sizeof figure.text, "%+.1f%%",
                   100 * (double)change_amount(change) / (double)MAX(change.before, 1));
    return figure;
}

static struct figure as_difference(struct change change, enum measure measure)
{
    return as_change(measure == MEASURE_BYTES ? as_bytes
                     : measure == MEASURE_NS  ? as_time
                                              : as_count,
                     change_amount(change));
}

char *describe_change(struct change change, enum measure measure)
{
    return g_strdup_printf(
        "%s (%s to %s)%s", as_growth(change).text, as_measure(measure, change.before).text,
        as_measure(measure, change.after).text, change_is_noise(change) ? ", within noise" : "");
}

static void print_row(FILE *out, const struct changed_row *row, enum measure measure,
                      gboolean is_method)
{
    g_autoptr(GString) place = g_string_new(NULL);
    append_start(place, row->symbol);
    g_autofree char *total =
        is_method ? g_strdup_printf(" %11s%c", as_difference(row->total, measure).text,
                                    change_is_noise(row->total) ? '~' : ' ')
                  : g_strdup("");
    print_line(out, " %11s%c %8s %11s %11s%s  %s%s", as_difference(row->self, measure).text,
               change_is_noise(row->self) ? '~' : ' ', as_growth(row->self).text,
               as_measure(measure, row->self.before).text,
               as_measure(measure, row->self.after).text, total, row->symbol->source_name,
               place->str);
}

static guint64 size_of_change(const struct changed_row *row)
{
    return MAX(row->self.before, row->self.after) - MIN(row->self.before, row->self.after);
}

static int larger_change_first(gconstpointer a, gconstpointer b)
{
    const struct changed_row *first = *(struct changed_row *const *)a;
    const struct changed_row *second = *(struct changed_row *const *)b;
    if (change_is_noise(first->self) != change_is_noise(second->self))
        return change_is_noise(first->self) - change_is_noise(second->self);
    return DESCENDING(size_of_change(first), size_of_change(second));
}

static void print_rows(FILE *out, const GArray *rows, const struct metric *metric,
                       gboolean are_methods, const struct diff_report *report)
{
    guint limit = report->rows;
    enum grouping grouping = report->after->filter->grouping;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++)
        if (size_of_change(&g_array_index(rows, struct changed_row, i)) > 0)
            g_ptr_array_add(changed, &g_array_index(rows, struct changed_row, i));
    if (changed->len == 0)
        return;
    g_ptr_array_sort(changed, larger_change_first);
    fprintf(out, " %11s  %8s %11s %11s%s  %s\n", "change", "", "before", "after",
            are_methods ? " with callees" : "",
            are_methods ? frame_noun(metric_topic(metric), grouping) : "class");
    for (guint i = 0; i < MIN(changed->len, limit); i++)
        print_row(out, g_ptr_array_index(changed, i), metric->measure, are_methods);
    print_remainder(out, limit, changed->len);
}

static void print_side(FILE *out, const char *label, const struct profile *profile, guint limit)
{
    const GPtrArray *recordings = profile->recordings;
    for (guint i = 0; i < MIN(recordings->len, limit); i++) {
        const struct recording *recording = g_ptr_array_index(recordings, i);
        print_line(out, "%-7s %s: %s", i == 0 ? label : "", recording->path, recording->command);
    }
    print_remainder(out, limit, recordings->len);
    print_labels(out, g_ptr_array_index(recordings, 0));
    print_caveats(out, profile);
}

void print_text_diff(FILE *out, const struct diff_report *report)
{
    print_side(out, "Before", report->before, report->rows);
    print_side(out, "After", report->after, report->rows);
    gboolean any_noise = FALSE;
    for (guint i = 0; i < report->comparisons->len; i++) {
        const struct comparison *comparison =
            &g_array_index(report->comparisons, struct comparison, i);
        enum measure measure = comparison->metric->measure;
        g_autofree char *whole = describe_change(comparison->whole, measure);
        gboolean is_excused = report->regression && change_amount(comparison->whole) > 0 &&
                              change_is_negligible(comparison->whole, measure);
        fprintf(out, "\n%s: %s%s\n", comparison->metric->name, whole,
                is_excused ? ", too little to fail for" : "");
        print_rows(out, comparison->classes, comparison->metric, FALSE, report);
        print_rows(out, comparison->methods, comparison->metric, TRUE, report);
        any_noise |= comparison->whole.noise > 0;
    }
    if (any_noise)
        fputs("\n~ marks a change within noise.\n", out);
}
