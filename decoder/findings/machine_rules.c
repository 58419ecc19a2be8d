/* Time in which the program was ready to run, but was not let. */
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"

/* The processes of one recording mostly share a cgroup, so only the worst of them counts. */
static const struct process_pressure *most_throttled(const GArray *processes)
{
    const struct process_pressure *worst = NULL;
    for (guint i = 0; i < processes->len; i++) {
        const struct process_pressure *process =
            &g_array_index(processes, struct process_pressure, i);
        if (!worst || process->throttled_ns > worst->throttled_ns)
            worst = process;
    }
    return worst;
}

static struct process_pressure sum_processes(const GArray *processes)
{
    struct process_pressure sum = {0};
    for (guint i = 0; i < processes->len; i++) {
        const struct process_pressure *process =
            &g_array_index(processes, struct process_pressure, i);
        sum.cpu_ns += process->cpu_ns;
        sum.waited_ns += process->waited_ns;
        sum.cpu_count = MAX(sum.cpu_count, process->cpu_count);
    }
    return sum;
}

/* An idle process loses nothing when others in its cgroup use the quota up. */
void find_throttling(struct survey *survey)
{
    const GArray *processes = survey->profile->cpu_pressure.processes;
    const struct process_pressure *worst = most_throttled(processes);
    if (!worst || survey->is_narrowed)
        return;
    guint64 cpu_ns = MAX(sum_processes(processes).cpu_ns, survey->cpu_ns);
    double gain = MIN(ratio(worst->throttled_ns, MAX(survey->run_ns, cpu_ns + worst->throttled_ns)),
                      ratio(worst->throttled_periods, worst->periods));
    if (worst->throttled_periods < 5 || gain < 0.05 ||
        ratio(cpu_ns, survey->run_ns) < worst->quota_cpus / 10)
        return;
    survey->is_throttled = TRUE;
    char quota[G_ASCII_DTOSTR_BUF_SIZE];
    add_finding(survey,
                (struct finding){.problem = "cpu-throttled",
                                 .standing = STANDING_MACHINE,
                                 .gain = gain,
                                 .cure = "Raise the CPU limit, or use less CPU time.",
                                 .topic = TOPIC_SUMMARY},
                "The program is throttled: its cgroup used up its quota of %s CPUs in %s of %s "
                "periods, and was held back for %s.",
                g_ascii_formatd(quota, sizeof quota, "%.3g", worst->quota_cpus),
                as_count(worst->throttled_periods).text, as_count(worst->periods).text,
                as_time(worst->throttled_ns).text);
}

/* The kernel may count throttled threads as waiting, so throttling explains the waits too. */
void find_cpu_wait(struct survey *survey)
{
    struct process_pressure all = sum_processes(survey->profile->cpu_pressure.processes);
    guint64 busy_ns = all.cpu_ns + all.waited_ns;
    double gain = ratio(all.waited_ns, MAX(survey->run_ns, busy_ns));
    if (survey->is_narrowed || survey->is_throttled || all.waited_ns < MILLISECONDS(500) ||
        all.cpu_ns < MILLISECONDS(200) || gain < 0.3)
        return;
    double used = ratio(all.cpu_ns, survey->run_ns) / (double)MAX(all.cpu_count, 1);
    gboolean is_own_load = used >= 0.8;
    add_finding(survey,
                (struct finding){.problem = "cpu-wait",
                                 .standing = STANDING_MACHINE,
                                 .gain = gain,
                                 .cure = is_own_load ? "Give it more CPUs, or less work."
                                                     : "Other work may be taking them, which "
                                                       "stretches pauses and waits too.",
                                 .topic = TOPIC_SUMMARY},
                "Threads waited %s for a CPU, %s of the time that they were ready to run, while "
                "the program used %s of its %s.",
                as_time(all.waited_ns).text, as_percent(ratio(all.waited_ns, busy_ns)).text,
                as_percent(used).text, as_many(MAX(all.cpu_count, 1), "CPU", "CPUs").text);
}
