/* What the recorder asks of a runtime's adapter when recordings start and end.
 *
 * An adapter is loaded with its runtime and stays for good. It chooses its hooks for the options of
 * the launch, and some of them cannot be added later. */
#ifndef PROFILER_SESSION_ADAPTER_H
#define PROFILER_SESSION_ADAPTER_H

#include "profiler/base/failure.h"
#include "profiler/options/options.h"

struct adapter {
    const char *runtime_name; /* with its version */
    unsigned unserved_features;

    /* Those of the features in OPTIONS that a later recording can have, given the launch's. Null if
     * the launch's recording is the only one. */
    unsigned (*later_features)(const struct options *options);

    /* Turns on what a later recording needs, by `settings`. Ordinary context. */
    void (*resume)(void);

    /* Records what the adapter has held back, as the log is about to end. May be null. It may run
     * in exit(), so it must neither call the runtime nor wait without a limit. */
    void (*flush)(void);

    /* Turns off what costs time between recordings. May be null. Ordinary context. */
    void (*suspend)(void);
};

/* Whether the adapter's runtime can serve the options at its launch, without those that are
 * optional. */
static inline bool adapter_serves(const struct adapter *adapter, struct options *options,
                                  struct failure *failure)
{
    char names[FEATURE_NAMES_SIZE];
    options_leave_out(options, adapter->unserved_features);
    options_spell_features(options->features & adapter->unserved_features, names);
    if (*names)
        return FAIL(failure, "%s cannot serve the option '%s'; leave it out", adapter->runtime_name,
                    names);
    return true;
}

#endif
