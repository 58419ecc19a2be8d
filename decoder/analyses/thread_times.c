#include "decoder/analyses/thread_times.h"

#include "decoder/analyses/thread_pools.h"
#include "decoder/model/order.h"

static void add_topic(struct thread_time *times, const struct tally *tally, gsize member)
{
    for (guint i = 0; i < tally->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(tally->cells, i);
        struct thread_time *time = &times[cell->thread->index];
        time->thread = cell->thread;
        G_STRUCT_MEMBER(guint64, time, member) += cell->amounts.of[MEASURE_NS];
    }
}

struct thread_time *thread_times(const struct profile *profile)
{
    struct thread_time *times = g_new0(struct thread_time, profile->catalog->thread_count + 1);
    add_topic(times, profile->tallies[TOPIC_CPU], offsetof(struct thread_time, cpu_ns));
    add_topic(times, profile->omissions.unsampled, offsetof(struct thread_time, unsampled_ns));
    add_topic(times, profile->tallies[TOPIC_WALL], offsetof(struct thread_time, wall_ns));
    add_topic(times, profile->idle_wall, offsetof(struct thread_time, wall_ns));
    for (guint i = 0; i < profile->omissions.untimed_threads->len; i++)
        times[((struct thread *)g_ptr_array_index(profile->omissions.untimed_threads, i))->index]
            .lacked_timer = TRUE;
    return times;
}

/* The listed threads, and any others that have time, such as those of the recorder. */
static GPtrArray *threads_to_pool(const struct profile *profile, const struct thread_time *times)
{
    GPtrArray *threads = profile_threads(profile);
    g_autofree gboolean *is_listed = g_new0(gboolean, profile->catalog->thread_count);
    for (guint i = 0; i < threads->len; i++)
        is_listed[((const struct thread *)g_ptr_array_index(threads, i))->index] = TRUE;
    for (guint i = 0; i < profile->catalog->thread_count; i++)
        if (times[i].thread && !is_listed[i])
            g_ptr_array_add(threads, (gpointer)times[i].thread);
    return threads;
}

DEFINE_ORDER(more_cpu_first, pool_time, cpu_ns, DESCENDING)

GArray *rank_pools_by_cpu(const struct profile *profile)
{
    g_autofree struct thread_time *times = thread_times(profile);
    g_autoptr(GPtrArray) threads = threads_to_pool(profile, times);
    g_autoptr(GPtrArray) pools = pool_threads(threads, POOL_IN_PROGRAM);
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(struct pool_time));
    for (guint i = 0; i < pools->len; i++) {
        const struct thread_pool *pool = g_ptr_array_index(pools, i);
        const struct thread *first = g_ptr_array_index(pool->members, 0);
        struct pool_time sum = {.name = catalog_text(profile->catalog, pool->name),
                                .size = pool->size,
                                .recording = first->recording};
        for (guint j = 0; j < pool->members->len; j++) {
            const struct thread *member = g_ptr_array_index(pool->members, j);
            sum.cpu_ns += times[member->index].cpu_ns;
            sum.unsampled_ns += times[member->index].unsampled_ns;
            sum.wall_ns += times[member->index].wall_ns;
        }
        g_array_append_val(ranked, sum);
    }
    g_array_sort(ranked, more_cpu_first);
    return ranked;
}
