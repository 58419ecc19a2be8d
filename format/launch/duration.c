#include "format/launch/duration.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"

/* Returns the length of the unit that TEXT names, or 0 if it names none. */
static uint64_t unit_ns(const char *text, uint64_t bare_unit_ns, locale_t c_locale)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {{"ns", 1},
                 {"us", 1000},
                 {"ms", 1000000},
                 {"s", 1000000000},
                 {"min", 60000000000},
                 {"h", 3600000000000},
                 {"d", 86400000000000}};

    text += strspn(text, SPACES);
    size_t length = strcspn(text, SPACES);
    if (length == 0)
        return bare_unit_ns;
    if (text[length + strspn(text + length, SPACES)] != '\0')
        return 0;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strlen(units[i].name) == length &&
            strncasecmp_l(text, units[i].name, length, c_locale) == 0)
            return units[i].ns;
    return 0;
}

bool duration_parse(const char *text, uint64_t bare_unit_ns, uint64_t *ns)
{
    /* The profiled program may have chosen a locale with a decimal comma, or a dotless i. */
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return false;
    char *unit;
    double number = strtod_l(text, &unit, c_locale);
    uint64_t factor = unit == text ? 0 : unit_ns(unit, bare_unit_ns, c_locale);
    freelocale(c_locale);

    double product = number * (double)factor;
    bool is_valid = factor && product >= 0 && product < (double)INT64_MAX;
    if (is_valid)
        *ns = (uint64_t)(product + 0.5);
    return is_valid;
}
