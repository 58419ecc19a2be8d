/* The process's recorder, which runs one recording after another. It also finishes the log when the
 * process ends, and keeps the child of a fork from touching it. */
#ifndef PROFILER_SESSION_RECORDER_H
#define PROFILER_SESSION_RECORDER_H

#include "profiler/base/failure.h"
#include "profiler/log/sink.h"
#include "profiler/session/adapter.h"

enum start_result {
    START_OK,
    START_FAILED,
    START_BAD_OPTIONS,
    START_HELP, /* the options ask for their list, and for no recording */
};

struct start_request {
    const char *runtime_name; /* null to keep the last one; an adapter's own takes its place */
    const char *options_text;
    struct options *options;     /* the recorder takes over what they own */
    const struct log_sink *sink; /* null for logprof's own format */
};

/* Every other function needs the recorder's lock. It waits up to LIMIT_NS for another thread that
 * is starting or ending a recording, and always fails in the child of a fork. */
bool recorder_lock(uint64_t limit_ns, struct failure *failure);
void recorder_unlock(void);

/* The end of the process can stop the recording at any moment, even while the lock is held. */
bool recorder_is_running(void);

/* The name of the log that runs or has just been stopped. It is valid until the recording's memory
 * is freed, by recorder_end() or recorder_begin(). */
const char *recorder_log_name(void);

/* For when no recording runs. A failure leaves no thread, descriptor or memory behind, and the call
 * may be repeated. */
enum start_result recorder_begin(const struct start_request *request, struct failure *failure);

/* Finishes the log, if a recording runs. Unless the process IS_ENDING anyway, this also frees all
 * that the recording had. */
void recorder_end(bool is_ending);

/* Registers the adapter for later recordings, and keeps the running one's options as those of the
 * launch; see options/settings.h. */
void recorder_set_adapter(const struct adapter *adapter);

/* For when the adapter's runtime shuts down, and must not be called any more. */
void recorder_drop_adapter(void);

#endif
