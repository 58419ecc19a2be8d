#include "decoder/model/option_text.h"

static const struct needed_setting {
    const char *name;
    const char *spellings; /* a regular expression */
    gboolean has_number;   /* otherwise it only matters that the option was given */
} needed[] = {
    {"alloc", "alloc", FALSE},
    {"alloc-sample", "alloc-sample", FALSE},
    {"calls", "calls|callspec", FALSE},
    {"callspec", "callspec", FALSE},
    {"control", "control", FALSE},
    {"counter", "counters?", FALSE},
    {"exception", "exceptions?", FALSE},
    {"finalization", "finalization", FALSE},
    {"gc", "gc", FALSE},
    {"gchandle", "gchandle", FALSE},
    {"heapshot", "heapshot", FALSE},
    {"heapshot-on-shutdown", "heapshot-on-shutdown", FALSE},
    {"jit", "jit", FALSE},
    {"maxframes", "maxframes", TRUE},
    {"monitor", "monitor", FALSE},
    {"perfmap", "perfmap", FALSE},
    {"sample", "sample", TRUE},
    {"sample-real", "sampl(?:e|ing)-real", TRUE},
};

/* Returns null if the option is not there, and otherwise the digits of its last value, if any. They
 * may follow a quote, or a word and a slash as in sample=cycles/1000. */
static char *find_option(const char *options, const char *spellings)
{
    g_autofree char *pattern =
        g_strdup_printf("(?:.*,|^)\\s*(?:%s)\\s*(?:=[\\s'\"]*(?:\\w+/)?(\\d*)|,|$)", spellings);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_ANCHORED | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, options, 0, &match))
        return NULL;
    char *digits = g_match_info_fetch(match, 1);
    return digits ? digits : g_strdup("");
}

void derive_settings(struct recording *recording, struct catalog *catalog)
{
    g_array_set_size(recording->settings, 0);
    recording->states_settings = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(needed); i++) {
        g_autofree char *digits = find_option(recording->options, needed[i].spellings);
        if (digits)
            named_values_add(recording->settings, catalog, needed[i].name,
                             needed[i].has_number ? digits : "");
    }
}

void derive_default_settings(struct recording *recording, struct catalog *catalog)
{
    static const char *const defaults[] = {"sample", "gc", "jit", "exception", "monitor"};
    for (gsize i = 0; i < G_N_ELEMENTS(defaults); i++) {
        g_autofree char *negations = g_strconcat("nodefaults|no", defaults[i], NULL);
        g_autofree char *negation = find_option(recording->options, negations);
        if (!negation && !recording_setting(recording, defaults[i]))
            named_values_add(recording->settings, catalog, defaults[i], "");
    }
}
