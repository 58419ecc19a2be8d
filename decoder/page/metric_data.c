#include "decoder/page/metric_data.h"

#include "decoder/analyses/culprit_rows.h"
#include "decoder/analyses/grouping.h"
#include "decoder/outputs/json/parts.h"

static void describe_metric(JsonObject *object, const struct topic *topic,
                            const struct metric *metric, enum grouping grouping)
{
    static const struct {
        enum topic_flag flag;
        const char *key;
    } flags[] = {
        {TOPIC_BY_CLASS, "hasClasses"},
        {TOPIC_SAMPLES_TIME, "samplesTime"},
        {TOPIC_INCLUDES_WAITING, "includesWaiting"},
        {TOPIC_ALWAYS_ON_TIMELINE, "isAlwaysOnTimeline"},
        {TOPIC_LEADS_BY_METHOD_TOO, "leadsByMethodToo"},
    };
    json_object_set_string_member(object, "name", metric->name);
    json_object_set_string_member(object, "label", metric->label);
    json_object_set_string_member(object, "measure", json_measure_names[metric->measure]);
    json_object_set_string_member(object, "heading", metric->heading);
    json_object_set_string_member(object, "noun", topic->noun);
    json_object_set_string_member(object, "frameNoun", frame_noun(topic, grouping));
    json_object_set_boolean_member(object, "isSecondary", metric_is_secondary(metric));
    json_object_set_boolean_member(object, "hasCulprits", topic_has_culprits(topic) && !grouping);
    for (gsize i = 0; i < G_N_ELEMENTS(flags); i++)
        json_object_set_boolean_member(object, flags[i].key, topic_has(topic, flags[i].flag));
}

void add_metric_data(JsonObject *root, enum grouping grouping)
{
    JsonArray *list = json_add_array(root, "metrics");
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++)
        for (guint i = 0; i < METRIC_LIMIT; i++)
            if (topic->metrics[i].name)
                describe_metric(json_append_object(list), topic, &topic->metrics[i], grouping);
}
