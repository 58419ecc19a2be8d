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

/* How the amounts of a change are spelled. */
struct unit {
    enum measure measure;
    guint64 request_count; /* unless it is 0, amounts are divided by it */
};

static struct unit unit_of(const struct comparison *comparison)
{
    return (struct unit){comparison->metric->measure, comparison->request_count};
}

/* One request in a thousand may throw, so a small share keeps its decimals. */
static struct figure as_amount(guint64 amount, struct unit unit)
{
    if (unit.request_count == 0 || amount % unit.request_count == 0)
        return as_measure(unit.measure, amount / MAX(unit.request_count, 1));
    double share = (double)amount / (double)unit.request_count;
    if (unit.measure != MEASURE_COUNT || share >= 100)
        return as_measure(unit.measure, (guint64)(share + 0.5));
    struct figure figure;
    g_ascii_formatd(figure.text, sizeof figure.text, share < 0.1 ? "%.4f" : "%.2f", share);
    return figure;
}

static guint64 distance_of(struct change change)
{
    return MAX(change.before, change.after) - MIN(change.before, change.after);
}

static struct figure as_difference(struct change change, struct unit unit)
{
    struct figure figure;
    const char *sign = change.after < change.before ? "-" : "+";
    g_snprintf(figure.text, sizeof figure.text, "%s%.60s", distance_of(change) > 0 ? sign : "",
               as_amount(distance_of(change), unit).text);
    return figure;
}

static char *spell_change(struct change change, struct unit unit)
{
    return g_strdup_printf("%s (%s to %s%s)%s", as_growth(change).text,
                           as_amount(change.before, unit).text, as_amount(change.after, unit).text,
                           unit.request_count > 0 ? " per request" : "",
                           change_is_noise(change) ? ", within noise" : "");
}

char *describe_change(struct change change, const struct comparison *comparison)
{
    return spell_change(change, unit_of(comparison));
}

/* The columns that every table starts with. The caller frees the text. */
static char *spell_columns(struct change change, struct unit unit)
{
    return g_strdup_printf(" %11s%c %8s %11s %11s", as_difference(change, unit).text,
                           change_is_noise(change) ? '~' : ' ', as_growth(change).text,
                           as_amount(change.before, unit).text, as_amount(change.after, unit).text);
}

static void print_heading(FILE *out, const char *more_columns, const char *subject)
{
    fprintf(out, " %11s  %8s %11s %11s%s  %s\n", "change", "", "before", "after", more_columns,
            subject);
}

static void print_row(FILE *out, const struct changed_row *row, struct unit unit,
                      gboolean is_method)
{
    g_autoptr(GString) place = g_string_new(NULL);
    append_start(place, row->symbol);
    g_autofree char *self = spell_columns(row->self, unit);
    g_autofree char *total = is_method
                                 ? g_strdup_printf(" %11s%c", as_difference(row->total, unit).text,
                                                   change_is_noise(row->total) ? '~' : ' ')
                                 : g_strdup("");
    print_line(out, "%s%s  %s%s", self, total, row->symbol->source_name, place->str);
}

static guint64 size_of_change(const struct changed_row *row)
{
    return distance_of(row->self);
}

static int larger_change_first(gconstpointer a, gconstpointer b)
{
    const struct changed_row *first = *(struct changed_row *const *)a;
    const struct changed_row *second = *(struct changed_row *const *)b;
    if (change_is_noise(first->self) != change_is_noise(second->self))
        return change_is_noise(first->self) - change_is_noise(second->self);
    return DESCENDING(size_of_change(first), size_of_change(second));
}

static void print_rows(FILE *out, const GArray *rows, const struct comparison *comparison,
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
    print_heading(out, are_methods ? " with callees" : "",
                  are_methods ? frame_noun(metric_topic(comparison->metric), grouping) : "class");
    for (guint i = 0; i < MIN(changed->len, limit); i++)
        print_row(out, g_ptr_array_index(changed, i), unit_of(comparison), are_methods);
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

/* A route that has not changed takes one line, unless the user has asked for it. */
static void print_route(FILE *out, const struct route_change *route, gboolean is_chosen)
{
    gboolean has_table = route->figure_count > 0 && (route->has_changed || is_chosen);
    print_line(out, "  %s: %s before, %s after%s", route->name,
               as_many(route->counts[0], "request", "requests").text,
               as_count(route->counts[1]).text,
               route->figure_count > 0 && !route->has_changed ? "; no change beyond noise" : "");
    if (!has_table)
        return;
    print_heading(out, "", "per request");
    for (guint i = 0; i < route->figure_count; i++) {
        const struct figure_change *figure = &route->figures[i];
        g_autofree char *columns = spell_columns(figure->change, (struct unit){figure->measure, 0});
        if (figure->change.before > 0 || figure->change.after > 0)
            fprintf(out, "%s  %s\n", columns, figure->heading);
    }
}

static void print_routes(FILE *out, const struct diff_report *report)
{
    const GArray *routes = report->routes;
    gboolean are_chosen = is_compared_per_request(report->after);
    if (routes->len == 0)
        return;
    fputs("\nRequests by route, compared per request\n", out);
    for (guint i = 0; i < MIN(routes->len, report->rows); i++)
        print_route(out, &g_array_index(routes, struct route_change, i), are_chosen);
    print_remainder(out, report->rows, routes->len);
    if (report->comparisons->len > 0)
        fputs(are_chosen
                  ? "\nThe figures below are per request too.\n"
                  : "\nThe figures below are totals. With --route=ROUTE or --route='*', they "
                    "are per request.\n",
              out);
}

void print_text_diff(FILE *out, const struct diff_report *report)
{
    print_side(out, "Before", report->before, report->rows);
    print_side(out, "After", report->after, report->rows);
    print_routes(out, report);
    gboolean any_noise = report->routes->len > 0;
    for (guint i = 0; i < report->comparisons->len; i++) {
        const struct comparison *comparison =
            &g_array_index(report->comparisons, struct comparison, i);
        enum measure measure = comparison->metric->measure;
        g_autofree char *whole = describe_change(comparison->whole, comparison);
        gboolean is_excused = report->regression && change_amount(comparison->whole) > 0 &&
                              change_is_negligible(comparison->whole, measure);
        fprintf(out, "\n%s: %s%s\n", comparison->metric->name, whole,
                is_excused ? ", too little to fail for" : "");
        print_rows(out, comparison->classes, comparison, FALSE, report);
        print_rows(out, comparison->methods, comparison, TRUE, report);
        any_noise |= comparison->whole.noise > 0;
    }
    if (any_noise)
        fputs("\n~ marks a change within noise.\n", out);
}
