/* compat/mprof-report: Mono's tool, over our readers and analyses. */
#include "decoder/analyses/caveats.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/output_file.h"
#include "decoder/outputs/text/dump.h"
#include "decoder/readers/mlpd/mlpd_log.h"
#include "decoder/readers/read_log.h"
#include "decoder/stock_report/flags.h"

#include <errno.h>
#include <locale.h>

static void track_event(const struct event *event, gpointer data)
{
    struct job *job = data;
    tracking_take(&job->tracking, &job->view, event);
}

/* FACTS stay zero unless the file is MLPD. */
static struct recording *read_with_facts(struct input *input, struct profile *profile,
                                         struct mlpd_facts *facts, GError **error)
{
    struct reading reading = {.catalog = profile->catalog, .sink = profile_sink(profile)};
    if (!mlpd_log_recognize(input))
        return read_open_log(input, &reading, error);
    struct recording *recording = recording_new(profile->catalog, input->name);
    if (!mlpd_log_read_with_facts(input, &reading, recording, facts, error))
        g_clear_pointer(&recording, recording_free);
    return recording;
}

static void report_on(struct job *job, struct profile *profile, const char *path, GError **error)
{
    struct input input;
    if (!input_open(&input, path, FALSE, error))
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    struct dump dump = {job->view.out, job->view.frames, line};
    profile->shots->with_graph[0] = job->view.traces ? LAST_SHOT : 0;
    if (job->debug)
        subscribe_to_all(profile->events, dump_event, &dump);
    if (tracking_is_wanted(&job->tracking)) {
        g_ptr_array_set_size(job->reports, 0);
        subscribe_to_all(profile->events, track_event, job);
    }
    struct recording *recording = read_with_facts(&input, profile, &job->view.facts, error);
    input_close(&input);
    if (!recording)
        return;
    profile_add_recording(profile, recording);
    profile_finish(profile);
    for (guint i = 0; i < job->reports->len; i++)
        ((const struct report *)g_ptr_array_index(job->reports, i))->print(&job->view);
    fflush(job->view.out);
    print_sentences(stderr, "mprof-report: ", profile_problems(profile));
    if (!job->view.facts.version)
        print_sentences(stderr, "mprof-report: ", profile_notes(profile));
}

static void run(struct job *job, const char *path, GError **error)
{
    struct output_file file;
    if (!output_check(job->out_path, (char *[]){(char *)path, NULL}, error) ||
        !output_open(&file, job->out_path, error))
        return;
    struct profile *profile = profile_new(&job->filter);
    job->view.out = file.stream;
    job->view.profile = profile;
    job->view.details = details_new(profile);
    report_on(job, profile, path, error);
    details_free(job->view.details);
    profile_free(profile);
    if (output_close(&file, error) && (fflush(stdout) != 0 || ferror(stdout)))
        (void)FAIL(error, "cannot write to standard output: %s; choose another place with --out",
                   g_strerror(errno));
}

/* As in Mono's tool, a log that is not whole still gives status 0. */
int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    struct job job = {.view = {.frames = 6, .class_order = MEASURE_BYTES},
                      .filter = FILTER_NONE,
                      .tracking = tracking_new(),
                      .reports = g_ptr_array_new()};
    const char *path = parse_flags(&job, argc, argv, &error);
    if (path)
        run(&job, path, &error);
    tracking_clear(&job.tracking);
    g_ptr_array_unref(job.reports);
    g_free(job.name_part);
    g_free(job.out_path);
    if (!error)
        return STATUS_DONE;
    print_line(stderr, "mprof-report: %s", error->message);
    return error->domain == LOGPROF_ERROR ? error->code : STATUS_FAILED;
}
