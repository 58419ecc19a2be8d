#include "decoder/analyses/wait_kinds.h"

#include <string.h>

/* A method matches if its class's name ends in CLASS and its own begins with METHOD. Some rows are
 * for inner methods, as the outer ones are often inlined. Of a method's rows, the first counts. */
static const struct known_wait {
    const char *class;
    const char *method;
    const char *name;
    enum wait_family family;
} known_waits[] = {
    {"Task", "get_Result", "Task.Result", WAIT_FOR_TASK},
    {"Task", "GetResultCore", "Task.Result", WAIT_FOR_TASK},
    {"Task", "WaitAll", "Task.WaitAll", WAIT_FOR_TASK},
    {"Task", "WaitAny", "Task.WaitAny", WAIT_FOR_TASK},
    {"Task", "Wait", "Task.Wait", WAIT_FOR_TASK},
    {"Task", "InternalWait", "Task.Wait", WAIT_FOR_TASK},
    {"Task", "InternalRunSynchronously", "Task.RunSynchronously", WAIT_FOR_OTHER},
    {"Awaiter", "GetResult", "Task.GetAwaiter().GetResult", WAIT_FOR_TASK},
    {"Awaiter", "HandleNonSuccess", "Task.GetAwaiter().GetResult", WAIT_FOR_TASK},
    {"Parallel", "", "Parallel", WAIT_FOR_OTHER},
    {"SemaphoreSlim", "Wait", "SemaphoreSlim.Wait", WAIT_FOR_TURN},
    {"ReaderWriterLockSlim", "EnterRead", "ReaderWriterLockSlim.EnterReadLock", WAIT_FOR_LOCK},
    {"ReaderWriterLockSlim", "TryEnterRead", "ReaderWriterLockSlim.EnterReadLock", WAIT_FOR_LOCK},
    {"ReaderWriterLockSlim", "EnterWrite", "ReaderWriterLockSlim.EnterWriteLock", WAIT_FOR_LOCK},
    {"ReaderWriterLockSlim", "TryEnterWrite", "ReaderWriterLockSlim.EnterWriteLock", WAIT_FOR_LOCK},
    {"ReaderWriterLockSlim", "", "ReaderWriterLockSlim", WAIT_FOR_LOCK},
    {"ReaderWriterLock", "", "ReaderWriterLock", WAIT_FOR_LOCK},
    {"SpinLock", "", "SpinLock.Enter", WAIT_FOR_LOCK},
    {"SpinWait", "", "SpinWait", WAIT_FOR_OTHER},
    {"BlockingCollection", "", "BlockingCollection", WAIT_FOR_OTHER},
    {"CountdownEvent", "Wait", "CountdownEvent.Wait", WAIT_FOR_OTHER},
    {"Barrier", "", "Barrier.SignalAndWait", WAIT_FOR_OTHER},
    {"ManualResetEventSlim", "Wait", "ManualResetEventSlim.Wait", WAIT_FOR_OTHER},
    {"WaitHandle", "WaitAny", "WaitHandle.WaitAny", WAIT_FOR_TURN},
    {"WaitHandle", "WaitAll", "WaitHandle.WaitAll", WAIT_FOR_OTHER},
    {"WaitHandle", "WaitMultiple", "WaitHandle.WaitAny", WAIT_FOR_TURN},
    {"WaitHandle", "SignalAndWait", "WaitHandle.SignalAndWait", WAIT_FOR_OTHER},
    {"WaitHandle", "Wait", "WaitHandle.WaitOne", WAIT_FOR_TURN},
    {"Monitor", "Wait", "Monitor.Wait", WAIT_FOR_OTHER},
    {"Monitor", "ObjWait", "Monitor.Wait", WAIT_FOR_OTHER},
    {"Monitor", "Monitor_wait", "Monitor.Wait", WAIT_FOR_OTHER},
    {"Thread", "Sleep", "Thread.Sleep", WAIT_FOR_OTHER},
    {"Thread", "Join", "Thread.Join", WAIT_FOR_OTHER},
};

/* Mono's wrappers are named "(wrapper KIND) METHOD". */
static const char *without_wrapper(const char *name)
{
    const char *end = g_str_has_prefix(name, "(wrapper ") ? strstr(name, ") ") : NULL;
    return end ? end + strlen(") ") : name;
}

gboolean is_waiting_frame(const struct symbol *method)
{
    const char *name = without_wrapper(method->name);
    return g_str_has_prefix(name, "System.Threading.") ||
           g_str_has_prefix(name, "Internal.Runtime.Augments.RuntimeThread:") ||
           g_str_has_prefix(name, "System.Collections.Concurrent.BlockingCollection") ||
           (g_str_has_prefix(name, "System.Runtime.CompilerServices.") && strstr(name, "Awaiter"));
}

static const struct known_wait *find_known_wait(const char *name)
{
    const char *colon = strchr(name, ':');
    if (!colon)
        return NULL;
    /* Only an awaiter is nested in a generic class, and is known by its own name. */
    g_autofree char *type = g_strndup(name, (gsize)(colon - name));
    if (!g_str_has_suffix(type, "Awaiter"))
        type[strcspn(type, "`<")] = '\0';
    for (gsize i = 0; i < G_N_ELEMENTS(known_waits); i++)
        if (g_str_has_suffix(type, known_waits[i].class) &&
            g_str_has_prefix(colon + 1, known_waits[i].method))
            return &known_waits[i];
    return NULL;
}

/* A wait may run a task's code, whose own waits are not for that task. */
static gboolean runs_other_code(const char *name)
{
    return strstr(name, "ExecutionContext:Run") || strstr(name, ":Execute") ||
           strstr(name, ":InnerInvoke");
}

const char *name_of_wait(const struct stack *stack)
{
    while (stack->method && !is_waiting_frame(stack->method) &&
           (stack->method->kind == SYMBOL_NATIVE || stack->method->name[0] == '('))
        stack = stack->parent;
    const char *name = NULL;
    for (;
         stack->method && is_waiting_frame(stack->method) && !runs_other_code(stack->method->name);
         stack = stack->parent) {
        const struct known_wait *known = find_known_wait(without_wrapper(stack->method->name));
        name = known ? known->name : name;
    }
    return name;
}

const struct symbol *kind_of_wait(struct catalog *catalog, const struct stack *stack)
{
    const char *name = name_of_wait(stack);
    return name ? catalog_symbol(catalog, name, "") : catalog->unknown;
}

enum wait_family family_of_wait(const struct symbol *kind)
{
    for (gsize i = 0; i < G_N_ELEMENTS(known_waits); i++)
        if (g_str_equal(kind->name, known_waits[i].name))
            return known_waits[i].family;
    return WAIT_FOR_OTHER;
}

gboolean is_inside_of_wait(const struct stack *stack)
{
    return is_waiting_frame(stack->method) && !runs_other_code(stack->method->name) &&
           stack->parent->method && is_waiting_frame(stack->parent->method) &&
           name_of_wait(stack->parent);
}

gboolean is_spinning_wait(const struct stack *stack)
{
    const char *kind = name_of_wait(stack);
    return kind && !g_str_equal(kind, "Thread.Sleep") &&
           strstr(stack->method->name, "Thread:Sleep");
}

gboolean is_pool_work(const struct stack *stack)
{
    for (; stack->method; stack = stack->parent)
        if (g_str_has_prefix(stack->method->name, "System.Threading.ThreadPoolWorkQueue:Dispatch"))
            return TRUE;
    return FALSE;
}
