#include "decoder/outputs/text/processes.h"

#include "decoder/analyses/processes.h"
#include "decoder/model/order.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/units.h"

#define ROW_FORMAT " %11s %11s %11s %9s  %s"

static int busier_first(gconstpointer a, gconstpointer b)
{
    const struct process *first = *(const struct process *const *)a;
    const struct process *second = *(const struct process *const *)b;
    int order = DESCENDING(process_used_cpu_ns(first), process_used_cpu_ns(second));
    return order ? order
                 : DESCENDING(first->recording->duration_ns, second->recording->duration_ns);
}

DEFINE_POINTER_ORDER(earlier_first, process, start_ns, ASCENDING)

/* Logs of unrelated runs start hours or days apart, which seconds would not show. */
static struct figure as_start(guint64 ns)
{
    const double hour_ns = 3600e9;
    double hours = (double)ns / hour_ns;
    struct figure figure = {"0"};
    if (ns == START_UNKNOWN)
        return (struct figure){"-"};
    if (hours >= 1)
        g_snprintf(figure.text, sizeof figure.text, "+%.1f %s", hours >= 48 ? hours / 24 : hours,
                   hours >= 48 ? "days" : "h");
    else if (ns > 0)
        figure = as_change(as_time, (gint64)ns);
    return figure;
}

/* The summary has the path and labels of FIRST above the table, and they hold for all of its
 * recording. */
static GString *describe(const struct recording *recording, const struct recording *first)
{
    g_autofree char *program = recording_program(recording);
    GString *text = g_string_new(program && *program ? program : "an unknown program");
    if (recording != first && !are_of_one_recording(recording, first)) {
        g_string_append_printf(text, ", in %s", recording->path);
        for (guint i = 0; i < recording->labels->len; i++) {
            const struct named_value *label =
                &g_array_index(recording->labels, struct named_value, i);
            g_string_append_printf(text, ", %s=%s", label->name, label->value);
        }
    }
    g_autofree char *ending = recording_abnormal_ending(recording);
    if (ending)
        g_string_append_printf(text, ", ended by %s", ending);
    return text;
}

static void print_process(FILE *out, const struct process *process, const struct recording *first)
{
    const struct recording *recording = process->recording;
    guint64 cpu_ns = process_used_cpu_ns(process);
    g_autofree char *pid = g_strdup_printf("%" G_GUINT64_FORMAT, recording->pid);
    g_autoptr(GString) text = describe(recording, first);
    print_line(out, ROW_FORMAT, as_start(process->start_ns).text,
               as_time(recording->duration_ns).text, cpu_ns ? as_time(cpu_ns).text : "-", pid,
               text->str);
}

/* Takes those after the first LIMIT out of RANKED, and returns the line that stands for them. */
static char *cut_off(GPtrArray *ranked, guint limit)
{
    guint64 cpu_ns = 0;
    guint abnormal = 0;
    for (guint i = limit; i < ranked->len; i++) {
        const struct process *process = g_ptr_array_index(ranked, i);
        g_autofree char *ending = recording_abnormal_ending(process->recording);
        cpu_ns += process_used_cpu_ns(process);
        abnormal += ending != NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "and %s more", as_count(ranked->len - limit).text);
    if (abnormal)
        g_string_append_printf(text, ", %s ended by a signal or an exception",
                               as_count(abnormal).text);
    g_string_append(text, " (--top=N shows N)");
    g_ptr_array_set_size(ranked, (gint)limit);
    return g_strdup_printf(ROW_FORMAT, "...", "", cpu_ns ? as_time(cpu_ns).text : "-", "",
                           text->str);
}

void print_processes(FILE *out, const struct profile *profile, guint limit)
{
    g_autoptr(Processes) processes = profile_processes(profile);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < processes->list->len; i++)
        g_ptr_array_add(shown, &g_array_index(processes->list, struct process, i));
    g_ptr_array_sort(shown, busier_first);
    g_autofree char *remainder = shown->len > limit ? cut_off(shown, limit) : NULL;
    g_ptr_array_sort(shown, earlier_first);

    print_line(out, ROW_FORMAT, "start", "duration", "CPU", "pid", "process");
    for (guint i = 0; i < shown->len; i++)
        print_process(out, g_ptr_array_index(shown, i), g_ptr_array_index(profile->recordings, 0));
    if (remainder)
        print_line(out, "%s", remainder);
}
