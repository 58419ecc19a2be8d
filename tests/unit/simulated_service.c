#include "tests/unit/simulated_service.h"

#include <string.h>

void service_start(struct service *service, gconstpointer data G_GNUC_UNUSED)
{
    static char program[] = "App";
    *service = (struct service){.filter = FILTER_NONE, .now_ns = MS(1), .await_weight = 1};
    service->filter.program = program;
}

void service_end(struct service *service, gconstpointer data G_GNUC_UNUSED)
{
    profile_free(service->profile);
}

void choose_request(struct service *service, guint64 number)
{
    static char text[] = "chosen";
    service->filter.request = text;
    service->filter.trace_high = TRACE_HIGH;
    service->filter.trace = number;
}

static struct catalog *catalog_of(struct service *service)
{
    if (!service->profile) {
        service->profile = profile_new(&service->filter);
        service->recording = recording_new(service->profile->catalog, "simulated");
        service->thread = recording_thread(service->recording, service->profile->catalog, 1, 0);
    }
    return service->profile->catalog;
}

static const struct symbol *symbol_named(struct service *service, const char *name)
{
    const char *assembly = g_str_has_prefix(name, "App")        ? "App"
                           : g_str_has_prefix(name, "LogProf.") ? "logprof-hook"
                                                                : "Library";
    return catalog_symbol(catalog_of(service), name, assembly);
}

void service_finish(struct service *service)
{
    service->recording->duration_ns = service->now_ns;
    profile_add_recording(service->profile, service->recording);
    profile_finish(service->profile);
    find_problems(service->profile, (char *[]){(char[]){"log"}, NULL}, &(struct search_paths){0});
}

void service_send(struct service *service, struct event event)
{
    catalog_of(service);
    struct event_sink sink = profile_sink(service->profile);
    event.time_ns = event.time_ns ? event.time_ns : service->now_ns;
    event.thread = service->thread;
    event.recording = service->recording;
    event.operation = service->operation;
    sink.take(&event, sink.data);
}

const struct stack *service_stack(struct service *service, const char *frames)
{
    const struct stack *stack = catalog_of(service)->root;
    g_auto(GStrv) names = g_strsplit(frames, ";", -1);
    const struct location *location =
        service->line ? catalog_location(catalog_of(service), "App.cs", service->line) : NULL;
    for (char **name = names; *name; name++)
        stack = catalog_stack_at(catalog_of(service), stack,
                                 (struct frame){symbol_named(service, *name), location});
    return stack;
}

guint64 begin_request(struct service *service, const char *route)
{
    guint64 id = ++service->last_id;
    service->operation =
        (struct operation){id, catalog_symbol(catalog_of(service), route, ""), id, 0};
    service->start_ns = service->now_ns;
    service->cpu_ns = service->await_ns = 0;
    service->status = 200;
    service->has_awaited = FALSE;
    return id;
}

void end_request(struct service *service)
{
    service_send(
        service,
        (struct event){
            EVENT_request,
            .as.request = {.operation = service->operation.id,
                           .route = service->operation.route,
                           .trace = service->operation.trace,
                           .trace_high = TRACE_HIGH,
                           .status = service->status,
                           .duration_ns = service->now_ns - service->start_ns,
                           .cpu_ns = service->cpu_ns,
                           .await_ns = service->await_ns,
                           .allocated = 1000,
                           .await_weight = service->has_awaited ? service->await_weight : 0}});
    service->operation = (struct operation){0};
}

void compute(struct service *service, const char *frames, guint64 ns)
{
    const struct stack *stack = service_stack(service, frames);
    struct operation operation = service->operation;
    service->now_ns += ns;
    service->cpu_ns += ns;
    service_send(service,
                 (struct event){EVENT_sample, .as.sample = {.thread = service->thread,
                                                            .stack = stack,
                                                            .cpu_ns = ns,
                                                            .operation = operation.id,
                                                            .route = operation.route,
                                                            .trace = operation.trace,
                                                            .resumed = operation.resumed}});
}

guint64 begin_await(struct service *service, const char *frames, const char *class)
{
    if (service->await_weight == 0)
        return 0;
    g_autofree char *whole = g_strconcat(
        frames, ";" BUILDER ":AwaitUnsafeOnCompleted ();LogProf.Awaits:TakeAwait ()", NULL);
    const struct stack *stack = service_stack(service, whole);
    struct operation operation = service->operation;
    service->has_awaited = TRUE;
    service_send(service, (struct event){EVENT_await_begin,
                                         .as.await_begin = {.thread = service->thread,
                                                            .class = symbol_named(service, class),
                                                            .stack = stack,
                                                            .await = ++service->last_id,
                                                            .weight = service->await_weight,
                                                            .operation = operation.id,
                                                            .route = operation.route,
                                                            .trace = operation.trace,
                                                            .resumed = operation.resumed}});
    return service->last_id;
}

void end_await(struct service *service, guint64 await)
{
    if (await)
        service_send(service, (struct event){EVENT_await_end, .as.await_end.await = await});
    service->operation.resumed = await;
}

void stay_suspended(struct service *service, guint64 ns)
{
    service->now_ns += ns;
    service->await_ns += ns;
}

void await_for(struct service *service, const char *frames, const char *class, guint64 ns)
{
    guint64 await = begin_await(service, frames, class);
    stay_suspended(service, ns);
    end_await(service, await);
}

guint64 begin_span(struct service *service, const char *frames, const char *name,
                   enum span_kind kind, guint64 parent)
{
    service_send(service,
                 (struct event){EVENT_async_span_begin,
                                .as.async_span_begin = {
                                    .class = symbol_named(service, name),
                                    .stack = service_stack(service, frames),
                                    .span = ++service->last_id,
                                    .parent = parent,
                                    .kind = kind,
                                    .peer = kind == SPAN_HTTP_CALL ? "private.example:80" : ""}});
    return service->last_id;
}

void end_span(struct service *service, guint64 span)
{
    service_send(service,
                 (struct event){EVENT_async_span_end,
                                .as.async_span_end = {.span = span, .status = FIELD_ABSENT}});
}

void call_server(struct service *service, const char *frames, guint64 ns)
{
    guint64 span = begin_span(service, frames, "HTTP call", SPAN_HTTP_CALL, 0);
    await_for(service, frames, SOCKET, ns);
    end_span(service, span);
}

char *spell_methods(const struct stack *stack)
{
    GString *text = g_string_new(NULL);
    for (; stack->method; stack = stack->parent) {
        if (stack->method->role != ROLE_PROGRAM && stack->method->role != ROLE_LIBRARY)
            continue;
        const char *name = stack->method->source_name;
        const char *colon = strchr(name, ':');
        g_autofree char *own =
            colon ? g_strndup(colon + 1, strcspn(colon + 1, " ")) : g_strdup(name);
        g_string_prepend(g_string_prepend(text, text->len > 0 ? " " : ""), own);
    }
    return g_string_free(text, FALSE);
}

const struct route_summary *finish_with_route(struct service *service)
{
    service_finish(service);
    g_assert_cmpuint(service->profile->requests.routes->len, >, 0);
    return service->profile->requests.routes->pdata[0];
}

guint64 serve(struct service *service, const char *route, guint64 cpu_ns)
{
    guint64 id = begin_request(service, route);
    compute(service, "App:Handle ()", cpu_ns);
    end_request(service);
    return id;
}

char *report_of(const struct service *service, report_printer *print)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    print(out, service->profile,
          &(struct report_view){.topics = ALL_TOPICS, .rows = G_MAXUINT, .stacks = 2, .frames = 3});
    fclose(out);
    return text;
}
