#include "decoder/outputs/json/culprits.h"

#include "decoder/analyses/culprit_rows.h"
#include "decoder/analyses/roles.h"
#include "decoder/outputs/json/parts.h"
#include "decoder/outputs/json/table.h"

/* Adds the callee or class that has the most of a row, with how much that is. */
static void add_part(JsonObject *object, const char *key, const struct symbol *symbol,
                     const struct metric *metric, guint64 weight)
{
    if (!symbol)
        return;
    JsonObject *part = json_add_object(object, key);
    json_object_set_string_member(part, "name", symbol->source_name);
    json_object_set_string_member(part, "assembly", symbol->assembly);
    json_set_number(part, metric->json_key, weight);
}

static void append_culprits(JsonArray *list, const struct profile *profile,
                            const struct topic *topic, guint limit)
{
    const struct tally *tally = profile->tallies[topic->id];
    const struct metric *metric = &topic->metrics[0];
    g_autoptr(GPtrArray) culprits = rank_culprits(tally->cells, profile->catalog, metric->measure);
    g_autoptr(GArray) rows = culprit_rows(topic, culprits, limit, tally, profile->catalog);
    for (guint i = 0; i < rows->len; i++) {
        const struct culprit *culprit = g_ptr_array_index(culprits, i);
        JsonObject *object = json_append_object(list);
        json_set_symbol(object, "method", culprit->method);
        json_object_set_string_member(object, "source_method", culprit->method->source_name);
        json_object_set_boolean_member(object, "own", culprit->method->role == ROLE_PROGRAM);
        json_set_metrics(object, topic, &g_array_index(rows, struct row, i));
        json_set_location(object, culprit->line);
        add_part(object, "beneath", culprit->beneath, metric, culprit->beneath_weight);
        add_part(object, "class", culprit->class, metric, culprit->class_weight);
    }
}

void json_add_program(JsonObject *root, const struct profile *profile,
                      const struct report_view *view)
{
    JsonObject *program = json_add_object(root, "program");
    JsonArray *names = json_add_array(program, "assemblies");
    g_autoptr(GPtrArray) parts = program_parts(profile->catalog);
    for (guint i = 0; i < parts->len; i++)
        json_array_add_string_element(names, g_ptr_array_index(parts, i));
    for (const struct topic *topic = topics; topic < topics + TOPIC_COUNT; topic++) {
        if (!topic_has_culprits(topic))
            continue;
        JsonArray *list = json_add_array(program, topic->json_key);
        if (view->topics & TOPIC_BIT(topic->id))
            append_culprits(list, profile, topic, view->rows);
    }
}
