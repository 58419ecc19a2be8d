/* The sums of one topic, by thread, stack, class and route. */
#ifndef DECODER_MODEL_TALLY_H
#define DECODER_MODEL_TALLY_H

#include "decoder/model/recording.h"

enum measure {
    MEASURE_COUNT,
    MEASURE_BYTES,
    MEASURE_NS,
    MEASURE_LIMIT
};

struct amounts {
    guint64 of[MEASURE_LIMIT];
    double variance[MEASURE_LIMIT]; /* of each, if chance plays a part; see analyses/noise.h */
};

static inline void amounts_add(struct amounts *sum, const struct amounts *more)
{
    for (int measure = 0; measure < MEASURE_LIMIT; measure++) {
        sum->of[measure] += more->of[measure];
        sum->variance[measure] += more->variance[measure];
    }
}

struct cell {
    const struct thread *thread;
    const struct stack *stack;
    const struct symbol *class; /* null for topics that have none */
    const struct symbol *route; /* null outside requests */
    struct amounts amounts;
};

enum {
    TALLY_RECENT_CELLS = 4096,
    BUCKET_LIMIT = 128,
    FIRST_BUCKET_NS = 125000 /* doubles into whole milliseconds */
};

/* A tally's sums over time, in buckets of equal width. The width doubles whenever the log outgrows
 * them. */
struct buckets {
    guint64 origin_ns;
    guint64 width_ns;
    guint recent;                   /* the index that was last looked up */
    struct tally *at[BUCKET_LIMIT]; /* null where nothing happened */
};

struct tally {
    GPtrArray *cells; /* in the order of first appearance */
    GHashTable *set;
    struct buckets *buckets;                 /* null unless asked for */
    struct cell *recent[TALLY_RECENT_CELLS]; /* spares most events the table's indirect calls */
};

struct tally *tally_new(void);
void tally_free(struct tally *tally);
struct cell *tally_find_or_add(struct tally *tally, struct cell key);

static inline guint hash_cell_keys(const struct thread *thread, const struct stack *stack,
                                   const struct symbol *class, const struct symbol *route)
{
    return hash_pointers(thread, stack, class) + (guint)((guintptr)route >> 4);
}

static inline gboolean cell_has_keys(const struct cell *cell, const struct thread *thread,
                                     const struct stack *stack, const struct symbol *class,
                                     const struct symbol *route)
{
    return cell->stack == stack && cell->thread == thread && cell->class == class &&
           cell->route == route;
}

/* Returns the cell with those keys if it was used recently, and otherwise null. */
static inline struct cell *tally_recent_cell(struct tally *tally, const struct thread *thread,
                                             const struct stack *stack, const struct symbol *class,
                                             const struct symbol *route)
{
    struct cell *cell =
        tally->recent[hash_cell_keys(thread, stack, class, route) % TALLY_RECENT_CELLS];
    return cell && cell_has_keys(cell, thread, stack, class, route) ? cell : NULL;
}

/* Returns the cell with those keys, adding it if there is none. */
static inline struct cell *tally_cell(struct tally *tally, const struct thread *thread,
                                      const struct stack *stack, const struct symbol *class,
                                      const struct symbol *route)
{
    struct cell *cell = tally_recent_cell(tally, thread, stack, class, route);
    if (!cell) {
        cell = tally_find_or_add(
            tally, (struct cell){.thread = thread, .stack = stack, .class = class, .route = route});
        tally->recent[hash_cell_keys(thread, stack, class, route) % TALLY_RECENT_CELLS] = cell;
    }
    return cell;
}

/* The amounts for those keys and no route. */
static inline struct amounts *tally_at(struct tally *tally, const struct thread *thread,
                                       const struct stack *stack, const struct symbol *class)
{
    return &tally_cell(tally, thread, stack, class, NULL)->amounts;
}

/* The amounts for all the keys of KEYS, which may be a cell of another tally. */
static inline struct amounts *tally_at_keys(struct tally *tally, const struct cell *keys)
{
    return &tally_cell(tally, keys->thread, keys->stack, keys->class, keys->route)->amounts;
}

/* Makes the tally keep buckets too. Call this before any event. No event may be earlier than
 * ORIGIN_NS. */
void tally_keep_buckets(struct tally *tally, guint64 origin_ns);

/* Returns the amounts for the keys of KEYS in the bucket that holds TIME_NS. They are valid until
 * the buckets are next used. */
struct amounts *buckets_at(struct buckets *buckets, const struct cell *keys, guint64 time_ns);

/* Spreads LENGTH_NS, which is not 0, over the buckets from FROM_NS on, COUNT times. */
void buckets_add_spans(struct buckets *buckets, const struct cell *keys, guint64 from_ns,
                       guint64 length_ns, guint64 count);

static inline void buckets_add_span(struct buckets *buckets, const struct cell *keys,
                                    guint64 from_ns, guint64 length_ns)
{
    buckets_add_spans(buckets, keys, from_ns, length_ns, 1);
}

/* Doubles the width of the buckets, by merging them in pairs. */
void buckets_widen(struct buckets *buckets);

/* Removes the cells that KEEP turns down, and those that are all zero, from the buckets too. */
void tally_retain(struct tally *tally, gboolean (*keep)(const struct cell *cell, gpointer data),
                  gpointer data);

/* STACKS gives each stack's replacement, by index. Cells that become equal are merged. */
void tally_replace_stacks(struct tally *tally, const struct stack *const *stacks);

typedef const struct symbol *class_mapper(const struct symbol *class, gpointer data);

/* Does the same for the classes of the cells that have one. */
void tally_replace_classes(struct tally *tally, class_mapper *map, gpointer data);

/* Adds the amounts of CELL, for something that happened at TIME_NS. */
static inline void tally_add(struct tally *tally, struct cell cell, guint64 time_ns)
{
    amounts_add(tally_at_keys(tally, &cell), &cell.amounts);
    if (G_UNLIKELY(tally->buckets))
        amounts_add(buckets_at(tally->buckets, &cell, time_ns), &cell.amounts);
}

static inline gboolean tally_is_empty(const struct tally *tally)
{
    return tally->cells->len == 0;
}

struct amounts tally_total(const struct tally *tally);

#endif
