#include "profiler/session/description.h"

#include "format/launch/record_list.h"
#include "profiler/base/process.h"
#include "profiler/base/random_id.h"
#include "profiler/core/thread_registry.h"
#include "profiler/events/events.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static struct {
    struct process_row process;
    const struct options *options;
    char host[HOST_NAME_MAX + 1];
    char executable[1024]; /* with a longer one, the row might not fit a buffer */
    char recording_id[RECORDING_ID_LIMIT + 1];
} description;

static void choose_recording_id(char *id, size_t size)
{
    const char *given = secure_getenv(RECORDING_ID_VARIABLE);
    if (given && *given)
        snprintf(id, size, "%s", given);
    else
        snprintf(id, size, "%016" PRIx64, random_id());
}

void description_set(const char *runtime_name, const char *options_text,
                     const struct options *options)
{
    if (gethostname(description.host, sizeof description.host) != 0)
        description.host[0] = '\0';
    choose_recording_id(description.recording_id, sizeof description.recording_id);
    ssize_t size =
        readlink("/proc/self/exe", description.executable, sizeof description.executable);
    description.executable[size > 0 && (size_t)size < sizeof description.executable ? size : 0] =
        '\0';
    description.options = options;
    description.process = (struct process_row){.pid = (uint64_t)getpid(),
                                               .arch = ARCH_NAME,
                                               .runtime = runtime_name,
                                               .options = options_text,
                                               .command = process_command()->whole,
                                               .program = process_command()->without_arguments,
                                               .host = description.host,
                                               .recording = description.recording_id,
                                               .executable = description.executable};
}

static void count_unless(bool written)
{
    if (!written)
        count_lost_event();
}

static void write_setting(const char *name, const char *value)
{
    count_unless(
        STREAM_WRITE(epoch_shared_stream(), UNTIMED, setting, .name = name, .value = value));
}

void description_write(void)
{
    struct stream *shared = epoch_shared_stream();
    const struct options *options = description.options;
    description.process.start_unix_ns = clock_ns(CLOCK_REALTIME);
    count_unless(stream_put_process(shared, clock_ticks(), description.process));
    options_each_setting(options, write_setting);
    for (const struct label *label = options->labels;
         label < options->labels + options->label_count; label++)
        count_unless(
            STREAM_WRITE(shared, UNTIMED, label, .key = label->key, .value = label->value));
    restate_lasting_notices();
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        threads_restate(thread);
}
