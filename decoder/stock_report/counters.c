/* The report on counters, in its three layouts. */
#include "decoder/stock_report/lines.h"

#include <math.h>

#define NS_PER_MS 1000000

static const struct counter_reading *reading_at(const struct counter *counter, guint index)
{
    return &g_array_index(counter->readings, struct counter_reading, index);
}

static gboolean has_fraction(const struct counter *counter)
{
    gboolean found = g_str_has_prefix(counter->name, "CPU Load Average");
    for (guint i = 0; i < counter->readings->len; i++)
        found |= reading_at(counter, i)->value != trunc(reading_at(counter, i)->value);
    return found;
}

static char *value_text(const struct counter *counter, guint index)
{
    double value = reading_at(counter, index)->value;
    return counter->unit == UNIT_NS
               ? g_strdup_printf("%.3fms", value / NS_PER_MS)
               : g_strdup_printf("%.*f",
                                 value != trunc(value) ||
                                         g_str_has_prefix(counter->name, "CPU Load Average")
                                     ? 6
                                     : 0,
                                 value);
}

static char *time_text(guint64 ns)
{
    guint64 seconds = ns / NS_PER_MS / 1000;
    return g_strdup_printf("%" PRIu64 ":%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64 ".%03" PRIu64,
                           seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60,
                           ns / NS_PER_MS % 1000);
}

/* Texts are the catalog's, so pointers compare. */
static void enter_section(const struct stock_view *view, int tabs, const char **current,
                          const struct counter *counter)
{
    if (*current != counter->section)
        LINE(view, tabs, "Mono %s:", counter->section);
    *current = counter->section;
}

static void print_value(const struct stock_view *view, int tabs, const struct counter *counter,
                        guint index)
{
    g_autofree char *value = value_text(counter, index);
    LINE(view, tabs, "%-30s : %s", counter->name, value);
}

static void print_chosen(const struct stock_view *view, const GPtrArray *counters)
{
    static const char *const chosen[] = {"User Time",
                                         "System Time",
                                         "Total Time",
                                         "Working Set",
                                         "Private Bytes",
                                         "Virtual Bytes",
                                         "Page Faults",
                                         "CPU Load Average - 1min",
                                         "CPU Load Average - 5min",
                                         "CPU Load Average - 15min",
                                         "Methods from AOT",
                                         "Methods JITted using mono JIT",
                                         "Methods JITted using LLVM",
                                         "Total time spent JITting (sec)"};
    const char *section = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(chosen); i++) {
        for (guint j = 0; j < counters->len; j++) {
            const struct counter *counter = g_ptr_array_index(counters, j);
            if (!g_str_equal(counter->name, chosen[i]))
                continue;
            enter_section(view, 1, &section, counter);
            print_value(view, 2, counter, counter->readings->len - 1);
        }
    }
}

static const char *variance_of(const struct counter *counter)
{
    for (guint i = 1; i < counter->readings->len; i++)
        if (reading_at(counter, i)->value < reading_at(counter, i - 1)->value)
            return "Variable";
    return counter->readings->len > 1 ? "Monotonic" : "Constant";
}

static void print_by_category(const struct stock_view *view, const GPtrArray *counters)
{
    const char *section = NULL;
    for (guint i = 0; i < counters->len; i++) {
        const struct counter *counter = g_ptr_array_index(counters, i);
        enter_section(view, 1, &section, counter);
        LINE(view, 2, "%s: [type: %s, unit: %s, variance: %s]", counter->name,
             has_fraction(counter) ? "Double" : "Long",
             counter->unit == UNIT_NS      ? "Time"
             : counter->unit == UNIT_BYTES ? "Bytes"
                                           : "Raw",
             variance_of(counter));
        for (guint j = 0; j < counter->readings->len; j++) {
            g_autofree char *time = time_text(reading_at(counter, j)->time_ns);
            g_autofree char *value = value_text(counter, j);
            LINE(view, 3, "%s : %s", time, value);
        }
    }
}

/* The module dates each reading by itself, so those that are close count as one round. */
static void print_by_time(const struct stock_view *view, const GPtrArray *counters)
{
    const guint64 round_ns = 2 * (guint64)NS_PER_MS;
    g_autofree guint *next = g_new0(guint, counters->len);
    for (;;) {
        guint64 time_ns = G_MAXUINT64;
        for (guint i = 0; i < counters->len; i++) {
            const struct counter *counter = g_ptr_array_index(counters, i);
            if (next[i] < counter->readings->len)
                time_ns = MIN(time_ns, reading_at(counter, next[i])->time_ns);
        }
        if (time_ns == G_MAXUINT64)
            return;
        g_autofree char *time = time_text(time_ns);
        const char *section = NULL;
        LINE(view, 1, "%s:", time);
        for (guint i = 0; i < counters->len; i++) {
            const struct counter *counter = g_ptr_array_index(counters, i);
            if (next[i] == counter->readings->len ||
                reading_at(counter, next[i])->time_ns - time_ns > round_ns)
                continue;
            enter_section(view, 2, &section, counter);
            print_value(view, 3, counter, next[i]++);
        }
    }
}

static int system_first(gconstpointer a, gconstpointer b)
{
    const char *first = (*(struct counter *const *)a)->section;
    const char *second = (*(struct counter *const *)b)->section;
    int order = g_str_equal(second, "System") - g_str_equal(first, "System");
    return order ? order : g_strcmp0(first, second);
}

void print_counters(const struct stock_view *view)
{
    g_autoptr(GPtrArray) counters = g_ptr_array_new();
    g_ptr_array_extend(counters, view->profile->counters.list, NULL, NULL);
    g_ptr_array_sort(counters, system_first);
    print_heading(view, "Counters:");
    if (!view->verbose)
        print_chosen(view, counters);
    else if (view->counters_by_category)
        print_by_category(view, counters);
    else
        print_by_time(view, counters);
}
