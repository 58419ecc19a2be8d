/* A Mono module that prints the longest pause of the run, in seconds, on standard error. */
#include <mono/metadata/profiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double start;
static double longest;

static void on_phase(MonoProfiler *profiler, MonoProfilerGCEvent phase, uint32_t generation,
                     mono_bool flag)
{
    (void)profiler;
    (void)generation;
    (void)flag;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
    if (phase == MONO_GC_EVENT_PRE_STOP_WORLD)
        start = now;
    if (phase == MONO_GC_EVENT_POST_START_WORLD && now - start > longest)
        longest = now - start;
}

static void print_longest(void)
{
    fprintf(stderr, "%f\n", longest);
}

__attribute__((visibility("default"))) void mono_profiler_init_pauses(const char *description);

void mono_profiler_init_pauses(const char *description)
{
    (void)description;
    mono_profiler_set_gc_event_callback(mono_profiler_create(NULL), on_phase);
    atexit(print_longest);
}
