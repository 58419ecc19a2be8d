#include "decoder/outputs/text/threads.h"

#include "decoder/analyses/thread_times.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/table.h"

static void print_pool(FILE *out, const struct pool_time *time, guint64 whole,
                       gboolean with_program)
{
    g_autoptr(GString) label = g_string_new(time->name);
    if (time->size > 1)
        g_string_append_printf(label, " (%s)", as_many(time->size, "thread", "threads").text);
    g_autofree char *program = with_program ? recording_program(time->recording) : NULL;
    if (program && *program)
        g_string_append_printf(label, " in %s", program);
    print_line(out, " %11s %6s %11s  %s", as_time(time->cpu_ns).text,
               as_share(time->cpu_ns, whole).text, as_time(time->unsampled_ns).text, label->str);
}

void print_thread_times(FILE *out, const struct profile *profile, guint limit)
{
    g_autoptr(GArray) times = rank_pools_by_cpu(profile);
    while (times->len > 0 && g_array_index(times, struct pool_time, times->len - 1).cpu_ns == 0)
        g_array_set_size(times, times->len - 1);
    if (times->len == 0 || (times->len == 1 && g_array_index(times, struct pool_time, 0).size == 1))
        return;
    guint64 whole = tally_total(profile->tallies[TOPIC_CPU]).of[MEASURE_NS];
    fprintf(out, "\nCPU time by thread\n %11s %6s %11s  %s\n", "sampled", "share", "unsampled",
            "thread");
    for (guint i = 0; i < MIN(times->len, limit); i++)
        print_pool(out, &g_array_index(times, struct pool_time, i), whole,
                   profile->recordings->len > 1);
    print_remainder(out, limit, times->len);
}
