/* The reports on samples, calls, exceptions and locks. */
#include "decoder/stock_report/lines.h"

#include <string.h>

#define NS_PER_MS 1000000
#define SMALLEST_PERCENT 0.1

static gboolean is_unresolved(const struct symbol *function)
{
    return g_str_equal(function->name, UNNAMED_CODE) || strstr(function->name, "+0x");
}

void print_samples(const struct stock_view *view)
{
    struct tally *const *tallies = view->profile->tallies;
    const struct tally *tally =
        tallies[tallies[TOPIC_CPU]->cells->len > 0 ? TOPIC_CPU : TOPIC_WALL];
    g_autoptr(GPtrArray) rows = rank_methods(tally, view->profile->catalog, MEASURE_COUNT);
    guint64 all = tally_total(tally).of[MEASURE_COUNT];
    guint64 native = 0;
    guint64 unresolved = 0;
    if (all == 0)
        return;
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        guint64 hits = row->symbol->kind == SYMBOL_NATIVE ? row->self.of[MEASURE_COUNT] : 0;
        native += hits;
        unresolved += is_unresolved(row->symbol) ? hits : 0;
    }
    double percent = 100.0 / (double)all;
    print_heading(view, "Statistical samples summary");
    LINE(view, 1, "Sample type: cycles");
    LINE(view, 1, "Unmanaged hits:  %6" PRIu64 " (%4.1f%%)", native, (double)native * percent);
    LINE(view, 1, "Managed hits:    %6" PRIu64 " (%4.1f%%)", all - native,
         (double)(all - native) * percent);
    LINE(view, 1, "Unresolved hits: %6" PRIu64 " (%4.1f%%)", unresolved,
         (double)unresolved * percent);
    LINE(view, 1, "%6s %6s %s", "Hits", "%", "Method name");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        guint64 hits = row->self.of[MEASURE_COUNT];
        if (hits > 0 && (view->verbose || (double)hits * percent >= SMALLEST_PERCENT))
            LINE(view, 1, "%6" PRIu64 " %6.2f %s", hits, (double)hits * percent, row->symbol->name);
    }
}

void print_calls(const struct stock_view *view)
{
    const struct tally *tally = view->profile->tallies[TOPIC_CALLS];
    g_autoptr(GPtrArray) rows =
        rank_methods(tally, view->profile->catalog,
                     view->method_order == METHODS_BY_CALLS ? MEASURE_COUNT : MEASURE_NS);
    if (rows->len == 0)
        return;
    if (view->method_order == METHODS_BY_TOTAL)
        sort_by_total(rows);
    print_heading(view, "Method call summary");
    LINE(view, 0, "%8s %8s %10s Method name", "Total(ms)", "Self(ms)", "Calls");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        guint64 total_ms = row->total.of[MEASURE_NS] / NS_PER_MS;
        if (row->self.of[MEASURE_COUNT] == 0 || (total_ms == 0 && !view->verbose))
            continue;
        LINE(view, 0, "%8" PRIu64 " %8" PRIu64 " %10" PRIu64 " %s", total_ms,
             row->self.of[MEASURE_NS] / NS_PER_MS, row->self.of[MEASURE_COUNT], row->symbol->name);
        print_traces(view, row, MEASURE_COUNT, "calls", 1);
    }
    LINE(view, 0, "Total calls: %" PRIu64, tally_total(tally).of[MEASURE_COUNT]);
}

static void add_cells(struct tally *sum, const struct tally *more)
{
    for (guint i = 0; i < more->cells->len; i++)
        tally_add(sum, *(const struct cell *)g_ptr_array_index(more->cells, i), 0);
}

void print_exceptions(const struct stock_view *view)
{
    static const char *const clause_names[CLAUSE_TYPE_LIMIT] = {"catch", "filter", "finally",
                                                                "invalid", "fault"};
    struct tally *tally = tally_new(); /* to Mono's own report, a rethrow is a throw */
    add_cells(tally, view->profile->tallies[TOPIC_EXCEPTIONS]);
    add_cells(tally, view->profile->tallies[TOPIC_RETHROWS]);
    print_heading(view, "Exception summary");
    LINE(view, 1, "Throws: %" PRIu64, tally_total(tally).of[MEASURE_COUNT]);
    print_traces(view, &(struct row){.cells = tally->cells}, MEASURE_COUNT, "throws", 0);
    tally_free(tally);
    for (int type = 0; type < CLAUSE_TYPE_LIMIT; type++)
        if (view->details->clauses[type] > 0)
            LINE(view, 1, "Executed %s clauses: %" PRIu64, clause_names[type],
                 view->details->clauses[type]);
}

void print_monitors(const struct stock_view *view)
{
    const struct details *details = view->details;
    g_autoptr(GPtrArray) rows = rank_classes(details->locks, view->profile->catalog, MEASURE_NS);
    if (rows->len == 0)
        return;
    print_heading(view, "Monitor lock summary");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        const guint64 *of = row->self.of;
        const guint64 *longest = g_hash_table_lookup(details->longest_waits, row->symbol);
        LINE(view, 1, "Lock object %s: %" PRIu64 " contentions", row->symbol->name,
             of[MEASURE_COUNT]);
        LINE(view, 2, "%.6f secs total wait time, %.6f max, %.6f average",
             as_seconds(of[MEASURE_NS]), as_seconds(*longest),
             as_seconds(of[MEASURE_NS] / of[MEASURE_COUNT]));
        print_traces(view, row, MEASURE_COUNT, "contentions", 0);
    }
    LINE(view, 1, "Lock contentions: %" PRIu64, tally_total(details->locks).of[MEASURE_COUNT]);
    LINE(view, 1, "Lock acquired: %" PRIu64, details->locks_acquired);
    LINE(view, 1, "Lock failures: %" PRIu64, details->locks_given_up);
}
