#include "decoder/model/recording.h"

#include "decoder/model/order.h"
#include "format/launch/command_line.h"

#include <string.h>

enum {
    LISTED_PROBLEM_LIMIT = 20,
    NOTE_LIMIT = 100,
    DEFAULT_HERTZ = 100,
    HIGHEST_HERTZ = 1000000,
};

static void free_thread(gpointer data)
{
    struct thread *thread = data;
    if (thread->names) {
        g_array_unref(thread->names->renames);
        g_ptr_array_unref(thread->names->others);
        g_hash_table_unref(thread->names->by_name);
        g_free(thread->names);
    }
    g_free(thread);
}

struct recording *recording_new(struct catalog *catalog, const char *path)
{
    struct recording *recording = g_new0(struct recording, 1);
    recording->path = catalog_text(catalog, path);
    recording->arch = recording->runtime = recording->options = recording->executable = "";
    recording->command = recording->program = recording->host = recording->id = "";
    recording->labels = g_array_new(FALSE, FALSE, sizeof(struct named_value));
    recording->settings = g_array_new(FALSE, FALSE, sizeof(struct named_value));
    recording->threads = g_ptr_array_new();
    recording->stops = g_array_new(FALSE, FALSE, sizeof(struct stop));
    recording->mismatches = g_array_new(FALSE, FALSE, sizeof(struct mismatch));
    recording->problems = g_ptr_array_new_with_free_func(g_free);
    recording->notes = g_ptr_array_new_with_free_func(g_free);
    recording->threads_by_id =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_thread);
    return recording;
}

void recording_free(struct recording *recording)
{
    g_hash_table_unref(recording->threads_by_id);
    g_ptr_array_unref(recording->notes);
    g_ptr_array_unref(recording->problems);
    g_ptr_array_unref(recording->threads);
    g_array_unref(recording->labels);
    g_array_unref(recording->settings);
    g_array_unref(recording->stops);
    g_array_unref(recording->mismatches);
    g_free(recording);
}

struct thread *recording_thread(struct recording *recording, struct catalog *catalog, guint64 id,
                                guint64 time_ns)
{
    struct thread *thread = g_hash_table_lookup(recording->threads_by_id, &id);
    if (!thread) {
        thread = g_new(struct thread, 1);
        *thread = (struct thread){.recording = recording,
                                  .index = catalog->thread_count++,
                                  .id = id,
                                  .name = "",
                                  .start_ns = time_ns,
                                  .end_ns = G_MAXUINT64,
                                  .first = thread};
        g_hash_table_insert(recording->threads_by_id, &thread->id, thread);
    }
    return thread;
}

void recording_list_thread(struct recording *recording, struct thread *thread)
{
    if (!thread->listed)
        g_ptr_array_add(recording->threads, thread);
    thread->listed = TRUE;
}

/* Narrows the range to the part that the stop at INDEX covers. Returns whether anything is left,
 * and EVENT was stopped in it. */
static gboolean narrow_to_stop(const struct recording *recording, guint index, const char *event,
                               guint64 *from_ns, guint64 *to_ns)
{
    const struct stop *stop = &g_array_index(recording->stops, struct stop, index);
    *from_ns = MAX(*from_ns, stop->time_ns);
    *to_ns = MIN(*to_ns, index + 1 < recording->stops->len ? stop[1].time_ns : G_MAXUINT64);
    g_auto(GStrv) events = *from_ns < *to_ns ? g_strsplit(stop->events, ",", -1) : NULL;
    return events && g_strv_contains((const char *const *)events, event);
}

guint64 recording_time_stopped(const struct recording *recording, const char *event,
                               guint64 from_ns, guint64 to_ns)
{
    guint64 total_ns = 0;
    for (guint i = 0; i < recording->stops->len; i++) {
        guint64 span[] = {from_ns, MIN(to_ns, recording->duration_ns)};
        if (narrow_to_stop(recording, i, event, &span[0], &span[1]))
            total_ns += span[1] - span[0];
    }
    return total_ns;
}

/* The recorder states its switches before it records anything. */
gboolean recording_was_always_stopped(const struct recording *recording, const char *event)
{
    if (recording->stops->len == 0)
        return FALSE;
    guint64 first_ns = g_array_index(recording->stops, struct stop, 0).time_ns;
    guint64 stopped_ns = recording_time_stopped(recording, event, 0, G_MAXUINT64);
    return recording_setting(recording, "paused") && stopped_ns > 0 &&
           first_ns + stopped_ns >= recording->duration_ns;
}

/* Returns the index of the last stop at or before TIME_NS, or 0 if there is none. */
static guint find_stop(const GArray *stops, guint64 time_ns)
{
    if (stops->len == 0)
        return 0;
    const struct stop *first = &g_array_index(stops, struct stop, 0);
    return find_last_up_to(time_ns, &first->time_ns, sizeof *first, stops->len);
}

guint64 recording_next_stop(const struct recording *recording, const char *event, guint64 from_ns,
                            guint64 to_ns)
{
    const GArray *stops = recording->stops;
    guint i = find_stop(stops, from_ns);
    for (; i < stops->len && g_array_index(stops, struct stop, i).time_ns < to_ns; i++) {
        guint64 span[] = {from_ns, to_ns};
        if (narrow_to_stop(recording, i, event, &span[0], &span[1]))
            return span[0];
    }
    return to_ns;
}

/* If the log does not state its program, only spaces tell the words of the command apart. A path
 * with a space is then cut short. */
char *recording_program(const struct recording *recording)
{
    if (*recording->program)
        return g_strdup(recording->program);
    g_autofree char *words = g_strdup(recording->command);
    gsize size = strlen(words) + 1;
    return command_line_program(g_strdelimit(words, " ", '\0'), size);
}

char *recording_signal_name(const struct recording *recording)
{
    const char *name = sigabbrev_np(recording->ending.signal);
    return name ? g_strconcat("SIG", name, NULL) : NULL;
}

char *recording_abnormal_ending(const struct recording *recording)
{
    return recording->ending.cause == ENDING_EXCEPTION ? g_strdup("an unhandled exception")
                                                       : recording_signal_name(recording);
}

void recording_add_note(struct recording *recording, char *note)
{
    if (recording->notes->len < NOTE_LIMIT &&
        !g_ptr_array_find_with_equal_func(recording->notes, note, g_str_equal, NULL))
        g_ptr_array_add(recording->notes, note);
    else
        g_free(note);
}

void recording_add_problem(struct recording *recording, const char *format, ...)
{
    GPtrArray *problems = recording->problems;
    if (problems->len < LISTED_PROBLEM_LIMIT) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *problem = g_strdup_vprintf(format, arguments);
        g_ptr_array_add(problems, recording->piece_path
                                      ? g_strdup_printf("in %s, %s", recording->piece_path, problem)
                                      : g_utf8_make_valid(problem, -1));
        va_end(arguments);
        return;
    }
    g_ptr_array_set_size(problems, LISTED_PROBLEM_LIMIT);
    g_ptr_array_add(problems, g_strdup_printf("and %" G_GUINT64_FORMAT " more such problems",
                                              ++recording->unlisted_problems));
}

char *thread_label(const struct thread *thread)
{
    if (thread->name[0])
        return g_strdup(thread->name);
    if (thread->id == 0)
        return g_strdup("process");
    if (thread->tid != 0 && thread->tid == thread->recording->pid)
        return g_strdup("main");
    return g_strdup_printf("thread-%" G_GUINT64_FORMAT, thread->id);
}

void named_values_add(GArray *list, struct catalog *catalog, const char *name, const char *value)
{
    struct named_value added = {catalog_text(catalog, name), catalog_text(catalog, value)};
    g_array_append_val(list, added);
}

const char *recording_setting(const struct recording *recording, const char *name)
{
    for (guint i = 0; i < recording->settings->len; i++) {
        const struct named_value *setting =
            &g_array_index(recording->settings, struct named_value, i);
        if (g_str_equal(setting->name, name))
            return setting->value;
    }
    return NULL;
}

guint64 recording_setting_number(const struct recording *recording, const char *name,
                                 guint64 fallback)
{
    const char *value = recording_setting(recording, name);
    return value && g_ascii_isdigit(*value) ? g_ascii_strtoull(value, NULL, 10) : fallback;
}

guint64 recording_sample_hertz(const struct recording *recording, gboolean by_wall_clock)
{
    guint64 hertz = recording_setting_number(recording, by_wall_clock ? "sample-real" : "sample",
                                             DEFAULT_HERTZ);
    return CLAMP(hertz, 1, HIGHEST_HERTZ);
}
