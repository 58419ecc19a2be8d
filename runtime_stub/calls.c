/* Calls and exceptions. */
#include "runtime_stub/profiler.h"

#include "arch/arch.h"

#include <setjmp.h>

struct frame {
    MonoMethod *method;
    jmp_buf *handler; /* where the caller catches exceptions from this call, or null */
    struct frame *caller;
};

static _Thread_local struct frame *innermost;

static void do_nothing(G_GNUC_UNUSED void *data)
{
}

static void run_code(const MonoMethod *method, body_function *body, void *data)
{
    if (arch_stub_code_size > 0) {
        ((arch_stub_method *)method->code)(data, body, (uintptr_t)method->rounds + 1);
        return;
    }
    for (volatile guint round = 0; round < method->rounds; round++)
        continue;
    body(data);
}

static void call(MonoMethod *method, body_function *body, void *data, jmp_buf *handler)
{
    if (!method->code)
        method_compile(method);
    truth_add_method("call", method, 0);

    struct frame frame = {method, handler, innermost};
    innermost = &frame;
    if (method->hooked)
        RAISE(method_enter, method, NULL);
    run_code(method, body ? body : do_nothing, data);
    if (method->hooked)
        RAISE(method_leave, method, NULL);
    innermost = frame.caller;
}

void stub_call(MonoMethod *method, body_function *body, void *data)
{
    call(method, body, data, NULL);
}

void stub_try(MonoMethod *method, body_function *body, void *data)
{
    jmp_buf handler;
    if (setjmp(handler) == 0)
        call(method, body, data, &handler);
}

void stub_throw(MonoClass *class)
{
    struct object exception = {.header.vtable = (MonoVTable *)class};
    truth_add_here("exception", class, 0);
    RAISE(exception_throw, &exception.header);
    while (innermost) {
        const struct frame *frame = innermost;
        if (frame->method->hooked)
            RAISE(method_exception_leave, frame->method, &exception.header);
        innermost = frame->caller;
        if (frame->handler)
            longjmp(*frame->handler, 1);
    }
    g_error("nothing catches %s", class->name);
}

void stub_walk(MonoStackWalk visit, void *data)
{
    for (const struct frame *frame = innermost; frame; frame = frame->caller)
        if (visit(frame->method, 0, 0, TRUE, data))
            return;
}
