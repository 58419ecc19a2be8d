/* A service that exists only as events, for the tests of requests and awaits. Its program is the
 * assembly App. */
#ifndef TESTS_UNIT_SIMULATED_SERVICE_H
#define TESTS_UNIT_SIMULATED_SERVICE_H

#include "decoder/findings/findings.h"
#include "decoder/outputs/text/report.h"

#define MS(count) ((guint64)(count)*1000000)

/* Frames and classes as .NET names them. */
#define BUILDER "System.Runtime.CompilerServices.AsyncTaskMethodBuilder"
#define START BUILDER ":Start ()"
#define RESUMER                                                                                    \
    BUILDER "`1/AsyncStateMachineBox`1:MoveNext ();System.Threading.ExecutionContext:RunInternal " \
            "()"
#define MACHINE(name) "App/<" name ">d__0:MoveNext ()"
#define CALL(name) "App:" name " ();" START ";" MACHINE(name)
#define RESUMED(name) "Timer:Fire ();" RESUMER ";" MACHINE(name)
#define BOX BUILDER "`1/AsyncStateMachineBox`1<int, App/<Any>d__0>"
#define DELAY "System.Threading.Tasks.Task/DelayPromise"
#define SEMAPHORE "System.Threading.SemaphoreSlim/TaskNode"
#define SOCKET "System.Net.Sockets.Socket/AwaitableSocketAsyncEventArgs"

enum {
    TRACE_HIGH = 7 /* the low half of a request's trace id is its number */
};

struct service {
    struct filter filter; /* may be changed before the first event */
    struct profile *profile;
    struct recording *recording;
    struct thread *thread;
    guint64 now_ns;
    guint64 last_id;
    guint64 line; /* unless it is 0, each frame of a new stack is there in App.cs */

    /* The request at hand. */
    struct operation operation;
    guint64 start_ns;
    guint64 cpu_ns;
    guint64 await_ns;
    guint64 status;
    guint64 await_weight; /* if 0, its awaits take their time but leave no events */
    gboolean has_awaited;
};

#define SCENARIO(name) static void name(struct service *service, gconstpointer data G_GNUC_UNUSED)
#define ADD_SCENARIO(name) \
    g_test_add("/service/" #name, struct service, NULL, service_start, name, service_end)

void service_start(struct service *service, gconstpointer data);
void service_end(struct service *service, gconstpointer data);

/* Does what --request does. Call this before the first event. */
void choose_request(struct service *service, guint64 number);

/* Ends the log at the present moment, and finishes the profile with its findings. */
void service_finish(struct service *service);

/* Does the same, and returns the route with the most time. */
const struct route_summary *finish_with_route(struct service *service);

typedef void report_printer(FILE *out, const struct profile *profile,
                            const struct report_view *view);

/* Has every section and row. The caller frees the text. */
char *report_of(const struct service *service, report_printer *print);

/* Gives the event the present moment if it has none, and the request at hand. */
void service_send(struct service *service, struct event event);

/* FRAMES has semicolons between, the outermost first. */
const struct stack *service_stack(struct service *service, const char *frames);

/* Returns the request's number. */
guint64 begin_request(struct service *service, const char *route);
void end_request(struct service *service);

/* A whole request that only computes. Returns its number. */
guint64 serve(struct service *service, const char *route, guint64 cpu_ns);

/* Each of these three lets the time pass. */
void compute(struct service *service, const char *frames, guint64 ns);
void await_for(struct service *service, const char *frames, const char *class, guint64 ns);
void call_server(struct service *service, const char *frames, guint64 ns);

/* Each returns a number for its end. */
guint64 begin_await(struct service *service, const char *frames, const char *class);
guint64 begin_span(struct service *service, const char *frames, const char *name,
                   enum span_kind kind, guint64 parent);
void end_await(struct service *service, guint64 await);
void end_span(struct service *service, guint64 span);

/* Lets the time pass in which no thread works on the request. */
void stay_suspended(struct service *service, guint64 ns);

/* Spells the methods of STACK without classes, namespaces and plumbing, the outermost first and
 * with spaces between. The caller frees the text. */
char *spell_methods(const struct stack *stack);

#endif
