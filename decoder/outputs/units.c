#include "decoder/outputs/units.h"

#include <inttypes.h>

struct figure as_count(guint64 count)
{
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct figure figure = {{0}};
    for (int from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            figure.text[to++] = ',';
        figure.text[to++] = digits[from];
    }
    return figure;
}

/* Three significant digits, in the largest of UNITS that fits; each is 1000 of the one before. */
static struct figure scaled(guint64 amount, const char *const *units)
{
    double value = (double)amount;
    const char *const *unit = units;
    for (; value >= 999.5 && unit[1]; unit++)
        value /= 1000;
    struct figure figure;
    int decimals = 0;
    if (unit != units && value < 99.95)
        decimals = value < 9.995 ? 2 : 1;
    g_snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, *unit);
    return figure;
}

struct figure as_bytes(guint64 bytes)
{
    return scaled(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}

struct figure as_time(guint64 ns)
{
    return scaled(ns, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct figure as_measure(enum measure measure, guint64 amount)
{
    if (measure == MEASURE_BYTES)
        return as_bytes(amount);
    return measure == MEASURE_NS ? as_time(amount) : as_count(amount);
}

struct figure as_share(guint64 part, guint64 whole)
{
    struct figure figure;
    g_snprintf(figure.text, sizeof figure.text, "%.1f%%",
               whole ? 100 * (double)part / (double)whole : 0);
    return figure;
}

struct figure as_many(guint64 count, const char *one, const char *several)
{
    struct figure figure;
    g_snprintf(figure.text, sizeof figure.text, "%s %s", as_count(count).text,
               count == 1 ? one : several);
    return figure;
}

struct figure as_change(struct figure (*as)(guint64), gint64 change)
{
    struct figure figure;
    g_snprintf(figure.text, sizeof figure.text, "%s%s",
               change > 0   ? "+"
               : change < 0 ? "-"
                            : "",
               as(change < 0 ? -(guint64)change : (guint64)change).text);
    return figure;
}
