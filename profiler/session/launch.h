/* The way into the recorder for adapters: from the text of the options to a running recording.
 *
 * Several users may share one recording, such as a runtime's module and a host that calls
 * logprof.h. The first one's options hold, and the last one to leave ends it. The socket of the
 * option `control` lasts as long as there is any user, whatever recordings it ends and begins
 * meanwhile. */
#ifndef PROFILER_SESSION_LAUNCH_H
#define PROFILER_SESSION_LAUNCH_H

#include "profiler/runtime/runtime.h"
#include "profiler/session/recorder.h"

/* Starts a recording, or joins the one that runs. After START_OK, launch_leave() is owed. */
enum start_result launch_join(const char *runtime_name, const char *options_text,
                              struct failure *failure);
void launch_leave(void);

/* Tells the user on standard error why a start has failed, or prints the list of options. */
void launch_report(enum start_result result, const struct failure *failure);

/* For the module of a runtime that is starting up. This is the only start that ends the process, if
 * the options are bad or ask for their list. After any other failure it tells the user, and returns
 * false. ADAPTER must last for good. */
bool launch_runtime(const struct adapter *adapter, const char *options_text);

/* Like launch_runtime(), for an adapter that has parsed options of its own. It sets HAS_JOINED if a
 * recording was running already, so that these options do not hold. */
bool launch_runtime_as_requested(const struct adapter *adapter, const struct start_request *request,
                                 bool *has_joined);

/* From here on, helper threads call RUNTIME. */
void runtime_has_started(const struct runtime *runtime);

/* Takes the last heap shot and counters, and waits until no helper thread is in RUNTIME. */
void runtime_is_shutting_down(const struct runtime *runtime);

/* Takes the place of launch_leave() for a runtime. */
void runtime_has_shut_down(void);

#endif
