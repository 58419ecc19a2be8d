#include "profiler/adapters/mono/blocking_calls.h"

#include "profiler/adapters/mono/metadata.h"

#include <stdatomic.h>
#include <string.h>

enum {
    METHOD_LIMIT = 16
};

/* Most are internal calls, for which Mono compiles a wrapper of the same class and name. Those are
 * never inlined. The Mono inside .NET waits for handles and sleeps in C#, so there a method with
 * the name of such a wrapper leads to the last row. */
static const struct {
    const char *class;
    const char *method;
    bool is_wrapper;
} blocking_calls[] = {
    {"Monitor", "Monitor_wait", true},
    {"Thread", "JoinInternal", true},
    {"Thread", "SleepInternal", true},
    {"WaitHandle", "Wait_internal", true},
    {"WaitHandle", "SignalAndWait_Internal", true},
    {"ThreadWaitInfo", "Wait", false},
};

/* The core library is never unloaded. The low bit of each address is set if it is counted. */
static _Atomic uintptr_t methods[METHOD_LIMIT];

static bool is_blocking_call(MonoMethod *method)
{
    const char *name = mono.method_get_name(method);
    MonoClass *class = mono.method_get_class(method);
    for (size_t i = 0; i < ARRAY_LENGTH(blocking_calls); i++)
        if (strcmp(name, blocking_calls[i].method) == 0 &&
            (mono.method_get_token(method) == 0) == blocking_calls[i].is_wrapper &&
            strcmp(mono.class_get_name(class), blocking_calls[i].class) == 0)
            return mono_is_core_library(mono_describe_image(mono.class_get_image(class)).name);
    return false;
}

bool blocking_calls_consider(MonoMethod *method, bool is_counted)
{
    if (!is_blocking_call(method))
        return false;
    uintptr_t entry = (uintptr_t)method | is_counted;
    for (size_t i = 0; i < METHOD_LIMIT; i++) {
        uintptr_t found = 0;
        if (atomic_compare_exchange_strong(&methods[i], &found, entry) || found == entry)
            return true;
    }
    return false;
}

enum blocking_role blocking_role_of(const MonoMethod *method)
{
    uintptr_t entry;
    for (size_t i = 0; i < METHOD_LIMIT && (entry = methods[i]); i++)
        if ((entry & ~(uintptr_t)1) == (uintptr_t)method)
            return entry & 1 ? BLOCKS_AND_IS_COUNTED : BLOCKS;
    return BLOCKS_NOT;
}
