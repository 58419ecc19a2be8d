#include "decoder/analyses/topics.h"

#include "decoder/model/order.h"

const struct topic topics[TOPIC_COUNT] = {
#define TOPIC(name, ...) {.id = TOPIC_##name, __VA_ARGS__},
#include "decoder/analyses/topic_table.h"
#undef TOPIC
};

guint topic_metric_count(const struct topic *topic)
{
    guint count = 0;
    while (count < METRIC_LIMIT &&
           (topic->metrics[count].heading || topic->metrics[count].json_key))
        count++;
    return count;
}

gboolean topic_has_metric(const struct topic *topic, const struct metric *metric)
{
    for (guint i = 0; i < METRIC_LIMIT; i++)
        if (metric == &topic->metrics[i])
            return TRUE;
    return FALSE;
}

const struct topic *metric_topic(const struct metric *metric)
{
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        if (topic_has_metric(topic, metric))
            return topic;
    g_assert_not_reached();
}

gboolean metric_is_secondary(const struct metric *metric)
{
    return metric != &metric_topic(metric)->metrics[0];
}

static int higher_priority_first(gconstpointer a, gconstpointer b)
{
    guint first = metric_topic(*(const struct metric *const *)a)->priority;
    guint second = metric_topic(*(const struct metric *const *)b)->priority;
    return DESCENDING(first, second);
}

GPtrArray *named_metrics(void)
{
    GPtrArray *metrics = g_ptr_array_new();
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        for (guint i = 0; i < METRIC_LIMIT; i++)
            if (topic->metrics[i].name)
                g_ptr_array_add(metrics, (gpointer)&topic->metrics[i]);
    g_ptr_array_sort(metrics, higher_priority_first);
    return metrics;
}

const struct metric *metric_named(const char *name)
{
    g_autoptr(GPtrArray) metrics = named_metrics();
    for (guint i = 0; i < metrics->len; i++) {
        const struct metric *metric = g_ptr_array_index(metrics, i);
        if (g_ascii_strcasecmp(metric->name, name) == 0)
            return metric;
    }
    return NULL;
}
