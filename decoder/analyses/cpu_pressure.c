#include "decoder/analyses/cpu_pressure.h"

/* Recordings are read one after another, so only the last can be the one. */
static struct process_pressure *process_of(GArray *processes, const struct recording *recording)
{
    if (processes->len == 0 ||
        g_array_index(processes, struct process_pressure, processes->len - 1).recording !=
            recording)
        g_array_append_vals(processes, &(struct process_pressure){.recording = recording}, 1);
    return &g_array_index(processes, struct process_pressure, processes->len - 1);
}

static guint64 part_of(guint64 amount, double share)
{
    return (guint64)MIN((double)amount * share + 0.5, 1e18);
}

static void take_reading(const struct event *event, gpointer data)
{
    struct cpu_pressure *pressure = data;
    const __typeof__(event->as.cpu_pressure) *reading = &event->as.cpu_pressure;
    guint64 span_ns = MIN(reading->span, event->time_ns);
    guint64 start_ns = event->time_ns - span_ns;
    guint64 kept_ns = filter_overlap(pressure->filter, start_ns, event->time_ns);
    guint64 idle_ns =
        filter_overlap(pressure->filter, start_ns - MIN(reading->idle, start_ns), start_ns);
    if (kept_ns + idle_ns == 0)
        return;
    double share = (double)kept_ns / (double)MAX(span_ns, 1);
    struct process_pressure *process = process_of(pressure->processes, event->recording);
    process->elapsed_ns += kept_ns + idle_ns;
    process->cpu_count = reading->cpu_count;
    if (reading->waited_ns != FIELD_ABSENT) {
        process->has_waits = TRUE;
        process->cpu_ns += part_of(reading->cpu_ns, share);
        process->waited_ns += part_of(reading->waited_ns, share);
    }
    if (reading->quota_us > 0 && reading->period_us > 0) {
        process->quota_cpus = (double)reading->quota_us / (double)reading->period_us;
        process->periods += part_of(reading->periods, share);
        process->throttled_periods += part_of(reading->throttled_periods, share);
        process->throttled_ns += part_of(reading->throttled_ns, share);
    }
}

void cpu_pressure_init(struct cpu_pressure *pressure, struct dispatcher *events,
                       const struct filter *filter)
{
    *pressure =
        (struct cpu_pressure){g_array_new(FALSE, FALSE, sizeof(struct process_pressure)), filter};
    subscribe(events, EVENT_cpu_pressure, take_reading, pressure);
}

void cpu_pressure_clear(struct cpu_pressure *pressure)
{
    g_array_unref(pressure->processes);
}
