/* The text after `--profile=logprof:`. */
#ifndef PROFILER_OPTIONS_H
#define PROFILER_OPTIONS_H

#include "profiler/callspec.h"

#include <stdint.h>
#include <stdio.h>

enum feature {
    FEATURE_GC = 1 << 0,
    FEATURE_JIT = 1 << 1,
    FEATURE_EXCEPTION = 1 << 2,
    FEATURE_MONITOR = 1 << 3,
    FEATURE_ALLOC = 1 << 4,
    FEATURE_CALLS = 1 << 5,
    FEATURE_SAMPLE = 1 << 6,
    FEATURE_WALL_SAMPLE = 1 << 7,
    FEATURE_LINES = 1 << 8,
    FEATURE_JITDUMP = 1 << 9,
    FEATURE_PERFMAP = 1 << 10,
};

struct options {
    unsigned features;
    uint32_t max_frames;
    uint32_t call_levels;  /* how many calls deep to record: calldepth= plus one, or 0 */
    uint32_t sample_hertz; /* 0 if off */
    uint32_t wall_sample_hertz;
    char *jitdump_folder; /* null for the current one */
    struct callspec callspec;
    char *output;
    bool help;
    char error[512];
};

/* On failure OPTIONS->error names the option and the way out. Either way, options_free() follows.
 */
bool options_parse(struct options *options, const char *text);
void options_free(struct options *options);
void options_print_help(FILE *out);

#endif
