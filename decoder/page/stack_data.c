#include "decoder/page/stack_data.h"

#include "decoder/analyses/attribution.h"
#include "decoder/model/order.h"
#include "decoder/outputs/json/parts.h"

#include <stdlib.h>

enum {
    STACK_LIMIT = 200000,
    ROW_LIMIT = 400000,
    FEWEST_STACKS = 1000
};

struct packing {
    struct profile *profile;
    guint64 span_ns;
    GPtrArray *metrics; /* those with data */
    GPtrArray *tallies; /* theirs, each once. Each becomes a table of rows. */
    guint stack_count;
    double *shares; /* by stack: its share with its callees, by the metric where that is highest */
    double threshold; /* a stack with no greater share is shortened */
    const struct stack *
        *shown; /* by stack: the one that the page shows instead, once it is known */
    const struct symbol *merged;
    GHashTable *symbol_numbers; /* symbols and stacks are numbered from 1 */
    GHashTable *stack_numbers;
    JsonArray *symbols;
    JsonArray *parents;
    JsonArray *methods;
};

static struct tally *tally_of(const struct packing *packing, guint table)
{
    return g_ptr_array_index(packing->tallies, table);
}

static void weigh_stacks(struct packing *packing, const struct metric *metric)
{
    const struct tally *tally = profile_tally(packing->profile, metric);
    double whole = (double)MAX(tally_total(tally).of[metric->measure], 1);
    g_autofree double *shares = g_new0(double, packing->stack_count);
    for (guint i = 0; i < tally->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(tally->cells, i);
        shares[cell->stack->plain->index] +=
            (double)MAX(cell->amounts.of[metric->measure], 1) / whole;
    }
    for (guint i = packing->stack_count; i-- > 1;) {
        const struct stack *stack = g_ptr_array_index(packing->profile->catalog->stacks, i);
        shares[stack->parent->index] += shares[i];
        packing->shares[i] = MAX(packing->shares[i], shares[i]);
    }
}

static int greater_first(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return DESCENDING(first, second);
}

/* Keeps the LIMIT heaviest stacks whole. */
static void choose_stacks(struct packing *packing, guint limit)
{
    g_autofree double *ranked = g_memdup2(packing->shares, packing->stack_count * sizeof(double));
    qsort(ranked, packing->stack_count, sizeof(double), greater_first);
    packing->threshold = limit < packing->stack_count ? ranked[limit] : 0;
    for (guint i = 0; i < packing->stack_count; i++) {
        gboolean is_whole = packing->shares[i] > packing->threshold || packing->shares[i] == 0;
        packing->shown[i] =
            is_whole ? g_ptr_array_index(packing->profile->catalog->stacks, i) : NULL;
    }
}

/* A light stack keeps the outer frames that it shares with whole ones. After "[merged frames]" come
 * its innermost frame and those that decide its blame, so that both rankings stay exact. */
static const struct stack *shorten(const struct packing *packing, const struct stack *stack)
{
    struct catalog *catalog = packing->profile->catalog;
    const struct stack *last = last_blamable_frame(stack);
    struct blame blame = blame_stack(stack, catalog);
    const struct symbol *doing = blame.beneath ? blame.beneath : blame.method;
    const struct stack *doer = NULL;
    const struct stack *outer = stack;
    for (; packing->shown[outer->index] != outer; outer = outer->parent)
        if (outer->method == doing && outer->depth > last->depth)
            doer = outer;

    const struct stack *shortened = catalog_stack(catalog, outer, packing->merged);
    if (last->depth > outer->depth && last != stack)
        shortened = catalog_stack(catalog, shortened, last->method);
    if (doer && doer != stack)
        shortened = catalog_stack(catalog, shortened, doer->method);
    return catalog_stack(catalog, shortened, stack->method);
}

static const struct stack *shown_stack(const struct packing *packing, const struct stack *stack)
{
    if (!packing->shown[stack->index])
        packing->shown[stack->index] = shorten(packing, stack);
    return packing->shown[stack->index];
}

/* Returns a tally for each bucket, of the stacks that are shown. */
static GPtrArray *merge_rows(const struct packing *packing, const struct tally *whole, guint *rows)
{
    GPtrArray *buckets = g_ptr_array_new_with_free_func((GDestroyNotify)tally_free);
    for (int i = 0; i < (whole->buckets ? BUCKET_LIMIT : 1); i++) {
        const struct tally *bucket = whole->buckets ? whole->buckets->at[i] : whole;
        struct tally *merged = tally_new();
        for (guint j = 0; bucket && j < bucket->cells->len; j++) {
            const struct cell *cell = g_ptr_array_index(bucket->cells, j);
            struct cell keys = {.stack = shown_stack(packing, cell->stack->plain),
                                .class = cell->class};
            if (whole->buckets) {
                keys.thread = cell->thread;
                keys.route = cell->route;
            }
            amounts_add(tally_at_keys(merged, &keys), &cell->amounts);
        }
        *rows += merged->cells->len;
        g_ptr_array_add(buckets, merged);
    }
    return buckets;
}

/* Gives all tallies buckets of one width, at least WIDTH_NS, and returns that. */
static guint64 align_buckets(const struct packing *packing, guint64 width_ns)
{
    for (guint i = 0; i < packing->tallies->len; i++)
        if (tally_of(packing, i)->buckets)
            width_ns = MAX(width_ns, tally_of(packing, i)->buckets->width_ns);
    for (guint i = 0; i < packing->tallies->len; i++) {
        struct buckets *buckets = tally_of(packing, i)->buckets;
        while (buckets && buckets->width_ns < width_ns)
            buckets_widen(buckets);
    }
    return width_ns;
}

static const char *const role_names[] = {
    [ROLE_LIBRARY] = "library",  [ROLE_PROGRAM] = "program",   [ROLE_PLUMBING] = "plumbing",
    [ROLE_RESUMER] = "resumer",  [ROLE_ACTIVITY] = "activity", [ROLE_GLUE] = "glue",
    [ROLE_RECORDER] = "recorder"};

static gint64 symbol_number(struct packing *packing, const struct symbol *symbol)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(packing->symbol_numbers, symbol));
    if (number || !symbol)
        return number;
    JsonObject *object = json_append_object(packing->symbols);
    json_object_set_string_member(object, "name", symbol->source_name);
    json_object_set_string_member(object, "id", symbol->name);
    json_object_set_string_member(object, "assembly", symbol->assembly);
    json_object_set_boolean_member(object, "native", symbol->kind == SYMBOL_NATIVE);
    /* The marks for missing frames are no code, so they must get no blame. */
    gboolean is_mark =
        symbol == packing->merged || symbol == packing->profile->catalog->cut->method;
    json_object_set_string_member(object, "role", role_names[is_mark ? ROLE_GLUE : symbol->role]);
    if (symbol->is_group)
        json_object_set_boolean_member(object, "group", TRUE);
    if (symbol->start) {
        json_object_set_string_member(object, "file", symbol->start->file);
        json_set_number(object, "line", symbol->start->line);
    }
    number = json_array_get_length(packing->symbols);
    g_hash_table_insert(packing->symbol_numbers, (gpointer)symbol, GUINT_TO_POINTER(number));
    return number;
}

static gint64 stack_number(struct packing *packing, const struct stack *stack)
{
    g_autoptr(GPtrArray) unnumbered = g_ptr_array_new();
    for (; stack->method && !g_hash_table_contains(packing->stack_numbers, stack);
         stack = stack->parent)
        g_ptr_array_add(unnumbered, (gpointer)stack);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(packing->stack_numbers, stack));
    for (guint i = unnumbered->len; i-- > 0;) {
        stack = g_ptr_array_index(unnumbered, i);
        json_array_add_int_element(packing->parents,
                                   json_array_get_length(packing->parents) + 1 - number);
        json_array_add_int_element(packing->methods, symbol_number(packing, stack->method));
        number = json_array_get_length(packing->parents);
        g_hash_table_insert(packing->stack_numbers, (gpointer)stack, GUINT_TO_POINTER(number));
    }
    return number;
}

/* Only a comparison needs these, and it has no buckets. */
static void add_variances(JsonObject *object, const struct tally *tally)
{
    JsonObject *variances = json_add_object(object, "variance");
    for (enum measure measure = 0; measure < MEASURE_LIMIT; measure++) {
        if (tally_total(tally).variance[measure] == 0)
            continue;
        JsonArray *column = json_add_array(variances, json_measure_names[measure]);
        for (guint i = 0; i < tally->cells->len; i++) {
            const struct cell *cell = g_ptr_array_index(tally->cells, i);
            json_array_add_double_element(column, cell->amounts.variance[measure]);
        }
    }
}

static void describe_population(JsonObject *object, const struct population *population,
                                enum measure measure)
{
    json_object_set_boolean_member(object, "is_measured", population->is_measured);
    json_set_number(object, "amount", population->all.of[measure]);
    json_object_set_double_member(object, "variance", population->all.variance[measure]);
    json_object_set_double_member(object, "error", population->error);
}

static void add_rows(struct packing *packing, JsonObject *object, const GPtrArray *buckets)
{
    static const char *const names[] = {"bucket", "thread", "stack", "class",
                                        "route",  "count",  "bytes", "ns"};
    JsonArray *columns[G_N_ELEMENTS(names)];
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        columns[i] = json_add_array(object, names[i]);
    for (guint bucket = 0; bucket < buckets->len; bucket++) {
        const GPtrArray *cells = ((const struct tally *)g_ptr_array_index(buckets, bucket))->cells;
        for (guint i = 0; i < cells->len; i++) {
            const struct cell *cell = g_ptr_array_index(cells, i);
            gint64 stack = stack_number(packing, cell->stack);
            gint64 class = symbol_number(packing, cell->class);
            gint64 row[] = {bucket,
                            cell->thread ? cell->thread->index : 0,
                            stack,
                            class,
                            symbol_number(packing, cell->route),
                            (gint64)cell->amounts.of[MEASURE_COUNT],
                            (gint64)cell->amounts.of[MEASURE_BYTES],
                            (gint64)cell->amounts.of[MEASURE_NS]};
            for (gsize j = 0; j < G_N_ELEMENTS(names); j++)
                json_array_add_int_element(columns[j], row[j]);
        }
    }
}

/* Halves the number of stacks until the rows are few enough. Every second round also halves the
 * number of buckets. */
static GPtrArray *fit_rows(struct packing *packing, JsonObject *root)
{
    guint64 width_ns = FIRST_BUCKET_NS;
    while (packing->span_ns / width_ns >= BUCKET_LIMIT)
        width_ns *= 2;
    width_ns = align_buckets(packing, width_ns);
    for (guint round = 0;; round++) {
        guint limit = STACK_LIMIT >> round;
        choose_stacks(packing, limit);
        GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
        guint rows = 0;
        for (guint i = 0; i < packing->tallies->len; i++)
            g_ptr_array_add(tables, merge_rows(packing, tally_of(packing, i), &rows));
        if (rows <= ROW_LIMIT || limit <= FEWEST_STACKS) {
            json_object_set_double_member(root, "merged_share", packing->threshold);
            json_set_number(root, "bucket_ns", width_ns);
            return tables;
        }
        g_ptr_array_unref(tables);
        width_ns = align_buckets(packing, round % 2 == 1 ? 2 * width_ns : width_ns);
    }
}

static void add_tables(struct packing *packing, JsonObject *root)
{
    g_autoptr(GPtrArray) tables = fit_rows(packing, root);
    JsonArray *table_list = json_add_array(root, "tables");
    for (guint i = 0; i < tables->len; i++) {
        const GPtrArray *buckets = g_ptr_array_index(tables, i);
        JsonObject *table = json_append_object(table_list);
        add_rows(packing, table, buckets);
        if (!tally_of(packing, i)->buckets)
            add_variances(table, g_ptr_array_index(buckets, 0));
    }

    JsonArray *list = json_add_array(root, "recorded");
    for (guint i = 0; i < packing->metrics->len; i++) {
        const struct metric *metric = g_ptr_array_index(packing->metrics, i);
        guint table = 0;
        g_ptr_array_find(packing->tallies, profile_tally(packing->profile, metric), &table);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "name", metric->name);
        json_set_number(object, "table", table);
        json_set_number(object, "samples",
                        profile_sample_count(packing->profile, metric_topic(metric)));
        describe_population(json_add_object(object, "population"),
                            &packing->profile->populations[metric_topic(metric)->id],
                            metric->measure);
    }
}

static void choose_metrics(struct packing *packing)
{
    g_autoptr(GPtrArray) metrics = named_metrics();
    for (guint i = 0; i < metrics->len; i++) {
        const struct metric *metric = g_ptr_array_index(metrics, i);
        struct tally *tally = profile_tally(packing->profile, metric);
        if (tally_is_empty(tally))
            continue;
        g_ptr_array_add(packing->metrics, (gpointer)metric);
        if (!g_ptr_array_find(packing->tallies, tally, NULL))
            g_ptr_array_add(packing->tallies, tally);
        weigh_stacks(packing, metric);
    }
}

GHashTable *add_stack_data(JsonObject *root, struct profile *profile, guint64 span_ns)
{
    guint stack_count = profile->catalog->stacks->len;
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    g_autoptr(GPtrArray) tallies = g_ptr_array_new();
    g_autofree double *shares = g_new0(double, stack_count);
    g_autofree const struct stack **shown = g_new(const struct stack *, stack_count);
    GHashTable *symbol_numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stack_numbers = g_hash_table_new(NULL, NULL);
    JsonObject *stacks = json_add_object(root, "stacks");
    struct packing packing = {.profile = profile,
                              .span_ns = span_ns,
                              .metrics = metrics,
                              .tallies = tallies,
                              .stack_count = stack_count,
                              .shares = shares,
                              .shown = shown,
                              .merged = catalog_symbol(profile->catalog, "[merged frames]", ""),
                              .symbol_numbers = symbol_numbers,
                              .stack_numbers = stack_numbers};
    packing.symbols = json_add_array(root, "symbols");
    packing.parents = json_add_array(stacks, "back_to_parent");
    packing.methods = json_add_array(stacks, "symbol");
    choose_metrics(&packing);
    add_tables(&packing, root);
    return symbol_numbers;
}
