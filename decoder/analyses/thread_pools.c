#include "decoder/analyses/thread_pools.h"

#include <string.h>

static void free_pool(gpointer data)
{
    struct thread_pool *pool = data;
    g_free(pool->name);
    g_ptr_array_unref(pool->members);
    g_free(pool);
}

/* Returns NAME with * for its final number, or null if it has none, or nothing else. */
static char *numbered_pattern(const char *name)
{
    gsize length = strlen(name);
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    return length > 0 && name[length] ? g_strdup_printf("%.*s*", (int)length, name) : NULL;
}

/* A number that stands apart, as in "Worker 2", is a count. One that ends a word may belong to it,
 * as in "IPv4" and "IPv6", so it takes a third name to make a series. */
static guint least_names_in_series(const char *pattern)
{
    return g_ascii_isalpha(pattern[strlen(pattern) - 2]) ? 3 : 2;
}

/* Returns what the threads of one pool have in common, if that is called NAME. */
static char *pool_key(const struct thread *thread, const char *name, enum pool_extent extent)
{
    gboolean is_main = thread->tid != 0 && thread->tid == thread->recording->pid;
    if (!*thread->name && !is_main)
        return g_strdup_printf("thread %u", thread->index);
    if (extent == POOL_IN_PROCESS)
        return g_strdup_printf("process %p %s", (const void *)thread->recording, name);
    g_autofree char *program = recording_program(thread->recording);
    return g_strdup_printf("program %s/%s", program ? program : "", name);
}

/* Returns, by the pool_key() of each numbered pattern, the set of the names that have it. */
static GHashTable *find_series(const GPtrArray *threads, enum pool_extent extent)
{
    GHashTable *series =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);
        g_autofree char *pattern = numbered_pattern(thread->name);
        if (!pattern)
            continue;
        g_autofree char *key = pool_key(thread, pattern, extent);
        GHashTable *names = g_hash_table_lookup(series, key);
        if (!names)
            g_hash_table_insert(series, g_steal_pointer(&key),
                                names = g_hash_table_new(g_str_hash, g_str_equal));
        g_hash_table_add(names, (gpointer)thread->name);
    }
    return series;
}

static char *pool_name(const struct thread *thread, GHashTable *series, enum pool_extent extent)
{
    g_autofree char *pattern = numbered_pattern(thread->name);
    g_autofree char *key = pattern ? pool_key(thread, pattern, extent) : NULL;
    if (key &&
        g_hash_table_size(g_hash_table_lookup(series, key)) >= least_names_in_series(pattern))
        return g_steal_pointer(&pattern);
    return thread_label(thread);
}

static void count_threads(gpointer data, gpointer unused G_GNUC_UNUSED)
{
    struct thread_pool *pool = data;
    g_autoptr(GHashTable) different = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pool->members->len; i++)
        g_hash_table_add(different, ((struct thread *)g_ptr_array_index(pool->members, i))->first);
    pool->size = g_hash_table_size(different);
}

GPtrArray *pool_threads(const GPtrArray *threads, enum pool_extent extent)
{
    GPtrArray *pools = g_ptr_array_new_with_free_func(free_pool);
    g_autoptr(GHashTable) series = find_series(threads, extent);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < threads->len; i++) {
        struct thread *thread = g_ptr_array_index(threads, i);
        g_autofree char *name = pool_name(thread, series, extent);
        g_autofree char *key = pool_key(thread, name, extent);
        struct thread_pool *pool = g_hash_table_lookup(by_key, key);
        if (!pool) {
            pool = g_new(struct thread_pool, 1);
            *pool = (struct thread_pool){g_steal_pointer(&name), g_ptr_array_new(), 0};
            g_hash_table_insert(by_key, g_steal_pointer(&key), pool);
            g_ptr_array_add(pools, pool);
        }
        g_ptr_array_add(pool->members, thread);
    }
    g_ptr_array_foreach(pools, count_threads, NULL);
    return pools;
}
