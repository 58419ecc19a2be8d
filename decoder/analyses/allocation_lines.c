#include "decoder/analyses/allocation_lines.h"

#include "decoder/analyses/attribution.h"

#include <math.h>

/* Samples that can stand for the same cells, and differ in their lines. */
struct division {
    gconstpointer keys[3];
    GArray *parts;
    struct amounts total;
    double phase; /* decides the rounding, and moves on so that small cells are divided fairly */
};

struct part {
    gconstpointer place; /* a whole stack, or the location of the program frame */
    struct amounts amounts;
};

static guint hash_division(gconstpointer key)
{
    const struct division *division = key;
    return hash_pointers(division->keys[0], division->keys[1], division->keys[2]);
}

static gboolean divisions_equal(gconstpointer a, gconstpointer b)
{
    const struct division *first = a;
    return memcmp(first->keys, ((const struct division *)b)->keys, sizeof first->keys) == 0;
}

static void free_division(gpointer data)
{
    struct division *division = data;
    g_array_unref(division->parts);
    g_free(division);
}

static struct division key_of_stack(const struct cell *cell)
{
    return (struct division){.keys = {cell->class, cell->stack->plain}};
}

static struct division key_of_program_frame(const struct cell *cell, const struct stack *program)
{
    const struct symbol *callee = NULL;
    for (const struct stack *stack = cell->stack; stack != program; stack = stack->parent)
        callee = stack->method;
    return (struct division){.keys = {cell->class, program->method, callee}};
}

static void add_part(GHashTable *divisions, struct division key, struct part part)
{
    struct division *division = g_hash_table_lookup(divisions, &key);
    if (!division) {
        key.parts = g_array_new(FALSE, FALSE, sizeof part);
        key.phase = 0.5;
        division = g_memdup2(&key, sizeof key);
        g_hash_table_add(divisions, division);
    }
    amounts_add(&division->total, &part.amounts);
    for (guint i = 0; i < division->parts->len; i++) {
        struct part *known = &g_array_index(division->parts, struct part, i);
        if (known->place == part.place) {
            amounts_add(&known->amounts, &part.amounts);
            return;
        }
    }
    g_array_append_val(division->parts, part);
}

static GHashTable *find_divisions(const struct tally *samples)
{
    GHashTable *divisions =
        g_hash_table_new_full(hash_division, divisions_equal, free_division, NULL);
    for (guint i = 0; i < samples->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(samples->cells, i);
        add_part(divisions, key_of_stack(cell), (struct part){cell->stack, cell->amounts});
        const struct stack *program = program_frame(cell->stack);
        if (program && program->location)
            add_part(divisions, key_of_program_frame(cell, program),
                     (struct part){program->location, cell->amounts});
    }
    return divisions;
}

/* Returns STACK with LOCATION in the frame PROGRAM. */
static const struct stack *with_location(const struct stack *stack, const struct stack *program,
                                         const struct location *location, struct catalog *catalog)
{
    g_autoptr(GPtrArray) callees = g_ptr_array_new();
    for (; stack != program; stack = stack->parent)
        g_ptr_array_add(callees, (gpointer)stack->method);
    stack = catalog_stack_at(catalog, program->parent, (struct frame){program->method, location});
    for (guint i = callees->len; i-- > 0;)
        stack = catalog_stack(catalog, stack, g_ptr_array_index(callees, i));
    return stack;
}

/* What the parts with the sum SAMPLED get of WHOLE. Bytes go in steps of an average object. */
static struct amounts share_of(const struct amounts *whole, const struct division *division,
                               const struct amounts *sampled)
{
    struct amounts share = {0};
    double objects = (double)whole->of[MEASURE_COUNT];
    for (enum measure by = MEASURE_COUNT; by <= MEASURE_BYTES; by++) {
        double fraction = (double)sampled->of[by] / (double)division->total.of[by];
        double steps = floor(fraction * objects + division->phase);
        share.of[by] = steps < objects ? (guint64)round(steps / objects * (double)whole->of[by])
                                       : whole->of[by];
    }
    return share;
}

/* PROGRAM is null if the division's places are whole stacks. The cell keeps nothing. */
static void divide(struct tally *tally, struct cell *cell, struct division *division,
                   const struct stack *program, struct catalog *catalog)
{
    const double golden_ratio = 1.618033988749895;
    struct amounts whole = cell->amounts;
    struct amounts sampled = {0};
    struct amounts given = {0};
    cell->amounts = given;
    for (guint i = 0; i < division->parts->len; i++) {
        const struct part *part = &g_array_index(division->parts, struct part, i);
        amounts_add(&sampled, &part->amounts);
        struct amounts due =
            i + 1 < division->parts->len ? share_of(&whole, division, &sampled) : whole;
        struct amounts more = due;
        for (int measure = 0; measure < MEASURE_LIMIT; measure++)
            more.of[measure] -= given.of[measure];
        given = due;
        if (more.of[MEASURE_COUNT] == 0 && more.of[MEASURE_BYTES] == 0)
            continue;
        const struct stack *stack =
            program ? with_location(cell->stack, program, part->place, catalog) : part->place;
        amounts_add(&tally_cell(tally, cell->thread, stack, cell->class, cell->route)->amounts,
                    &more);
    }
    division->phase = fmod(division->phase + golden_ratio, 1);
}

static gboolean keep_any(const struct cell *cell G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    return TRUE;
}

static void divide_cells(struct tally *tally, GHashTable *divisions, struct catalog *catalog)
{
    for (guint i = 0, count = tally->cells->len; i < count; i++) {
        struct cell *cell = g_ptr_array_index(tally->cells, i);
        if (cell->stack != cell->stack->plain)
            continue;
        struct division key = key_of_stack(cell);
        struct division *division = g_hash_table_lookup(divisions, &key);
        const struct stack *program = division ? NULL : program_frame(cell->stack);
        if (program) {
            key = key_of_program_frame(cell, program);
            division = g_hash_table_lookup(divisions, &key);
        }
        if (division)
            divide(tally, cell, division, program, catalog);
    }
}

/* The whole becomes the sum of its divided buckets, as it would round differently by itself. */
static void divide_buckets(struct tally *tally, GHashTable *divisions, struct catalog *catalog)
{
    for (guint i = 0; i < tally->cells->len; i++)
        ((struct cell *)g_ptr_array_index(tally->cells, i))->amounts = (struct amounts){0};
    for (int i = 0; i < BUCKET_LIMIT; i++) {
        struct tally *bucket = tally->buckets->at[i];
        if (!bucket)
            continue;
        divide_cells(bucket, divisions, catalog);
        for (guint j = 0; j < bucket->cells->len; j++) {
            const struct cell *cell = g_ptr_array_index(bucket->cells, j);
            amounts_add(tally_at_keys(tally, cell), &cell->amounts);
        }
    }
}

void divide_among_lines(struct tally *tally, const struct tally *samples, struct catalog *catalog)
{
    if (tally_is_empty(samples))
        return;
    g_autoptr(GHashTable) divisions = find_divisions(samples);
    if (tally->buckets)
        divide_buckets(tally, divisions, catalog);
    else
        divide_cells(tally, divisions, catalog);
    tally_retain(tally, keep_any, NULL);
}
