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
    uint64_t ticks;
};

static void charge_innermost(struct compile_timer *timer)
{
    uint64_t now = clock_ticks();
    if (timer->depth > 0 && now > timer->since)
        timer->steps[timer->depth - 1].ticks += now - timer->since;
    timer->since = now;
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
    timer->steps[timer->depth++] = (struct compile_step){method, compiling, NULL, 0};
    show_in_samples(timer);
}

/* Also ends the steps inside it, whose own ends an exception has skipped. */
static struct compile_step end(const void *method, bool compiling, const void *code)
{
    struct compile_timer *timer = &thread_state->compiling;
    for (uint32_t i = timer->depth; i-- > 0;) {
        const struct compile_step *step = &timer->steps[i];
        if (step->compiling == compiling &&
            (step->method == method || (code && step->code == code))) {
            charge_innermost(timer);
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

bool compile_end(const void *method, const void *code, uint64_t *duration)
{
    struct compile_step compilation = end(method, true, code);
    *duration = compilation.ticks;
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
