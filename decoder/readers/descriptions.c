#include "decoder/readers/descriptions.h"

#include "decoder/model/option_text.h"
#include "decoder/model/thread_names.h"

void apply_process_row(struct recording *recording, struct catalog *catalog,
                       const struct event *event)
{
    recording->pid = event->as.process.pid;
    if (!recording->start_unix_ns) { /* that of the first piece is the start of the run */
        recording->start_unix_ns = event->as.process.start_unix_ns;
        recording->start_stated_ns = event->time_ns;
    }
    recording->arch = catalog_text(catalog, event->as.process.arch);
    recording->runtime = catalog_text(catalog, event->as.process.runtime);
    recording->options = catalog_text(catalog, event->as.process.options);
    recording->command = catalog_text(catalog, event->as.process.command);
    recording->program = catalog_text(catalog, event->as.process.program);
    recording->host = catalog_text(catalog, event->as.process.host);
    recording->id = catalog_text(catalog, event->as.process.recording);
    recording->executable = catalog_text(catalog, event->as.process.executable);
    /* Each piece of a rotated log repeats the labels and settings after this row. */
    g_array_set_size(recording->labels, 0);
    derive_settings(recording, catalog);
    derive_default_settings(recording, catalog);
}

void apply_thread_row(struct recording *recording, struct catalog *catalog,
                      const struct event *event)
{
    const __typeof__(event->as.thread) *row = &event->as.thread;
    struct thread *thread = row->thread->first;
    gboolean had_a_row = thread->listed;
    recording_list_thread(recording, thread);
    thread->tid = row->tid;
    if (row->renamed && had_a_row)
        thread_rename(thread, recording, catalog, row->name, event->time_ns);
    else
        thread_correct_name(thread, catalog, row->name);
}

/* The first stated setting replaces all that were derived from the text of the options. */
void apply_setting_row(struct recording *recording, struct catalog *catalog,
                       const struct event *event)
{
    if (!recording->states_settings)
        g_array_set_size(recording->settings, 0);
    recording->states_settings = TRUE;
    named_values_add(recording->settings, catalog, event->as.setting.name, event->as.setting.value);
}
