/* Threads and locks. */
#include "runtime_stub/profiler.h"

enum {
    STACK_SIZE = 2 << 20
};

struct start {
    char *name;
    MonoMethod *method;
    body_function *body;
    void *data;
};

void stub_thread_attach(const char *name)
{
    RAISE(thread_started, (uintptr_t)pthread_self());
    RAISE(thread_name, (uintptr_t)pthread_self(), name);
    truth_add("thread", name, 0);
}

static void *run_thread(void *data)
{
    struct start *start = data;
    stub_thread_attach(start->name);
    stub_call(start->method, start->body, start->data);
    truth_merge_thread();
    g_free(start->name);
    g_free(start);
    return NULL;
}

pthread_t stub_thread_start(const char *name, MonoMethod *method, body_function *body, void *data)
{
    struct start start = {g_strdup(name), method, body, data};
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int error = pthread_create(&thread, &attributes, run_thread, g_memdup2(&start, sizeof start));
    if (error)
        g_error("cannot start a thread: %s", g_strerror(error));
    pthread_attr_destroy(&attributes);
    return thread;
}

void stub_lock(struct monitor *monitor)
{
    if (pthread_mutex_trylock(&monitor->mutex) == 0)
        return;
    struct object object = {.header.vtable = (MonoVTable *)monitor->class};
    truth_add("lock", monitor->class->name, 0);
    RAISE(monitor_contention, &object.header);
    monitor->waiters++;
    pthread_mutex_lock(&monitor->mutex);
    monitor->waiters--;
    RAISE(monitor_acquired, &object.header);
}

void stub_unlock(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}
