#include "decoder/readers/mlpd/code.h"

#include "decoder/readers/mlpd/starts.h"

enum {
    NEIGHBOURHOOD = 4096 /* how far mprof-report extends a symbol */
};

struct range {
    guint64 start;
    guint64 size;
    guint64 method;
    const char *function; /* null for a method */
};

GTree *mlpd_code_new(void)
{
    return g_tree_new_full(compare_starts, NULL, g_free, NULL);
}

void mlpd_code_define(GTree *code, struct catalog *catalog, const struct record *record)
{
    const guint64 *numbers = record->numbers;
    struct range range =
        record->code == MLPD_METHOD
            ? (struct range){numbers[1], numbers[2], numbers[0], NULL}
            : (struct range){numbers[0], numbers[1], 0, catalog_text(catalog, record->texts[0])};
    if (range.start)
        g_tree_replace(code, g_memdup2(&range, sizeof range), NULL);
}

/* Mono's symbols have no size, and are often just the nearest exported name. */
static const struct symbol *native_symbol(struct catalog *catalog, const struct range *range,
                                          guint64 address)
{
    gboolean is_near = range && range->function && address - range->start < NEIGHBOURHOOD;
    g_autofree char *name = !is_near ? g_strdup(UNNAMED_CODE)
                            : address - range->start < range->size
                                ? g_strdup(range->function)
                                : g_strdup_printf("[near %s]", range->function);
    struct symbol *symbol = catalog_symbol(catalog, name, "native");
    symbol->kind = SYMBOL_NATIVE;
    return symbol;
}

const struct stack *mlpd_code_extend(GTree *code, struct catalog *catalog, struct mlpd_names *names,
                                     const struct stack *managed, guint64 address)
{
    const struct range *range = last_starting_by(code, address);
    const struct symbol *leaf = range && !range->function && address - range->start < range->size
                                    ? mlpd_method(names, range->method)
                                    : native_symbol(catalog, range, address);
    return managed->method == leaf ? managed : catalog_stack(catalog, managed, leaf);
}
