#include "decoder/model/tally.h"

#include <string.h>

static guint hash_cell(gconstpointer key)
{
    const struct cell *cell = key;
    return hash_cell_keys(cell->thread, cell->stack, cell->class, cell->route);
}

static gboolean cells_equal(gconstpointer a, gconstpointer b)
{
    const struct cell *keys = b;
    return cell_has_keys(a, keys->thread, keys->stack, keys->class, keys->route);
}

static void start_without_cells(struct tally *tally)
{
    tally->cells = g_ptr_array_new();
    tally->set = g_hash_table_new_full(hash_cell, cells_equal, g_free, NULL);
    memset(tally->recent, 0, sizeof tally->recent);
}

struct tally *tally_new(void)
{
    struct tally *tally = g_new(struct tally, 1);
    tally->buckets = NULL;
    start_without_cells(tally);
    return tally;
}

static void free_sums(struct tally *tally)
{
    g_hash_table_unref(tally->set);
    g_ptr_array_unref(tally->cells);
    g_free(tally);
}

void tally_free(struct tally *tally)
{
    for (int i = 0; tally->buckets && i < BUCKET_LIMIT; i++)
        g_clear_pointer(&tally->buckets->at[i], free_sums);
    g_free(tally->buckets);
    free_sums(tally);
}

struct cell *tally_find_or_add(struct tally *tally, struct cell key)
{
    struct cell *cell = g_hash_table_lookup(tally->set, &key);
    if (!cell) {
        cell = g_memdup2(&key, sizeof key);
        g_hash_table_add(tally->set, cell);
        g_ptr_array_add(tally->cells, cell);
    }
    return cell;
}

static void retain(struct tally *tally, gboolean (*keep)(const struct cell *cell, gpointer data),
                   gpointer data)
{
    static const struct amounts zero;
    guint kept = 0;
    for (guint i = 0; i < tally->cells->len; i++) {
        struct cell *cell = g_ptr_array_index(tally->cells, i);
        if (memcmp(cell->amounts.of, zero.of, sizeof zero.of) != 0 && keep(cell, data))
            g_ptr_array_index(tally->cells, kept++) = cell;
        else
            g_hash_table_remove(tally->set, cell);
    }
    g_ptr_array_set_size(tally->cells, (gint)kept);
    memset(tally->recent, 0, sizeof tally->recent);
}

static gboolean is_in_set(const struct cell *cell, gpointer set)
{
    return g_hash_table_contains(set, cell);
}

void tally_retain(struct tally *tally, gboolean (*keep)(const struct cell *cell, gpointer data),
                  gpointer data)
{
    retain(tally, keep, data);
    for (int i = 0; tally->buckets && i < BUCKET_LIMIT; i++)
        if (tally->buckets->at[i])
            retain(tally->buckets->at[i], is_in_set, tally->set);
}

void tally_keep_buckets(struct tally *tally, guint64 origin_ns)
{
    tally->buckets = g_new0(struct buckets, 1);
    tally->buckets->origin_ns = origin_ns;
    tally->buckets->width_ns = FIRST_BUCKET_NS;
}

void buckets_widen(struct buckets *buckets)
{
    for (int i = 0; i < BUCKET_LIMIT; i++) {
        struct tally *bucket = g_steal_pointer(&buckets->at[i]);
        struct tally *wider = buckets->at[i / 2];
        if (!wider) {
            buckets->at[i / 2] = bucket;
        } else if (bucket) {
            for (guint j = 0; j < bucket->cells->len; j++) {
                const struct cell *cell = g_ptr_array_index(bucket->cells, j);
                amounts_add(tally_at_keys(wider, cell), &cell->amounts);
            }
            tally_free(bucket);
        }
    }
    buckets->width_ns *= 2;
    buckets->recent /= 2;
}

G_GNUC_NO_INLINE static void find_bucket(struct buckets *buckets, guint64 time_ns)
{
    while ((time_ns - buckets->origin_ns) / buckets->width_ns >= BUCKET_LIMIT)
        buckets_widen(buckets);
    buckets->recent = (guint)((time_ns - buckets->origin_ns) / buckets->width_ns);
}

static guint64 bucket_start_ns(const struct buckets *buckets, guint index)
{
    return buckets->origin_ns + index * buckets->width_ns;
}

/* Returns the index of the bucket that holds TIME_NS, widening the buckets if none does. It is
 * mostly the same as last time, which spares a division. */
static inline guint bucket_index(struct buckets *buckets, guint64 time_ns)
{
    guint64 start_ns = bucket_start_ns(buckets, buckets->recent);
    if (time_ns < start_ns || time_ns - start_ns >= buckets->width_ns)
        find_bucket(buckets, time_ns);
    return buckets->recent;
}

struct amounts *buckets_at(struct buckets *buckets, const struct cell *keys, guint64 time_ns)
{
    guint index = bucket_index(buckets, time_ns);
    if (!buckets->at[index])
        buckets->at[index] = tally_new();
    return tally_at_keys(buckets->at[index], keys);
}

void buckets_add_spans(struct buckets *buckets, const struct cell *keys, guint64 from_ns,
                       guint64 length_ns, guint64 count)
{
    bucket_index(buckets, from_ns + length_ns - 1); /* widening first keeps the loop short */
    while (length_ns > 0) {
        guint64 into_bucket_ns = from_ns - bucket_start_ns(buckets, bucket_index(buckets, from_ns));
        guint64 ns = MIN(buckets->width_ns - into_bucket_ns, length_ns);
        buckets_at(buckets, keys, from_ns)->of[MEASURE_NS] += ns * count;
        from_ns += ns;
        length_ns -= ns;
    }
}

/* What is null stays as it is. */
struct replacements {
    const struct stack *const *stacks;
    class_mapper *map_class;
    gpointer data;
};

static void replace_in_sums(struct tally *tally, struct replacements new)
{
    g_autoptr(GPtrArray) old_cells = tally->cells;
    g_autoptr(GHashTable) old_set = tally->set;
    start_without_cells(tally);
    for (guint i = 0; i < old_cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(old_cells, i);
        const struct stack *stack = new.stacks ? new.stacks[cell->stack->index] : cell->stack;
        const struct symbol *class =
            new.map_class && cell->class ? new.map_class(cell->class, new.data) : cell->class;
        amounts_add(&tally_cell(tally, cell->thread, stack, class, cell->route)->amounts,
                    &cell->amounts);
    }
    g_hash_table_remove_all(old_set);
}

static void replace(struct tally *tally, struct replacements new)
{
    replace_in_sums(tally, new);
    struct buckets *buckets = tally->buckets;
    for (int i = 0; buckets && i < BUCKET_LIMIT; i++)
        if (buckets->at[i])
            replace_in_sums(buckets->at[i], new);
}

void tally_replace_stacks(struct tally *tally, const struct stack *const *stacks)
{
    replace(tally, (struct replacements){.stacks = stacks});
}

void tally_replace_classes(struct tally *tally, class_mapper *map, gpointer data)
{
    replace(tally, (struct replacements){.map_class = map, .data = data});
}

struct amounts tally_total(const struct tally *tally)
{
    struct amounts total = {0};
    for (guint i = 0; i < tally->cells->len; i++)
        amounts_add(&total, &((const struct cell *)g_ptr_array_index(tally->cells, i))->amounts);
    return total;
}
