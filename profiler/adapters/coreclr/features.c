#include "profiler/adapters/coreclr/features.h"

#include "profiler/adapters/coreclr/feature_table.h"

enum {
    ROW_COUNT = ARRAY_LENGTH(feature_rows)
};

static struct {
    bool is_set_up[ROW_COUNT]; /* whether each row's for_process is in place */
    uint64_t process_mask;
    struct event_sessions process_sessions;
    struct event_sessions recording_sessions;
} state;

static bool condition_holds(size_t row, const struct options *options)
{
    return !feature_rows[row].applies || feature_rows[row].applies(options);
}

static bool is_wanted(size_t row, const struct options *options)
{
    bool is_chosen = options->features & (feature_rows[row].serves | feature_rows[row].also_for);
    return feature_rows[row].is_always_on || (is_chosen && condition_holds(row, options));
}

static bool is_available(size_t row)
{
    return feature_rows[row].can_begin_late || state.is_set_up[row];
}

static void add_needs(struct needs *sum, const struct needs *more)
{
    sum->mask |= more->mask;
    for (size_t i = 0; i < PROVIDER_COUNT; i++) {
        sum->keywords.informational[i] |= more->keywords.informational[i];
        sum->keywords.verbose[i] |= more->keywords.verbose[i];
    }
}

static void set_up_for_process(size_t row)
{
    if (!state.is_set_up[row] && feature_rows[row].for_process.set_up)
        feature_rows[row].for_process.set_up();
    state.is_set_up[row] = true;
}

static bool set_event_mask(uint64_t mask)
{
    return CLR(SetEventMask2, (uint32_t)mask, (uint32_t)(mask >> 32));
}

unsigned coreclr_unserved_features(void)
{
    unsigned served = 0;
    for (size_t row = 0; row < ROW_COUNT; row++)
        served |= feature_rows[row].serves;
    return ~served;
}

/* The mask comes first, as the runtime accepts the hooks for calls only after it. No callback comes
 * before Initialize() has returned. */
bool coreclr_features_launch(const struct options *options)
{
    struct needs needs = {0};
    for (size_t row = 0; row < ROW_COUNT; row++)
        if (is_wanted(row, options))
            add_needs(&needs, &feature_rows[row].for_process);
    state.process_mask = needs.mask;
    bool is_accepted = set_event_mask(needs.mask);
    for (size_t row = 0; row < ROW_COUNT; row++)
        if (is_wanted(row, options))
            set_up_for_process(row);
    return is_accepted && event_pipe_start(&state.process_sessions, &needs.keywords);
}

unsigned coreclr_late_features(const struct options *options)
{
    unsigned features = 0;
    for (size_t row = 0; row < ROW_COUNT; row++)
        if (is_wanted(row, options) && is_available(row))
            features |= feature_rows[row].serves;
    return features;
}

/* The set-ups come first, as the program may be running. */
bool coreclr_features_start(const struct options *options)
{
    struct needs needs = {.mask = state.process_mask};
    for (size_t row = 0; row < ROW_COUNT; row++) {
        if (!is_wanted(row, options) || !is_available(row))
            continue;
        set_up_for_process(row);
        if (feature_rows[row].for_recording.set_up)
            feature_rows[row].for_recording.set_up();
        add_needs(&needs, &feature_rows[row].for_recording);
    }
    return set_event_mask(needs.mask) &&
           event_pipe_start(&state.recording_sessions, &needs.keywords);
}

void coreclr_features_stop(void)
{
    event_pipe_stop(&state.recording_sessions);
    (void)set_event_mask(state.process_mask);
}
