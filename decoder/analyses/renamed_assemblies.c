#include "decoder/analyses/renamed_assemblies.h"

struct side {
    struct profile *profile;
    GPtrArray *unmatched;     /* the symbols in assemblies that the other side lacks */
    GHashTable *replacements; /* by symbol, another of the same catalog */
};

/* Returns the text by which SYMBOL is matched. The caller frees it. */
typedef char *key_maker(const struct symbol *symbol);

static char *plain_name(const struct symbol *symbol)
{
    return g_strdup(symbol->name);
}

static char *name_without_assembly(const struct symbol *symbol)
{
    g_autofree char *assembly = g_strdup(symbol->assembly);
    drop_assembly_extension(assembly);
    GString *name = g_string_new(symbol->name);
    if (*assembly)
        g_string_replace(name, assembly, "*", 0);
    return g_string_free(name, FALSE);
}

static struct side side_new(struct profile *profile, const struct catalog *other)
{
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < other->symbols->len; i++) {
        const struct symbol *symbol = g_ptr_array_index(other->symbols, i);
        g_hash_table_add(shared, (gpointer)symbol->assembly);
    }
    struct side side = {profile, g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
    const GPtrArray *symbols = profile->catalog->symbols;
    for (guint i = 0; i < symbols->len; i++) {
        struct symbol *symbol = g_ptr_array_index(symbols, i);
        if (!g_hash_table_contains(shared, symbol->assembly))
            g_ptr_array_add(side.unmatched, symbol);
    }
    return side;
}

/* Returns the first unmatched symbol of SIDE for each key. */
static GHashTable *index_unmatched(const struct side *side, key_maker *key_of)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = side->unmatched->len; i-- > 0;)
        g_hash_table_insert(index, key_of(side->unmatched->pdata[i]), side->unmatched->pdata[i]);
    return index;
}

/* Returns the symbol of CATALOG that has the names of MODEL. A new one is like OWN in the rest. */
static struct symbol *symbol_like(struct catalog *catalog, const struct symbol *model,
                                  const struct symbol *own)
{
    struct symbol *symbol = catalog_symbol(catalog, model->name, model->assembly);
    symbol->kind = own->kind;
    if (!symbol->start)
        symbol->start = own->start;
    return symbol;
}

/* The symbols whose key both sides have take the names that the later run has for it. */
static void match_by(struct side sides[2], key_maker *key_of)
{
    g_autoptr(GHashTable) earlier = index_unmatched(&sides[0], key_of);
    g_autoptr(GHashTable) later = index_unmatched(&sides[1], key_of);
    for (struct side *side = sides; side < sides + 2; side++) {
        for (guint i = side->unmatched->len; i-- > 0;) {
            struct symbol *symbol = g_ptr_array_index(side->unmatched, i);
            g_autofree char *key = key_of(symbol);
            const struct symbol *model = g_hash_table_lookup(later, key);
            if (!model || !g_hash_table_contains(earlier, key))
                continue;
            g_hash_table_insert(side->replacements, symbol,
                                symbol_like(side->profile->catalog, model, symbol));
            g_ptr_array_remove_index_fast(side->unmatched, i);
        }
    }
}

static const struct symbol *replacement_of(const struct side *side, const struct symbol *symbol)
{
    const struct symbol *replacement = g_hash_table_lookup(side->replacements, symbol);
    return replacement ? replacement : symbol;
}

static gboolean keep_any(const struct cell *cell G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    return TRUE;
}

/* STACKS has the replacement of each stack, by index. */
static void move_cells(const struct side *side, struct tally *tally, const struct stack **stacks)
{
    for (guint i = 0, count = tally->cells->len; i < count; i++) {
        struct cell *cell = g_ptr_array_index(tally->cells, i);
        struct amounts amounts = cell->amounts;
        cell->amounts = (struct amounts){0};
        amounts_add(&tally_cell(tally, cell->thread, stacks[cell->stack->index],
                                replacement_of(side, cell->class), cell->route)
                         ->amounts,
                    &amounts);
    }
    tally_retain(tally, keep_any, NULL);
}

static void replace_symbols(const struct side *side)
{
    struct catalog *catalog = side->profile->catalog;
    guint count = catalog->stacks->len;
    g_autofree const struct stack **stacks = g_new(const struct stack *, count);
    stacks[0] = catalog->root;
    for (guint i = 1; i < count; i++) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        stacks[i] =
            catalog_stack_at(catalog, stacks[stack->parent->index],
                             (struct frame){replacement_of(side, stack->method), stack->location});
    }
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        if (side->profile->tallies[topic])
            move_cells(side, side->profile->tallies[topic], stacks);
}

void match_renamed_assemblies(struct profile *before, struct profile *after)
{
    struct side sides[] = {side_new(before, after->catalog), side_new(after, before->catalog)};
    match_by(sides, plain_name);
    match_by(sides, name_without_assembly);
    for (struct side *side = sides; side < sides + 2; side++) {
        if (g_hash_table_size(side->replacements) > 0)
            replace_symbols(side);
        g_hash_table_unref(side->replacements);
        g_ptr_array_unref(side->unmatched);
    }
}
