#include "decoder/page/allocator_data.h"

#include "decoder/analyses/attribution.h"
#include "decoder/outputs/json/parts.h"

enum {
    METHOD_LIMIT = 8
};

static void describe_culprit(JsonObject *object, const struct culprit *culprit)
{
    json_object_set_string_member(object, "name", culprit->method->source_name);
    json_object_set_string_member(object, "id", culprit->method->name);
    json_object_set_string_member(object, "assembly", culprit->method->assembly);
    json_set_number(object, "count", culprit->amounts.of[MEASURE_COUNT]);
    json_set_number(object, "bytes", culprit->amounts.of[MEASURE_BYTES]);
    json_set_location(object, culprit->line);
    if (culprit->beneath)
        json_object_set_string_member(object, "beneath", culprit->beneath->source_name);
}

static void describe_class(JsonObject *object, const GPtrArray *cells, struct catalog *catalog)
{
    const struct symbol *class = ((const struct cell *)g_ptr_array_index(cells, 0))->class;
    json_object_set_string_member(object, "name", class->distinct_name);
    json_object_set_string_member(object, "assembly", class->assembly);
    g_autoptr(GPtrArray) culprits = rank_culprits(cells, catalog, MEASURE_BYTES);
    JsonArray *first = json_add_array(object, "first");
    struct amounts sum = {0};
    for (guint i = 0; i < culprits->len; i++) {
        const struct culprit *culprit = g_ptr_array_index(culprits, i);
        amounts_add(&sum, &culprit->amounts);
        if (i < METHOD_LIMIT)
            describe_culprit(json_append_object(first), culprit);
    }
    json_set_number(object, "method_count", culprits->len);
    json_set_number(object, "count", sum.of[MEASURE_COUNT]);
    json_set_number(object, "bytes", sum.of[MEASURE_BYTES]);
}

void add_allocators(JsonObject *parent, const char *key, const struct tally *tally,
                    GHashTable *classes, struct catalog *catalog)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_class = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < tally->cells->len; i++) {
        struct cell *cell = g_ptr_array_index(tally->cells, i);
        if (!g_hash_table_contains(classes, cell->class))
            continue;
        GPtrArray *group = g_hash_table_lookup(by_class, cell->class);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_class, (gpointer)cell->class, group);
        }
        g_ptr_array_add(group, cell);
    }
    JsonArray *list = json_add_array(parent, key);
    for (guint i = 0; i < groups->len; i++)
        describe_class(json_append_object(list), g_ptr_array_index(groups, i), catalog);
}
