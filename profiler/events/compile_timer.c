#include "profiler/events/compile_timer.h"

#include "profiler/base/array.h"
#include "profiler/core/thread.h"
#include "profiler/sampling/capture.h"

#include <string.h>

/* Also bounds the leftovers of a runtime that begins more than it ends. */
enum {
    NESTING_LIMIT = 1024
};

/* A compilation, or managed code that runs during one. */
struct compile_step {
    const void *method;
    bool compiling;
    const void *code;
    struct compile_time time;
};

static uint64_t elapsed(uint64_t from, uint64_t to)
{
    return to > from ? to - from : 0;
}

/* Reading the CPU clock is a system call, so one reading ends a step and begins the next. */
static void charge_innermost(struct compile_timer *timer)
{
    uint64_t now = clock_ticks();
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (timer->depth > 0) {
        struct compile_step *step = &timer->steps[timer->depth - 1];
        step->time.ticks += elapsed(timer->since, now);
        step->time.cpu_ns += elapsed(timer->since_cpu_ns, cpu_ns);
    }
    timer->since = now;
    timer->since_cpu_ns = cpu_ns;
}

static void show_in_samples(const struct compile_timer *timer)
{
    bool compiling = timer->depth > 0 && timer->steps[timer->depth - 1].compiling;
    thread_activity = compiling ? ACTIVITY_COMPILATION : ACTIVITY_OTHER;
}

static void begin(const void *method, bool compiling)
{
    struct thread *thread = thread_self();
    if (!thread)
        return;
    struct compile_timer *timer = &thread->compiling;
    charge_innermost(timer);
    if (timer->depth == NESTING_LIMIT)
        memmove(timer->steps, timer->steps + 1, --timer->depth * sizeof *timer->steps);
    void *steps =
        array_reserve(timer->steps, &timer->capacity, timer->depth + 1, sizeof *timer->steps);
    if (!steps) {
        count_lost_event();
        return;
    }
    timer->steps = steps;
    timer->steps[timer->depth++] = (struct compile_step){
        method, compiling, NULL, {.began_at = timer->since, .has_cpu_time = true}};
    show_in_samples(timer);
}

/* Also ends the steps inside it, whose own ends an exception has skipped. */
static struct compile_step end(const void *method, bool compiling, const void *code)
{
    struct compile_timer *timer = &thread_state->compiling;
    for (uint32_t i = timer->depth; i-- > 0;) {
        struct compile_step *step = &timer->steps[i];
        if (step->compiling == compiling &&
            (step->method == method || (code && step->code == code))) {
            charge_innermost(timer);
            step->time.nested_ticks = elapsed(step->time.began_at + step->time.ticks, timer->since);
            timer->depth = i;
            show_in_samples(timer);
            return *step;
        }
    }
    return (struct compile_step){0};
}

void compile_begin(const void *method)
{
    begin(method, true);
}

void compile_note_code(const void *method, const void *code)
{
    const struct compile_timer *timer = &thread_state->compiling;
    if (timer->depth == 0 || !timer->steps[timer->depth - 1].compiling)
        begin(method, true);
    timer = &thread_state->compiling;
    if (timer->depth > 0)
        timer->steps[timer->depth - 1].code = code;
}

bool compile_end(const void *method, const void *code, struct compile_time *time)
{
    struct compile_step compilation = end(method, true, code);
    *time = compilation.time;
    return compilation.code && code;
}

void compile_suspend(const void *method)
{
    if (thread_state->compiling.depth > 0)
        begin(method, false);
}

void compile_resume(const void *method)
{
    end(method, false, NULL);
}
