#include "decoder/page/line_data.h"

#include "decoder/analyses/attribution.h"
#include "decoder/outputs/json/parts.h"

enum {
    ROW_LIMIT = 100000 /* for each tally */
};

/* What lies beneath a frame. The page gives native code's weight to its caller on request. */
enum beneath {
    BENEATH_NOTHING,
    BENEATH_NATIVE,
    BENEATH_MANAGED,
    BENEATH_COUNT
};

/* What the rows tell apart; routes go with threads. A table that has too many falls back on the
 * next. */
enum detail {
    BY_TIME_AND_THREAD,
    BY_THREAD,
    BY_PLACE_ONLY
};

struct row {
    guint bucket;
    enum beneath beneath;
    gboolean is_blamed; /* the place is the program frame */
    struct cell cell;   /* its stack is the place */
};

struct weighing {
    struct catalog *catalog;
    const struct stack **place_of; /* by stack: its innermost frame alone; null if not weighed */
    guint64 *last_visit;           /* by place: the last walk of a stack that met it */
    guint64 visit;
    GHashTable *symbol_numbers;
    GHashTable *place_numbers;
    GPtrArray *places;
};

/* A method that has lines anywhere also gets a place for its frames without one. */
static void find_places(struct weighing *weighing)
{
    struct catalog *catalog = weighing->catalog;
    guint count = catalog->stacks->len;
    g_autofree gboolean *has_lines = g_new0(gboolean, catalog->symbols->len);
    for (guint i = 1; i < count; i++) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        if (stack->location && g_hash_table_contains(weighing->symbol_numbers, stack->method))
            has_lines[stack->method->index] = TRUE;
    }
    weighing->place_of = g_new0(const struct stack *, count);
    for (guint i = 1; i < count; i++) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        if (has_lines[stack->method->index])
            weighing->place_of[i] = catalog_stack_at(
                catalog, catalog->root, (struct frame){stack->method, stack->location});
    }
    weighing->last_visit = g_new0(guint64, catalog->stacks->len);
}

/* A line that recurs in the stack counts once, where it is innermost. */
static void weigh_cell(struct weighing *weighing, const struct cell *cell, enum detail detail,
                       struct tally *sums[2][BENEATH_COUNT])
{
    const struct stack *blamed = program_frame(cell->stack);
    weighing->visit++;
    enum beneath beneath = BENEATH_NOTHING;
    for (const struct stack *stack = cell->stack; stack->method; stack = stack->parent) {
        const struct stack *place = weighing->place_of[stack->index];
        if (place && weighing->last_visit[place->index] != weighing->visit) {
            weighing->last_visit[place->index] = weighing->visit;
            struct cell keys = {.stack = place};
            if (detail != BY_PLACE_ONLY) {
                keys.thread = cell->thread;
                keys.route = cell->route;
            }
            amounts_add(tally_at_keys(sums[stack == blamed][beneath], &keys), &cell->amounts);
        }
        beneath =
            stack->method->kind == SYMBOL_NATIVE ? MAX(beneath, BENEATH_NATIVE) : BENEATH_MANAGED;
    }
}

/* PART is WHOLE or one of its buckets, which still have the cells that the filter took out. */
static void append_rows(GArray *rows, struct weighing *weighing, const struct tally *whole,
                        const struct tally *part, guint bucket, enum detail detail)
{
    struct tally *sums[2][BENEATH_COUNT] = {{tally_new(), tally_new(), tally_new()},
                                            {tally_new(), tally_new(), tally_new()}};
    for (guint i = 0; i < part->cells->len; i++)
        if (g_hash_table_contains(whole->set, g_ptr_array_index(part->cells, i)))
            weigh_cell(weighing, g_ptr_array_index(part->cells, i), detail, sums);
    for (int is_blamed = FALSE; is_blamed <= TRUE; is_blamed++) {
        for (enum beneath beneath = 0; beneath < BENEATH_COUNT; beneath++) {
            struct tally *sum = sums[is_blamed][beneath];
            for (guint i = 0; i < sum->cells->len; i++) {
                struct row row = {bucket, beneath, is_blamed,
                                  *(const struct cell *)g_ptr_array_index(sum->cells, i)};
                g_array_append_val(rows, row);
            }
            tally_free(sum);
        }
    }
}

/* Returns the finest detail at which ROWS stay within the limit. */
static enum detail fit_rows(GArray *rows, struct weighing *weighing, const struct tally *whole)
{
    for (guint i = 0; i < BUCKET_LIMIT && rows->len <= ROW_LIMIT; i++)
        if (whole->buckets->at[i])
            append_rows(rows, weighing, whole, whole->buckets->at[i], i, BY_TIME_AND_THREAD);
    enum detail detail = BY_TIME_AND_THREAD;
    while (rows->len > ROW_LIMIT && detail < BY_PLACE_ONLY) {
        g_array_set_size(rows, 0);
        append_rows(rows, weighing, whole, whole, 0, ++detail);
    }
    return detail;
}

static guint place_number(struct weighing *weighing, const struct stack *place)
{
    gpointer number = g_hash_table_lookup(weighing->place_numbers, place);
    if (!number) {
        g_ptr_array_add(weighing->places, (gpointer)place);
        number = GUINT_TO_POINTER(weighing->places->len);
        g_hash_table_insert(weighing->place_numbers, (gpointer)place, number);
    }
    return GPOINTER_TO_UINT(number);
}

static void describe_rows(JsonObject *table, struct weighing *weighing, const GArray *rows)
{
    JsonArray *buckets = json_add_array(table, "bucket");
    JsonArray *threads = json_add_array(table, "thread");
    JsonArray *routes = json_add_array(table, "route");
    JsonArray *places = json_add_array(table, "place");
    JsonArray *beneath = json_add_array(table, "beneath");
    JsonArray *blamed = json_add_array(table, "is_blamed");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        json_array_add_int_element(buckets, row->bucket);
        json_array_add_int_element(threads, row->cell.thread ? row->cell.thread->index : 0);
        json_array_add_int_element(routes, GPOINTER_TO_UINT(g_hash_table_lookup(
                                               weighing->symbol_numbers, row->cell.route)));
        json_array_add_int_element(places, place_number(weighing, row->cell.stack));
        json_array_add_int_element(beneath, row->beneath);
        json_array_add_int_element(blamed, row->is_blamed);
    }
}

/* The metrics that share TALLY share its table, in which each has a column. */
static void add_table(JsonArray *tables, struct weighing *weighing, const struct profile *profile,
                      const struct tally *tally)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    enum detail detail = fit_rows(rows, weighing, tally);
    if (rows->len == 0)
        return;
    JsonObject *table = json_append_object(tables);
    json_object_set_boolean_member(table, "by_time", detail == BY_TIME_AND_THREAD);
    json_object_set_boolean_member(table, "by_thread", detail != BY_PLACE_ONLY);
    describe_rows(table, weighing, rows);
    JsonObject *amounts = json_add_object(table, "amounts");
    g_autoptr(GPtrArray) metrics = named_metrics();
    for (guint i = 0; i < metrics->len; i++) {
        const struct metric *metric = g_ptr_array_index(metrics, i);
        if (profile_tally(profile, metric) != tally)
            continue;
        JsonArray *column = json_add_array(amounts, metric->name);
        for (guint j = 0; j < rows->len; j++)
            json_array_add_int_element(
                column,
                (gint64)g_array_index(rows, struct row, j).cell.amounts.of[metric->measure]);
    }
}

static void describe_places(JsonObject *root, const GPtrArray *places, GHashTable *symbol_numbers)
{
    JsonArray *list = json_add_array(root, "places");
    for (guint i = 0; i < places->len; i++) {
        const struct stack *place = g_ptr_array_index(places, i);
        JsonObject *object = json_append_object(list);
        json_set_number(object, "symbol",
                        GPOINTER_TO_UINT(g_hash_table_lookup(symbol_numbers, place->method)));
        json_set_location(object, place->location);
    }
}

GPtrArray *add_line_data(JsonObject *root, struct profile *profile, GHashTable *symbol_numbers)
{
    g_autoptr(GHashTable) place_numbers = g_hash_table_new(NULL, NULL);
    struct weighing weighing = {.catalog = profile->catalog,
                                .symbol_numbers = symbol_numbers,
                                .place_numbers = place_numbers,
                                .places = g_ptr_array_new()};
    find_places(&weighing);
    JsonArray *tables = json_add_array(root, "line_tables");
    for (int topic = 0; topic < TOPIC_COUNT; topic++) {
        const struct tally *tally = profile->tallies[topic];
        if (tally && tally->buckets)
            add_table(tables, &weighing, profile, tally);
    }
    describe_places(root, weighing.places, symbol_numbers);
    g_free(weighing.place_of);
    g_free(weighing.last_visit);
    return weighing.places;
}
