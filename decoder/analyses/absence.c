#include "decoder/analyses/absence.h"

#define RECORDING_AT(profile, i) \
    ((const struct recording *)g_ptr_array_index((profile)->recordings, i))

/* The option's value in the first log that has it, or null. */
static const char *setting_of_any(const struct profile *profile, const char *option)
{
    const char *value = NULL;
    for (guint i = 0; !value && i < profile->recordings->len; i++)
        value = recording_setting(RECORDING_AT(profile, i), option);
    return value;
}

/* The first of the topic's options that was on, or null. */
static const char *option_in_force(const struct profile *profile, const struct topic *topic)
{
    for (gsize i = 0; i < G_N_ELEMENTS(topic->options) && topic->options[i]; i++)
        if (setting_of_any(profile, topic->options[i]))
            return topic->options[i];
    return NULL;
}

static gboolean all_ran_on(const struct profile *profile, const char *runtime)
{
    for (guint i = 0; i < profile->recordings->len; i++)
        if (!g_str_has_prefix(RECORDING_AT(profile, i)->runtime, runtime))
            return FALSE;
    return TRUE;
}

static gboolean was_always_stopped(const struct profile *profile, const char *option)
{
    for (guint i = 0; i < profile->recordings->len; i++)
        if (!recording_was_always_stopped(RECORDING_AT(profile, i), option))
            return FALSE;
    return TRUE;
}

gboolean topic_was_off(const struct profile *profile, const struct topic *topic)
{
    for (guint i = 0; i < profile->recordings->len; i++)
        if (!RECORDING_AT(profile, i)->states_settings)
            return FALSE;
    return topic->options[0] && !option_in_force(profile, topic);
}

char *explain_empty_topic(const struct profile *profile, const struct topic *topic)
{
    const struct tally *tally = profile->tallies[topic->id];
    const char *option = option_in_force(profile, topic);
    if (tally && !tally_is_empty(tally))
        return g_strdup("the log has these events, but does not tell that amount");
    if (topic->id == TOPIC_AWAITS && all_ran_on(profile, "Mono"))
        return g_strdup("this cannot be recorded on Mono");
    if (topic_has(topic, TOPIC_ONLY_ON_DOTNET) && all_ran_on(profile, "Mono"))
        return g_strdup("Mono has no such thing");
    if (topic_has(topic, TOPIC_ONLY_ON_MONO) && all_ran_on(profile, ".NET"))
        return g_strdup("this cannot be recorded on .NET");
    if (option && was_always_stopped(profile, option))
        return g_strdup_printf("the option %s was on, but its recording was stopped throughout",
                               option);
    if (filter_is_active(profile->filter) && !topic_was_off(profile, topic))
        return g_strdup("the filter keeps none");
    if (option)
        return g_strdup_printf("the option %s was on, and recorded none", option);
    return topic->options[0] ? g_strdup_printf("the option %s records this", topic->options[0])
                             : g_strdup_printf("%s records this", topic->function);
}

char *explain_no_stacks(const struct profile *profile)
{
    static const enum topic_id helpful[] = {TOPIC_CPU, TOPIC_ALLOCATIONS, TOPIC_CALLS};
    if (filter_is_active(profile->filter))
        return g_strdup("the filter keeps none");
    g_autoptr(GString) advice = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(helpful); i++)
        if (!option_in_force(profile, &topics[helpful[i]]))
            g_string_append_printf(advice, "%s `-e %s`", advice->len ? " or" : "record with",
                                   topics[helpful[i]].options[0]);
    return g_strdup(advice->len ? advice->str : "the options that were on recorded none");
}

char *explain_no_heap_shot(const struct profile *profile)
{
    const char *when = setting_of_any(profile, "heapshot");
    gboolean is_on_demand = g_strcmp0(when, "ondemand") == 0;
    if (filter_limits_time(profile->filter) && !topic_was_off(profile, &topics[TOPIC_HEAPSHOTS]))
        return g_strdup("the filter keeps none");
    if (when && g_str_has_suffix(when, "ms"))
        return g_strdup_printf("none fell due while they were recorded; choose a shorter time "
                               "than heapshot=%s",
                               when);
    if ((when && !is_on_demand) || setting_of_any(profile, "heapshot-on-shutdown"))
        return g_strdup("none fell due while they were recorded; a time, as in heapshot=10s, does "
                        "not wait for a collection or a clean exit");
    if (is_on_demand || setting_of_any(profile, "control"))
        return g_strdup("none was asked for; run `logprof control PID heapshot` during the run");
    return g_strdup("record with `-e heapshot` for one at each major collection, "
                    "`-e heapshot-on-shutdown`, "
                    "or `-e control` and then `logprof control PID heapshot`");
}

const char *explain_no_origins(const struct recording *recording)
{
    gboolean has_shot_option = recording_setting(recording, "heapshot") ||
                               recording_setting(recording, "heapshot-on-shutdown");
    if (!recording_setting(recording, "alloc"))
        return has_shot_option ? "To see who allocated them, record with alloc too."
                               : "To see who allocated them, record with both alloc and heapshot.";
    return has_shot_option ? "This log does not tell who allocated them."
                           : "To see who allocated them, record with heapshot=ondemand too.";
}

static char *offer_routes(const char *pattern, const GPtrArray *routes)
{
    enum {
        NAMED_LIMIT = 10
    };
    GString *text = g_string_new(NULL);
    g_string_printf(text, "no route matches '%s'; choose from", pattern);
    for (guint i = 0; i < MIN(routes->len, NAMED_LIMIT); i++)
        g_string_append_printf(text, "%s '%s'", i > 0 ? "," : "",
                               ((const struct symbol *)routes->pdata[i])->name);
    if (routes->len > NAMED_LIMIT)
        g_string_append(
            text, ", and others that `logprof report --section=requests --top=all LOG` lists");
    return g_string_free(text, FALSE);
}

char *explain_unmatched_requests(const struct profile *profile)
{
    const struct filter *filter = profile->filter;
    const struct operation_filter *wanted = &profile->operation_filter;
    if (!filter_picks_requests(filter) || profile->requests.count > 0)
        return NULL;
    if (wanted->routes->len == 0)
        return g_strdup(option_in_force(profile, &topics[TOPIC_REQUESTS])
                            ? "no request ended while the log was recorded, so none can be chosen"
                            : "the log has no requests to choose from; record with `-e service`");
    if (!wanted->has_matched_route)
        return offer_routes(filter->route, wanted->routes);
    const char *where = filter_limits_time(filter) ? "that time" : "this log";
    if (!filter->request)
        return g_strdup_printf("no request of that route ended in %s", where);
    return g_strdup_printf("no request%s with the trace id %s ended in %s; `logprof report "
                           "--section=requests LOG` lists the slowest ones",
                           filter->route ? " of that route" : "", filter->request, where);
}
