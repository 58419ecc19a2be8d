#include "decoder/analyses/attribution.h"

#include "decoder/model/order.h"

/* What one pass over a stack finds, from its innermost frame to the program's. */
struct descent {
    const struct stack *program;
    const struct stack *end;       /* the frame at which it stopped */
    const struct symbol *callee;   /* the outermost frame that tells what was done */
    const struct symbol *activity; /* [GC] or [JIT] */
    const struct symbol *library;  /* the outermost managed method that has an assembly */
    const struct symbol *managed;  /* the innermost managed method */
    const struct symbol *native;   /* the innermost named function */
};

static struct descent descend(const struct stack *stack)
{
    struct descent found = {0};
    for (; stack->method && !(stack->cut && stack->depth == 1); stack = stack->parent) {
        const struct symbol *method = stack->method;
        if (method->role == ROLE_PROGRAM) {
            found.program = stack;
            break;
        }
        if (method->role == ROLE_RESUMER && found.library)
            break;
        if (method->role == ROLE_RECORDER && !found.managed)
            found.callee = found.native = NULL;
        if (method->role == ROLE_GLUE || method->role == ROLE_RECORDER)
            continue;
        if (method->role == ROLE_ACTIVITY)
            found.activity = method;
        else if (method->kind == SYMBOL_MANAGED && !found.managed)
            found.managed = method;
        if (method->role == ROLE_PLUMBING || method->role == ROLE_RESUMER)
            continue;
        found.callee = method;
        if (method->kind == SYMBOL_NATIVE && !found.native)
            found.native = method;
        if (method->kind == SYMBOL_MANAGED && *method->assembly)
            found.library = method;
    }
    found.end = stack;
    return found;
}

const struct stack *program_frame(const struct stack *stack)
{
    return descend(stack).program;
}

const struct stack *last_blamable_frame(const struct stack *stack)
{
    return descend(stack).end;
}

static const struct symbol *assembly_stand_in(struct catalog *catalog, const struct symbol *method)
{
    g_autofree char *name = g_strdup_printf("[%s]", method->assembly);
    return catalog_symbol(catalog, name, method->assembly);
}

struct blame blame_stack(const struct stack *stack, struct catalog *catalog)
{
    struct descent found = descend(stack);
    if (found.program)
        return (struct blame){found.program->method, found.program, found.callee};
    if (found.activity)
        return (struct blame){.method = found.activity};
    const struct symbol *method = found.library ? found.library : found.managed;
    if (method && *method->assembly)
        return (struct blame){assembly_stand_in(catalog, method), NULL, method};
    if (method)
        return (struct blame){.method = method};
    return (struct blame){catalog_symbol(catalog, UNNAMED_CODE, ""), NULL, found.native};
}

/* Finds the key with the most weight. Of equals, the one that got there first stays. */
struct vote {
    GHashTable *weights;
    gconstpointer winner;
    guint64 weight;
};

static void vote_for(struct vote *vote, gconstpointer key, guint64 weight)
{
    guint64 *sum = g_hash_table_lookup(vote->weights, key);
    if (!sum) {
        sum = g_new0(guint64, 1);
        g_hash_table_insert(vote->weights, (gpointer)key, sum);
    }
    *sum += weight;
    if (*sum > vote->weight) {
        vote->winner = key;
        vote->weight = *sum;
    }
}

static struct vote vote_new(void)
{
    return (struct vote){.weights = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

struct candidate {
    struct culprit culprit;
    struct vote line;
    struct vote beneath;
    struct vote class;
};

static void free_culprit(gpointer data)
{
    struct culprit *culprit = data;
    g_ptr_array_unref(culprit->cells);
    g_free(culprit);
}

static struct candidate *new_candidate(const struct symbol *method)
{
    struct candidate candidate = {
        {.method = method, .cells = g_ptr_array_new()}, vote_new(), vote_new(), vote_new()};
    return g_memdup2(&candidate, sizeof candidate);
}

static void count_votes(struct candidate *candidate)
{
    struct culprit *culprit = &candidate->culprit;
    culprit->line = candidate->line.winner;
    culprit->line_weight = candidate->line.weight;
    culprit->beneath = candidate->beneath.winner;
    culprit->beneath_weight = culprit->beneath ? candidate->beneath.weight : 0;
    culprit->class = candidate->class.winner;
    culprit->class_weight = candidate->class.weight;
    g_hash_table_unref(candidate->line.weights);
    g_hash_table_unref(candidate->beneath.weights);
    g_hash_table_unref(candidate->class.weights);
}

static int heavier_first(gconstpointer a, gconstpointer b)
{
    const struct culprit *first = *(struct culprit *const *)a;
    const struct culprit *second = *(struct culprit *const *)b;
    int order = DESCENDING(first->weight, second->weight);
    return order ? order : symbol_compare(first->method, second->method);
}

GPtrArray *rank_culprits(const GPtrArray *cells, struct catalog *catalog, enum measure by)
{
    GPtrArray *culprits = g_ptr_array_new_with_free_func(free_culprit);
    g_autoptr(GHashTable) by_method = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < cells->len; i++) {
        struct cell *cell = g_ptr_array_index(cells, i);
        struct blame blame = blame_stack(cell->stack, catalog);
        struct candidate *candidate = g_hash_table_lookup(by_method, blame.method);
        if (!candidate) {
            candidate = new_candidate(blame.method);
            g_hash_table_insert(by_method, (gpointer)blame.method, candidate);
            g_ptr_array_add(culprits, candidate);
        }
        guint64 weight = cell->amounts.of[by];
        amounts_add(&candidate->culprit.amounts, &cell->amounts);
        candidate->culprit.weight += weight;
        g_ptr_array_add(candidate->culprit.cells, cell);
        vote_for(&candidate->beneath, blame.beneath, weight);
        if (blame.frame && blame.frame->location)
            vote_for(&candidate->line, blame.frame->location, weight);
        if (cell->class)
            vote_for(&candidate->class, cell->class, weight);
    }
    for (guint i = 0; i < culprits->len; i++)
        count_votes(g_ptr_array_index(culprits, i));
    g_ptr_array_sort(culprits, heavier_first);
    return culprits;
}
