/* The text after `--profile=logprof:`. */
#ifndef PROFILER_OPTIONS_OPTIONS_H
#define PROFILER_OPTIONS_OPTIONS_H

#include "profiler/options/callspec.h"

#include <stdint.h>
#include <stdio.h>

#define OPTION(...)
enum feature_index {
#define FEATURE(bit, ...) bit##_INDEX,
#include "profiler/options/option_table.h"
#undef FEATURE
    FIRST_INDEX_WITHOUT_OPTION
};

enum feature {
#define FEATURE(bit, ...) bit = 1 << bit##_INDEX,
#include "profiler/options/option_table.h"
#undef FEATURE

    /* These have no option of their own; an adapter may ask for them. */

    /* Each trampoline and stub that the runtime generates. */
    FEATURE_CODE_BUFFER = 1 << FIRST_INDEX_WITHOUT_OPTION,
    /* The addresses of objects, and exact times of their allocations. */
    FEATURE_OBJECT_ADDRESSES = FEATURE_CODE_BUFFER << 1,
    /* The names of native functions, looked up in the process instead of by the decoder. */
    FEATURE_NATIVE_NAMES = FEATURE_CODE_BUFFER << 2,
};
#undef OPTION

enum {
    DEFAULT_HERTZ = 100,
    LABEL_LIMIT = 32,
    LABEL_KEY_LIMIT = 64, /* bytes */
    LABEL_VALUE_LIMIT = 256,
};

/* Those that are kinds of event, and so can be stopped and started. */
#define EVENT_FEATURES                                                                 \
    (~(unsigned)(FEATURE_LINES | FEATURE_JITDUMP | FEATURE_PERFMAP | FEATURE_CONTROL | \
                 FEATURE_PAUSED | FEATURE_OBJECT_ADDRESSES | FEATURE_NATIVE_NAMES))

#define ALLOC_FEATURES (FEATURE_ALLOC | FEATURE_ALLOC_SAMPLE)

/* Those under which there may be heap shots. */
#define SHOT_FEATURES (FEATURE_HEAPSHOT | FEATURE_HEAPSHOT_ON_SHUTDOWN | FEATURE_CONTROL)

/* The numbers that the event paths read; see settings.h. */
/* clang-format off */
#define OPTION_NUMBERS(X) \
    X(uint32_t, max_frames) \
    X(uint32_t, call_levels)       /* how many calls deep to record: calldepth= plus one, or 0 */ \
    X(uint32_t, sample_hertz)      /* 0 if off */ \
    X(uint32_t, wall_sample_hertz) /* 0 if off */ \
    X(uint32_t, shot_collections)  /* a heap shot every so many major collections, or 0 */ \
    X(uint32_t, shot_interval_ms)  /* a heap shot every so many milliseconds, or 0 */ \
    X(uint64_t, alloc_interval)    /* the mean of the bytes between sampled allocations */
/* clang-format on */

struct label {
    char *key; /* one allocation, which holds the value too */
    const char *value;
};

#define OPTION_MEMBER(type, name) type name;
struct options {
    unsigned features;
    unsigned optional_features; /* those that only `service` has asked for */
    unsigned left_out;          /* those of them that cannot be had */
    unsigned stopped_at_first;
    OPTION_NUMBERS(OPTION_MEMBER)
    uint64_t rotate_bytes; /* these three are 0 for no limit */
    uint64_t rotate_ms;
    uint32_t kept_pieces;
    char *jitdump_folder; /* null for the current one */
    struct callspec callspec;
    char *output;
    struct label labels[LABEL_LIMIT];
    size_t label_count;
    bool precise_calls; /* see events/call_clock.h */
    bool help;
    char error[512];
};

/* Whether that value of output= is a file's name, rather than a command or a descriptor. */
static inline bool output_names_file(const char *output)
{
    return output[0] != '|' && output[0] != '#';
}

static inline bool options_rotate(const struct options *options)
{
    return options->rotate_bytes || options->rotate_ms;
}

/* On failure OPTIONS->error names the option and the fix. Either way, options_free() follows. */
bool options_parse(struct options *options, const char *text);
void options_free(struct options *options);
void options_print_help(FILE *out);

/* Turns off those of FEATURES that are optional. */
void options_leave_out(struct options *options, unsigned features);

/* Visits the options that are in force, with the values that they have settled on. VALUE is empty
 * for a plain switch. The output and the labels are not among them. */
typedef void setting_visitor(const char *name, const char *value);
void options_each_setting(const struct options *options, setting_visitor *visit);

/* The feature that an option's name turns on, or 0. */
unsigned options_feature_named(const char *name);

/* Writes the names of FEATURES with commas between them. */
enum {
    FEATURE_NAMES_SIZE = 256
};
void options_spell_features(unsigned features, char names[FEATURE_NAMES_SIZE]);

#endif
