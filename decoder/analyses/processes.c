#include "decoder/analyses/processes.h"

#include "decoder/model/order.h"

#define SECOND_NS G_GUINT64_CONSTANT(1000000000)
#define LONGEST_GAP_IN_RECORDING_NS (60 * SECOND_NS)
#define LONGEST_GAP_BETWEEN_RECORDINGS_NS (5 * SECOND_NS)

enum {
    SPACER_DIVISOR = 10 /* a gap that is left out keeps a tenth of the process before it */
};

DEFINE_ORDER(earlier_first, process, start_ns, ASCENDING)

/* A gap that takes less of the axis than all before it does no harm, and stays. */
static gboolean is_long_gap(guint64 gap_ns, const struct process *before,
                            const struct process *after, guint64 end_ns)
{
    guint64 longest_ns = are_of_one_recording(before->recording, after->recording)
                             ? LONGEST_GAP_IN_RECORDING_NS
                             : LONGEST_GAP_BETWEEN_RECORDINGS_NS;
    return gap_ns > MAX(longest_ns, end_ns);
}

static void place_on_axis(GArray *list)
{
    guint64 left_out_ns = 0;
    guint64 end_ns = 0;
    for (guint i = 0; i < list->len; i++) {
        struct process *process = &g_array_index(list, struct process, i);
        if (i > 0) {
            const struct process *before = process - 1;
            process->axis_ns = process->start_ns - left_out_ns;
            process->follows_gap =
                process->start_ns == START_UNKNOWN ||
                (process->axis_ns > end_ns &&
                 is_long_gap(process->axis_ns - end_ns, before, process, end_ns));
            if (process->follows_gap) {
                process->axis_ns = end_ns + before->recording->duration_ns / SPACER_DIVISOR;
                left_out_ns = process->start_ns - process->axis_ns;
            }
        }
        end_ns = MAX(end_ns, process->axis_ns + process->recording->duration_ns);
    }
}

struct processes *place_processes(const GPtrArray *recordings)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct process));
    for (guint i = 0; i < recordings->len; i++) {
        const struct recording *recording = g_ptr_array_index(recordings, i);
        guint64 start_ns = recording->start_unix_ns > recording->start_stated_ns
                               ? recording->start_unix_ns - recording->start_stated_ns
                               : START_UNKNOWN;
        struct process process = {.recording = recording, .log_index = i, .start_ns = start_ns};
        g_array_append_val(list, process);
    }
    g_array_sort(list, earlier_first);

    struct processes processes = {list, g_hash_table_new(NULL, NULL)};
    for (guint i = list->len; i-- > 0;) { /* backwards, so that the earliest changes last */
        struct process *process = &g_array_index(list, struct process, i);
        if (process->start_ns != START_UNKNOWN)
            process->start_ns -= g_array_index(list, struct process, 0).start_ns;
        g_hash_table_insert(processes.by_recording, (gpointer)process->recording, process);
    }
    place_on_axis(list);
    return g_memdup2(&processes, sizeof processes);
}

static void add_times(struct processes *processes, const struct tally *tally, gsize member)
{
    for (guint i = 0; i < tally->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(tally->cells, i);
        gpointer process = g_hash_table_lookup(processes->by_recording, cell->thread->recording);
        G_STRUCT_MEMBER(guint64, process, member) += cell->amounts.of[MEASURE_NS];
    }
}

struct processes *profile_processes(const struct profile *profile)
{
    struct processes *processes = place_processes(profile->recordings);
    add_times(processes, profile->tallies[TOPIC_CPU], offsetof(struct process, cpu_ns));
    add_times(processes, profile->omissions.unsampled, offsetof(struct process, unsampled_ns));
    return processes;
}

void processes_free(struct processes *processes)
{
    g_hash_table_unref(processes->by_recording);
    g_array_unref(processes->list);
    g_free(processes);
}
