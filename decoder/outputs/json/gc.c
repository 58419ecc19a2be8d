#include "decoder/outputs/json/gc.h"

#include "decoder/analyses/gc_summary.h"
#include "decoder/outputs/json/parts.h"
#include "decoder/outputs/json/table.h"
#include "decoder/outputs/path_text.h"

static void add_summary(JsonObject *root, const struct profile *profile)
{
    struct gc_summary gc = gc_summarize(profile);
    JsonObject *object = json_add_object(root, "gc_summary");
    json_set_number(object, "paused_ns", profile->collector.paused_ns);
    json_set_number(object, "elapsed_ns", gc.elapsed_ns);
    for (int i = 0; i < PERCENTILE_COUNT; i++) {
        g_autofree char *key = g_strdup_printf("p%u_ns", percentiles[i]);
        json_set_number(object, key, gc.all.percentile_ns[i]);
    }
    json_set_number(object, "longest_ns", gc.all.longest_ns);
    if (gc.allocated_per_second)
        json_set_number(object, "allocated_bytes_per_second", gc.allocated_per_second);
    json_set_number(object, "moves", profile->shots->moves);
    JsonObject *roots = json_add_object(object, "roots");
    for (int kind = 0; kind < ROOT_KIND_COUNT && profile->shots->collections_with_roots; kind++)
        json_set_number(roots, root_kind_names[kind], profile->shots->roots[kind]);
}

static void add_segments(JsonObject *root, const GArray *segments, guint limit)
{
    JsonArray *list = json_add_array(root, "segments");
    for (guint i = 0; i < MIN(segments->len, limit); i++) {
        const struct segment *segment = &g_array_index(segments, struct segment, i);
        g_autofree char *address = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", segment->address);
        JsonObject *object = json_append_object(list);
        json_set_number(object, "pid", segment->recording->pid);
        json_object_set_string_member(object, "heap", heap_names[segment->heap]);
        json_object_set_string_member(object, "address", address);
        json_set_number(object, "used_bytes", segment->used);
        json_set_number(object, "reserved_bytes", segment->reserved);
    }
}

static void add_triggers(JsonObject *root, const struct profile *profile, guint limit)
{
    const struct tally *triggers = profile->collector.triggers;
    struct topic layout = {
        .subject = "reason",
        .flags = TOPIC_BY_CLASS | TOPIC_STACKS_IN_JSON,
        .metrics = {{METRIC(COUNT, NULL, "count")}, {METRIC(NS, NULL, "pause_ns")}}};
    if (tally_total(triggers).of[MEASURE_BYTES] > 0)
        layout.metrics[2] = (struct metric){METRIC(BYTES, NULL, "allocated_bytes")};
    json_append_table(json_add_array(root, "gc_triggers"), &layout, triggers, NULL,
                      profile->catalog, limit);
}

void json_add_collections(JsonObject *root, const struct profile *profile, guint limit)
{
    JsonArray *list = json_add_array(root, "gc");
    for (guint i = 0; i < MIN(profile->collector.collections->len, limit); i++) {
        const struct collection *gc =
            &g_array_index(profile->collector.collections, struct collection, i);
        JsonObject *object = json_append_object(list);
        json_set_number(object, "time_ns", gc->time_ns);
        json_set_number(object, "generation", gc->generation);
        json_set_number(object, "pause_ns", gc->pause_ns);
        json_set_number(object, "heap_bytes", gc->heap_bytes);
        json_add_heaps(object, "heaps", gc->heaps, FIELD_ABSENT);
        json_add_heaps(object, "promoted", gc->promoted, FIELD_ABSENT);
        if (gc->has_shot)
            json_object_set_boolean_member(object, "heapshot", TRUE);
        if (gc->reason != GC_REASON_UNKNOWN)
            json_object_set_string_member(object, "reason", gc_reason_names[gc->reason]);
        if (gc->allocated_bytes != FIELD_ABSENT)
            json_set_number(object, "allocated_bytes", gc->allocated_bytes);
    }
    JsonObject *other = json_add_object(root, "other_pauses");
    json_set_number(other, "count", profile->collector.other_pauses->len);
    json_set_number(other, "pause_ns", profile->collector.other_pauses_ns);
    JsonObject *upkeep = json_add_object(root, "upkeep_pauses");
    json_set_number(upkeep, "count", profile->collector.upkeep.of[MEASURE_COUNT]);
    json_set_number(upkeep, "pause_ns", profile->collector.upkeep.of[MEASURE_NS]);
    add_summary(root, profile);
    add_triggers(root, profile, limit);
    add_segments(root, profile->collector.segments, limit);
}

void json_add_handles(JsonObject *root, const struct profile *profile, guint limit)
{
    static const struct topic layout = {.subject = "class",
                                        .flags = TOPIC_BY_CLASS | TOPIC_STACKS_IN_JSON,
                                        .metrics = {{METRIC(COUNT, NULL, "count")}}};
    const struct handles *handles = &profile->handles;
    JsonArray *list = json_add_array(root, "handles");
    for (int type = 0; type < HANDLE_TYPE_COUNT && limit > 0; type++) {
        if (!handles->created[type] && !handles->freed[type])
            continue;
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "type", handle_type_names[type]);
        json_set_number(object, "created", handles->created[type]);
        json_set_number(object, "freed", handles->freed[type]);
        json_append_table(json_add_array(object, "never_freed"), &layout, handles->unfreed[type],
                          NULL, profile->catalog, limit);
    }
}

void json_add_counters(JsonObject *root, const struct profile *profile, guint limit)
{
    static const char *const unit_names[UNIT_COUNT] = {"", "bytes", "ns"};
    JsonArray *list = json_add_array(root, "counters");
    for (guint i = 0; i < MIN(profile->counters.list->len, limit); i++) {
        const struct counter *counter = g_ptr_array_index(profile->counters.list, i);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "name", counter->name);
        json_object_set_string_member(object, "section", counter->section);
        json_object_set_string_member(object, "unit", unit_names[counter->unit]);
        json_set_number(object, "pid", counter->recording->pid);
        JsonArray *values = json_add_array(object, "values");
        for (guint j = 0; j < counter->readings->len; j++) {
            const struct counter_reading *reading =
                &g_array_index(counter->readings, struct counter_reading, j);
            JsonObject *value = json_append_object(values);
            json_set_number(value, "time_ns", reading->time_ns);
            json_object_set_double_member(value, "value", reading->value);
        }
    }
}
