#include "decoder/outputs/text/cpu_pressure.h"

#include "decoder/outputs/units.h"

#include <inttypes.h>

enum {
    LEAST_WAIT_NS = 100000000 /* the runtime's own threads wait that long as it starts */
};

static void print_waits(FILE *out, const struct process_pressure *process, const char *whose)
{
    guint64 ready_ns = process->cpu_ns + process->waited_ns;
    if (process->waited_ns < LEAST_WAIT_NS || process->waited_ns < ready_ns / 5)
        return;
    fprintf(out, "  %-12s %s%s, or %s of the time that threads were ready to run", "Lacked a CPU",
            as_time(process->waited_ns).text, whose, as_share(process->waited_ns, ready_ns).text);
    if (process->cpu_count)
        fprintf(out, " on %s", as_many(process->cpu_count, "CPU", "CPUs").text);
    fputc('\n', out);
}

static void print_throttling(FILE *out, const struct process_pressure *process, const char *whose)
{
    char quota[G_ASCII_DTOSTR_BUF_SIZE];
    if (process->throttled_periods > 0)
        fprintf(out, "  %-12s %s%s, in %s of %s, by a cgroup's quota of %s CPUs\n", "Throttled",
                as_time(process->throttled_ns).text, whose,
                as_count(process->throttled_periods).text,
                as_many(process->periods, "period", "periods").text,
                g_ascii_formatd(quota, sizeof quota, "%.3g", process->quota_cpus));
}

void print_cpu_pressure(FILE *out, const struct profile *profile)
{
    const GArray *processes = profile->cpu_pressure.processes;
    for (guint i = 0; i < processes->len; i++) {
        const struct process_pressure *process =
            &g_array_index(processes, struct process_pressure, i);
        g_autofree char *whose = profile->recordings->len > 1
                                     ? g_strdup_printf(" in pid %" PRIu64, process->recording->pid)
                                     : g_strdup("");
        print_waits(out, process, whose);
        print_throttling(out, process, whose);
    }
}
