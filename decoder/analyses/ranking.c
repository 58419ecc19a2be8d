#include "decoder/analyses/ranking.h"

#include "decoder/analyses/attribution.h"
#include "decoder/analyses/subtrees.h"
#include "decoder/model/order.h"

static void free_row(gpointer data)
{
    struct row *row = data;
    g_ptr_array_unref(row->cells);
    g_free(row);
}

/* Rows under construction, also reachable by their symbol's index. */
struct table {
    GPtrArray *rows;
    struct row **by_symbol;
};

static struct table table_new(const struct catalog *catalog)
{
    return (struct table){g_ptr_array_new_with_free_func(free_row),
                          g_new0(struct row *, catalog->symbols->len)};
}

static struct row *row_of(struct table table, const struct symbol *symbol)
{
    struct row **row = &table.by_symbol[symbol->index];
    if (!*row) {
        *row = g_new0(struct row, 1);
        (*row)->symbol = symbol;
        (*row)->cells = g_ptr_array_new();
        g_ptr_array_add(table.rows, *row);
    }
    return *row;
}

static void add_cell(struct row *row, struct cell *cell)
{
    amounts_add(&row->self, &cell->amounts);
    g_ptr_array_add(row->cells, cell);
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const struct row *first = *(struct row *const *)a;
    const struct row *second = *(struct row *const *)b;
    int order = DESCENDING(first->weight, second->weight);
    order = order ? order : DESCENDING(first->total_weight, second->total_weight);
    return order ? order : symbol_compare(first->symbol, second->symbol);
}

static GPtrArray *table_finish(struct table table, enum measure by)
{
    for (guint i = 0; i < table.rows->len; i++) {
        struct row *row = g_ptr_array_index(table.rows, i);
        row->weight = row->self.of[by];
        row->total_weight = row->total.of[by];
    }
    g_ptr_array_sort(table.rows, compare_rows);
    g_free(table.by_symbol);
    return table.rows;
}

GPtrArray *rank_classes(const struct tally *tally, const struct catalog *catalog, enum measure by)
{
    struct table table = table_new(catalog);
    for (guint i = 0; i < tally->cells->len; i++) {
        struct cell *cell = g_ptr_array_index(tally->cells, i);
        if (cell->class)
            add_cell(row_of(table, cell->class), cell);
    }
    return table_finish(table, by);
}

/* A method's total is the sum of the subtrees at which it first appears on the way down. */
static void add_totals(struct table table, const struct subtree *trees,
                       const struct catalog *catalog)
{
    g_autofree guint *open_count = g_new0(guint, catalog->symbols->len);
    guint next = trees[0].first_child;
    while (next != 0) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, next);
        if (open_count[stack->method->index]++ == 0)
            amounts_add(&row_of(table, stack->method)->total, &trees[next].amounts);
        for (next = trees[next].first_child; next == 0 && stack->parent; stack = stack->parent) {
            open_count[stack->method->index]--;
            next = trees[stack->index].next_sibling;
        }
    }
}

GPtrArray *rank_methods(const struct tally *tally, const struct catalog *catalog, enum measure by)
{
    struct table table = table_new(catalog);
    if (tally->cells->len == 0)
        return table_finish(table, by);

    for (guint i = 0; i < tally->cells->len; i++) {
        struct cell *cell = g_ptr_array_index(tally->cells, i);
        add_cell(row_of(table, cell->stack->method ? cell->stack->method : catalog->unknown), cell);
    }
    g_autofree struct subtree *trees = sum_subtrees(tally, catalog);
    add_totals(table, trees, catalog);
    return table_finish(table, by);
}

GPtrArray *rank_rows(const struct tally *tally, const struct catalog *catalog, gboolean by_class,
                     enum measure by)
{
    return by_class ? rank_classes(tally, catalog, by) : rank_methods(tally, catalog, by);
}

DEFINE_POINTER_ORDER(more_total_first, row, total_weight, DESCENDING)

void sort_by_total(GPtrArray *rows)
{
    g_ptr_array_sort(rows, more_total_first);
}

struct amounts total_beneath(const struct tally *tally, const char *name)
{
    struct amounts total = {0};
    for (guint i = 0; i < tally->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(tally->cells, i);
        const struct stack *stack = cell->stack;
        while (stack->method && !g_str_equal(stack->method->name, name))
            stack = stack->parent;
        if (stack->method)
            amounts_add(&total, &cell->amounts);
    }
    return total;
}

static gboolean is_skipped(const struct stack_group *group, const struct symbol *caller)
{
    if (caller->role == ROLE_PLUMBING || caller->role == ROLE_RESUMER)
        return !group->keeps_plumbing;
    return caller->role == ROLE_GLUE ||
           (caller->kind == SYMBOL_NATIVE && caller->role != ROLE_PROGRAM);
}

const struct stack *group_caller(const struct stack_group *group, const struct stack *stack)
{
    do
        stack = stack->parent;
    while (group->depth != G_MAXUINT && stack->method && is_skipped(group, stack->method));
    return stack;
}

/* Null if the stack has no program frame, or that is among the group's frames. */
static const struct stack *distant_program_frame(const struct stack_group *group)
{
    const struct stack *program = program_frame(group->stack);
    const struct stack *stack = group->stack;
    for (guint i = 0; program && i < group->depth; i++, stack = group_caller(group, stack))
        if (stack == program)
            return NULL;
    return program;
}

static guint hash_group(gconstpointer key)
{
    const struct stack_group *group = key;
    guint hash = group->program ? group->program->method->index : 0;
    const struct stack *stack = group->stack;
    for (guint i = 0; i < group->depth && stack->method; i++, stack = group_caller(group, stack))
        hash = hash * 31 + hash_pointers(stack->method, stack->location, NULL);
    return hash;
}

static int compare_frames(const struct stack_group *first, const struct stack_group *second)
{
    const struct stack *a = first->stack;
    const struct stack *b = second->stack;
    for (guint i = 0; i < first->depth && a != b;
         i++, a = group_caller(first, a), b = group_caller(second, b)) {
        if (!a->method || !b->method)
            return a->method ? 1 : -1;
        if (a->method != b->method)
            return symbol_compare(a->method, b->method);
        if (a->location != b->location)
            return location_compare(a->location, b->location);
    }
    a = first->program;
    b = second->program;
    if (!a || !b)
        return ASCENDING(a != NULL, b != NULL);
    int order = symbol_compare(a->method, b->method);
    return order ? order : location_compare(a->location, b->location);
}

static gboolean groups_equal(gconstpointer a, gconstpointer b)
{
    return compare_frames(a, b) == 0;
}

static int compare_groups(gconstpointer a, gconstpointer b)
{
    const struct stack_group *first = *(struct stack_group *const *)a;
    const struct stack_group *second = *(struct stack_group *const *)b;
    int order = DESCENDING(first->weight, second->weight);
    return order ? order : compare_frames(first, second);
}

GPtrArray *rank_stacks(const struct row *row, struct stack_group shape, enum measure by)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) set = g_hash_table_new(hash_group, groups_equal);
    for (guint i = 0; i < row->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(row->cells, i);
        struct stack_group key = shape;
        key.stack = cell->stack;
        key.program = shape.adds_program ? distant_program_frame(&key) : NULL;
        struct stack_group *group = g_hash_table_lookup(set, &key);
        if (!group) {
            group = g_memdup2(&key, sizeof key);
            g_hash_table_add(set, group);
            g_ptr_array_add(groups, group);
        }
        amounts_add(&group->amounts, &cell->amounts);
        group->weight = group->amounts.of[by];
    }
    g_ptr_array_sort(groups, compare_groups);
    return groups;
}
