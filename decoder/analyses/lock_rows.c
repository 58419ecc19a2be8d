#include "decoder/analyses/lock_rows.h"

#include "decoder/analyses/wait_kinds.h"
#include "decoder/model/order.h"

static gboolean is_among(const GPtrArray *culprits, const struct symbol *method)
{
    for (guint i = 0; i < culprits->len; i++)
        if (((const struct culprit *)g_ptr_array_index(culprits, i))->method == method)
            return TRUE;
    return FALSE;
}

static gboolean waits_for_lock(const struct stack *stack)
{
    return stack->method && g_str_equal(stack->method->name, WAITING_FOR_LOCK);
}

/* No stack tells which of its methods took the lock. One that has also waited for it is the best
 * guess, and otherwise the program frame. */
struct lock_holder blame_holder(const struct stack *stack, const GPtrArray *waiters,
                                struct catalog *catalog)
{
    struct blame blame = blame_stack(stack, catalog);
    struct lock_holder holder = {
        .method = blame.method, .wait = name_of_wait(stack), .callee = blame.beneath};
    if (waits_for_lock(stack))
        holder.wait = "a wait for another lock";
    else if (blame.beneath && !is_waiting_frame(blame.beneath))
        holder.wait = NULL; /* a library's call says more than how that library waits */
    if (!blame.frame)
        return holder;
    holder.line = blame.frame->location;
    const struct symbol *callee = NULL;
    for (const struct stack *frame = blame.frame; waiters && frame->method; frame = frame->parent) {
        if (frame->method->role != ROLE_PROGRAM)
            continue;
        if (is_among(waiters, frame->method)) {
            holder.method = frame->method;
            holder.line = frame->location;
            holder.callee = callee ? callee : holder.callee;
            break;
        }
        callee = frame->method;
    }
    return holder;
}

DEFINE_ORDER(longer_first, lock_holder, ns, DESCENDING)

/* The line is that of the heaviest stack. Beyond the limit, only known holders get more time. */
static void add_sample(GArray *holders, struct lock_holder found, const struct cell *cell)
{
    const guint limit = 256;
    guint i = 0;
    for (; i < holders->len; i++) {
        const struct lock_holder *known = &g_array_index(holders, struct lock_holder, i);
        if (known->method == found.method && known->wait == found.wait &&
            (found.wait || known->callee == found.callee))
            break;
    }
    if (i == limit)
        return;
    if (i == holders->len)
        g_array_append_val(holders, found);
    struct lock_holder *holder = &g_array_index(holders, struct lock_holder, i);
    guint64 ns = cell->amounts.of[MEASURE_NS];
    holder->ns += ns;
    if (!holder->heaviest || ns > holder->heaviest->amounts.of[MEASURE_NS]) {
        holder->heaviest = cell;
        holder->line = found.line;
    }
}

/* Samples may stand for a little more than all the waiting, or for less if some holders were not
 * seen. Where a filter keeps a part of the waits, each holder gets its share of that part. */
static void scale_holders(struct lock_row *row)
{
    double whole = (double)MAX(row->lock->waited_ns, row->lock->sampled_ns);
    for (guint i = 0; i < row->holders->len; i++) {
        struct lock_holder *holder = &g_array_index(row->holders, struct lock_holder, i);
        double share = MIN((double)holder->ns / MAX(whole, 1), 1);
        holder->ns = (guint64)(share * (double)MIN(row->amounts.of[MEASURE_NS], G_MAXINT64));
    }
    g_array_sort(row->holders, longer_first);
}

static void free_row(gpointer data)
{
    struct lock_row *row = data;
    g_ptr_array_unref(row->cells);
    g_clear_pointer(&row->waiters, g_ptr_array_unref);
    g_array_unref(row->holders);
    g_free(row);
}

DEFINE_POINTER_ORDER(longer_waits_first, lock_row, amounts.of[MEASURE_NS], DESCENDING)

static GPtrArray *rows_of_waits(const struct tally *waits)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    g_autoptr(GHashTable) by_lock = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < waits->cells->len; i++) {
        struct cell *cell = g_ptr_array_index(waits->cells, i);
        struct lock_row *row = g_hash_table_lookup(by_lock, cell->class);
        if (!row) {
            row = g_new(struct lock_row, 1);
            *row =
                (struct lock_row){.lock = lock_of_cell(cell),
                                  .cells = g_ptr_array_new(),
                                  .holders = g_array_new(FALSE, FALSE, sizeof(struct lock_holder))};
            g_hash_table_insert(by_lock, (gpointer)cell->class, row);
            g_ptr_array_add(rows, row);
        }
        amounts_add(&row->amounts, &cell->amounts);
        g_ptr_array_add(row->cells, cell);
    }
    g_ptr_array_sort(rows, longer_waits_first);
    return rows;
}

GPtrArray *rank_locks(const struct locks *locks, guint limit, guint *count)
{
    GPtrArray *rows = rows_of_waits(locks->waits);
    if (count)
        *count = rows->len;
    g_ptr_array_set_size(rows, (gint)MIN(rows->len, limit));
    g_autoptr(GHashTable) by_lock = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rows->len; i++) {
        struct lock_row *row = g_ptr_array_index(rows, i);
        row->waiters = rank_culprits(row->cells, locks->catalog, MEASURE_NS);
        g_hash_table_insert(by_lock, (gpointer)row->lock, row);
    }
    for (guint i = 0; i < locks->holders->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(locks->holders->cells, i);
        struct lock_row *row = g_hash_table_lookup(by_lock, lock_of_cell(cell));
        if (row)
            add_sample(row->holders, blame_holder(cell->stack, row->waiters, locks->catalog), cell);
    }
    for (guint i = 0; i < rows->len; i++)
        scale_holders(g_ptr_array_index(rows, i));
    return rows;
}
