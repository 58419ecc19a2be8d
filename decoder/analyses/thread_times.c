#include "decoder/analyses/thread_times.h"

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
    for (guint i = 0; i < profile->omissions.untimed_threads->len; i++)
        times[((struct thread *)g_ptr_array_index(profile->omissions.untimed_threads, i))->index]
            .lacked_timer = TRUE;
    return times;
}

DEFINE_ORDER(more_cpu_first, thread_time, cpu_ns, DESCENDING)

GArray *rank_threads_by_cpu(const struct profile *profile)
{
    g_autofree struct thread_time *times = thread_times(profile);
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof *times);
    for (guint i = 0; i < profile->catalog->thread_count; i++)
        if (times[i].cpu_ns > 0)
            g_array_append_val(ranked, times[i]);
    g_array_sort(ranked, more_cpu_first);
    return ranked;
}
