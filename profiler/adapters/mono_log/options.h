/* The options of Mono's own profiler, with its defaults. */
#ifndef PROFILER_ADAPTERS_MONO_LOG_OPTIONS_H
#define PROFILER_ADAPTERS_MONO_LOG_OPTIONS_H

#include "profiler/options/options.h"

/* These two enums must keep the numbers that the library Mono.Profiler.Log uses. */
enum shot_mode {
    SHOTS_NONE,
    SHOTS_MAJOR,
    SHOTS_ON_DEMAND,
    SHOTS_BY_TIME,
    SHOTS_BY_COUNT
};

enum sample_mode {
    SAMPLES_NONE,
    SAMPLES_BY_CPU,
    SAMPLES_BY_WALL
};

/* Those that the program can change while it runs. */
struct stock_switches {
    unsigned events; /* features; FEATURE_CODE_BUFFER is the option `jit` */
    bool roots_without_shots;
    enum shot_mode shot_mode;
    uint32_t shot_ms;
    uint32_t shot_collections;
    enum sample_mode sample_mode;
    uint32_t hertz;
    uint32_t frames;
    uint32_t call_depth;
};

struct stock_options {
    struct stock_switches switches;
    struct options recorder; /* what the switches do not decide */
    bool zip;
    bool has_port;
    uint16_t port;
};

/* Warns of each option that it cannot use, and goes on. Fails only if memory has run out. */
bool stock_options_parse(struct stock_options *options, const char *text);
void stock_options_print_help(FILE *out);

/* Sets the numbers in OPTIONS, and returns the features that are to be stopped. */
unsigned stock_switches_apply(const struct stock_switches *switches, struct options *options);

#endif
