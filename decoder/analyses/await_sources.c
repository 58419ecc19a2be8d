#include "decoder/analyses/await_sources.h"

#include <string.h>

#define TASKS "System.Threading.Tasks."
#define CHANNELS "System.Threading.Channels."
#define SEMAPHORE_WAIT "System.Threading.SemaphoreSlim:WaitAsync"
#define HTTP_POOL "[HTTP connection pool]"
#define DATABASE_POOL "[database connection pool]"

/* A row applies to a name that starts with OWNER, and has PART before any generic arguments. The
 * first that applies is taken. */
struct rule {
    const char *owner;
    const char *part;
    enum await_kind kind;
    const char *name;
};

/* The methods inside an API. What they await is often of a class that tells nothing. */
static const struct rule by_method[] = {
    {"System.Threading.SemaphoreSlim/", "", AWAIT_QUEUE, SEMAPHORE_WAIT},
    {TASKS "TaskCompletionSourceWithCancellation", "", AWAIT_QUEUE, HTTP_POOL},
    {"System.Net.Http.", "HttpConnectionWaiter", AWAIT_QUEUE, HTTP_POOL},
    {"System.Net.Sockets.", "", AWAIT_NETWORK, "[socket]"},
    {"Npgsql.", "PoolingDataSource/", AWAIT_QUEUE, DATABASE_POOL},
    {"Npgsql.", "ConnectorPool/", AWAIT_QUEUE, DATABASE_POOL},
    {CHANNELS "ChannelReader", "", AWAIT_OTHER, CHANNELS "ChannelReader:ReadAsync"},
    {CHANNELS "ChannelWriter", "", AWAIT_OTHER, CHANNELS "ChannelWriter:WriteAsync"},
    {0},
};

static const struct rule by_class[] = {
    {"System.Runtime.CompilerServices.", "StateMachineBox", AWAIT_METHOD, "[async method]"},
    {"System.Runtime.CompilerServices.YieldAwaitable", "", AWAIT_OTHER, TASKS "Task:Yield"},
    {"System.Threading.SemaphoreSlim/", "TaskNode", AWAIT_QUEUE, SEMAPHORE_WAIT},
    {"System.Threading.PeriodicTimer", "", AWAIT_OTHER,
     "System.Threading.PeriodicTimer:WaitForNextTickAsync"},
    {TASKS "Task", "/DelayPromise", AWAIT_OTHER, TASKS "Task:Delay"},
    {TASKS "Task", "/WhenAllPromise", AWAIT_WRAPPER, TASKS "Task:WhenAll"},
    {TASKS "Task", "WhenAnyPromise", AWAIT_WRAPPER, TASKS "Task:WhenAny"},
    {TASKS "Task", "/CompleteOnInvokePromise", AWAIT_WRAPPER, TASKS "Task:WhenAny"},
    {TASKS "Task", "/CancellationPromise", AWAIT_WRAPPER, TASKS "Task:WaitAsync"},
    {TASKS "TaskFactory", "/FromAsync", AWAIT_OTHER, TASKS "TaskFactory:FromAsync"},
    {TASKS "UnwrapPromise", "", AWAIT_OTHER, TASKS "Task:Run"},
    {TASKS "Continuation", "TaskFrom", AWAIT_WRAPPER, TASKS "Task:ContinueWith"},
    {TASKS "Parallel/", "", AWAIT_WRAPPER, TASKS "Parallel:ForEachAsync"},
    {TASKS "ValueTask", "/ValueTaskSourceAsTask", AWAIT_WRAPPER, TASKS "ValueTask:AsTask"},
    {TASKS "Task", "", AWAIT_WRAPPER, "[Task.Run or TaskCompletionSource]"},
    {CHANNELS, "Write", AWAIT_OTHER, CHANNELS "ChannelWriter:WriteAsync"},
    {CHANNELS, "WithData", AWAIT_OTHER, CHANNELS "ChannelWriter:WriteAsync"}, /* before .NET 10 */
    {CHANNELS, "AsyncOperation", AWAIT_OTHER, CHANNELS "ChannelReader:ReadAsync"},
    {"System.IO.Pipelines.", "PipeReader", AWAIT_OTHER, "System.IO.Pipelines.PipeReader:ReadAsync"},
    {"System.IO.Pipelines.", "PipeWriter", AWAIT_OTHER,
     "System.IO.Pipelines.PipeWriter:FlushAsync"},
    {"Microsoft.Win32.SafeHandles.SafeFileHandle/", "", AWAIT_OTHER, "[file]"},
    {"System.Net.Sockets.", "", AWAIT_NETWORK, "[socket]"},
    {"Microsoft.AspNetCore.Server.Kestrel.Transport.Sockets.", "", AWAIT_OTHER,
     "[client's socket]"},
    {0},
};

/* A '<' after a slash begins the name of a generated class, and any other a list of arguments. */
static gsize length_without_arguments(const char *name)
{
    const char *at = name;
    while ((at = strchr(at, '<')) && at > name && at[-1] == '/')
        at++;
    return at ? (gsize)(at - name) : strlen(name);
}

static const struct rule *find_rule(const struct rule *rules, const struct symbol *symbol)
{
    gssize length = (gssize)length_without_arguments(symbol->name);
    for (const struct rule *rule = rules; rule->owner; rule++)
        if (g_str_has_prefix(symbol->name, rule->owner) &&
            g_strstr_len(symbol->name, length, rule->part))
            return rule;
    return NULL;
}

/* An unknown class loses its assembly, so that it cannot pass for a method of the program. */
struct await_source find_await_source(const struct symbol *class, const struct symbol *method,
                                      struct catalog *catalog)
{
    const struct rule *rule = find_rule(by_class, class);
    gboolean is_final = rule && (rule->kind == AWAIT_METHOD || rule->kind == AWAIT_NETWORK);
    const struct rule *inside = method && !is_final ? find_rule(by_method, method) : NULL;
    rule = inside ? inside : rule;
    if (!rule)
        return (struct await_source){AWAIT_WRAPPER, catalog_symbol(catalog, class->name, ""),
                                     FALSE};
    return (struct await_source){rule->kind, catalog_symbol(catalog, rule->name, ""),
                                 inside != NULL};
}

enum await_kind await_kind_of(const struct symbol *name)
{
    const struct rule *const tables[] = {by_method, by_class};
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct rule *rule = tables[i]; rule->owner; rule++)
            if (g_str_equal(rule->name, name->name))
                return rule->kind;
    return AWAIT_OTHER;
}

gboolean awaits_shutdown(const struct symbol *method)
{
    return g_str_has_prefix(method->name, "Microsoft.") && strstr(method->name, "WaitForShutdown");
}
