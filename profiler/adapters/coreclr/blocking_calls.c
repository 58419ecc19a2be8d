#include "profiler/adapters/coreclr/blocking_calls.h"

#include "profiler/adapters/coreclr/outside_callbacks.h"
#include "profiler/events/waits.h"
#include "profiler/options/options.h"

#include <stdio.h>

/* The first of METHODS that the runtime has is taken. Of a name's overloads, il_wrap_calls() takes
 * the first, which the others lead to. */
static const struct blocking_call {
    const char *shown_as;
    const char16_t *type;
    const char16_t *methods[2];
} blocking_calls[] = {
    {"Monitor.Wait, and so for tasks and SemaphoreSlim,",
     u"System.Threading.Monitor",
     {u"ObjWait", u"Wait"}},
    {"WaitHandle.WaitOne", u"System.Threading.WaitHandle", {u"WaitOneNoCheck"}},
    {"WaitHandle.WaitAny and WaitAll", u"System.Threading.WaitHandle", {u"WaitMultiple"}},
    {"WaitHandle.SignalAndWait", u"System.Threading.WaitHandle", {u"SignalAndWait"}},
    {"Thread.Sleep", u"System.Threading.Thread", {u"SleepInternal"}},
    {"Thread.Join", u"System.Threading.Thread", {u"Join"}},
};

/* Set at launch, and constant afterwards. */
static bool is_wanted;

static void on_blocking(void)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    record_wait_begin(&coreclr_runtime_outside_callbacks, &caller);
}

static void on_unblocked(int32_t result UNUSED)
{
    record_wait_end();
}

static bool add_hooks(const struct core_library *library, const struct blocking_call *call)
{
    struct il_hooks hooks = {.before = on_blocking, .after = on_unblocked};
    for (size_t i = 0; i < ARRAY_LENGTH(call->methods) && call->methods[i]; i++)
        if (il_wrap_calls(library, call->type, call->methods[i], hooks))
            return true;
    return false;
}

void blocking_calls_report(const struct core_library *library)
{
    for (size_t i = 0; is_wanted && i < ARRAY_LENGTH(blocking_calls); i++) {
        if (add_hooks(library, &blocking_calls[i]))
            continue;
        char text[128];
        snprintf(text, sizeof text, "on this runtime, waits in %s are not recorded",
                 blocking_calls[i].shown_as);
        record_limit((struct notice_scope){.with = FEATURE_WAITS}, text);
    }
}

void blocking_calls_listen(void)
{
    is_wanted = true;
    il_patches_listen();
}
