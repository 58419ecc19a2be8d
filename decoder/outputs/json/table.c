#include "decoder/outputs/json/table.h"

#include "decoder/outputs/json/parts.h"

void json_set_metrics(JsonObject *object, const struct topic *layout, const struct row *row)
{
    for (guint i = 0; i < METRIC_LIMIT; i++)
        if (layout->metrics[i].json_key)
            json_set_number(object, layout->metrics[i].json_key,
                            row_amount(row, &layout->metrics[i]));
}

static void add_stacks(JsonObject *object, const struct topic *layout, const struct row *row,
                       guint limit)
{
    JsonArray *list = json_add_array(object, "stacks");
    g_autoptr(GPtrArray) groups =
        rank_stacks(row, (struct stack_group){.depth = G_MAXUINT}, layout->metrics[0].measure);
    for (guint i = 0; i < MIN(groups->len, limit); i++) {
        const struct stack_group *group = g_ptr_array_index(groups, i);
        JsonObject *stack = json_append_object(list);
        json_set_metrics(stack, layout,
                         &(struct row){.self = group->amounts, .total = group->amounts});
        json_add_frames(stack, group->stack);
    }
}

static void add_lines(JsonObject *object, const struct row *row)
{
    g_autoptr(GPtrArray) groups = rank_stacks(row, (struct stack_group){.depth = 1}, MEASURE_NS);
    JsonArray *lines = NULL;
    for (guint i = 0; i < groups->len; i++) {
        const struct stack_group *group = g_ptr_array_index(groups, i);
        if (!group->stack->location)
            continue;
        lines = lines ? lines : json_add_array(object, "lines");
        JsonObject *line = json_append_object(lines);
        json_set_location(line, group->stack->location);
        json_set_number(line, "self_ns", group->weight);
    }
}

/* ROW is from the tally of tiers. */
static void add_tiers(JsonObject *object, const struct row *row)
{
    JsonObject *tiers = json_add_object(object, "tiers");
    for (guint i = 0; i < row->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(row->cells, i);
        gint64 earlier = json_object_get_int_member_with_default(tiers, cell->class->name, 0);
        json_set_number(tiers, cell->class->name,
                        (guint64)earlier + cell->amounts.of[MEASURE_COUNT]);
    }
}

static void describe_method(JsonObject *object, const struct row *row)
{
    if (row->symbol->kind == SYMBOL_NATIVE)
        json_object_set_boolean_member(object, "native", TRUE);
    json_set_location(object, row->symbol->start);
    add_lines(object, row);
}

/* ROWS may be null. */
static GHashTable *rows_by_symbol(const GPtrArray *rows)
{
    GHashTable *table = g_hash_table_new(NULL, NULL);
    for (guint i = 0; rows && i < rows->len; i++) {
        struct row *row = g_ptr_array_index(rows, i);
        g_hash_table_insert(table, (gpointer)row->symbol, row);
    }
    return table;
}

void json_append_table(JsonArray *list, const struct topic *layout, const struct tally *tally,
                       const struct tally *tiers, const struct catalog *catalog, guint limit)
{
    gboolean by_class = topic_has(layout, TOPIC_BY_CLASS);
    g_autoptr(GPtrArray) rows = rank_rows(tally, catalog, by_class, layout->metrics[0].measure);
    g_autoptr(GPtrArray) tier_rows = tiers ? rank_methods(tiers, catalog, MEASURE_COUNT) : NULL;
    g_autoptr(GHashTable) tiers_by_method = rows_by_symbol(tier_rows);
    for (guint i = 0; i < MIN(rows->len, limit); i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        JsonObject *object = json_append_object(list);
        json_set_symbol(object, layout->json_subject ? layout->json_subject : layout->subject,
                        row->symbol);
        json_set_metrics(object, layout, row);
        if (!by_class)
            describe_method(object, row);
        if (topic_has(layout, TOPIC_STACKS_IN_JSON))
            add_stacks(object, layout, row, limit);
        const struct row *by_tier = g_hash_table_lookup(tiers_by_method, row->symbol);
        if (by_tier)
            add_tiers(object, by_tier);
    }
}
