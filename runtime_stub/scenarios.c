/* The stub's programs. Each runs on the main thread, with the root domain loaded. */
#include "runtime_stub/profiler.h"

#include <sched.h>

enum {
    OBJECT_SIZE = 64
};

static MonoClass app = {"App", &root_domain, OBJECT_SIZE};
static MonoClass order = {"Order", &root_domain, OBJECT_SIZE};
static MonoClass bytes = {"System.Byte[]", &root_domain, 0};
static MonoClass failure = {"Failure", &root_domain, OBJECT_SIZE};
static MonoClass ledger = {"Ledger", &root_domain, OBJECT_SIZE};

/* The roots that keep the scenarios' objects alive. */
enum {
    ORDERS_ROOT,
    KEPT_BUFFERS_ROOT,
    DROPPED_BUFFERS_ROOT
};

/* METHOD declares a method of App whose body is the C function VARIABLE, and CALL calls it. */
#define METHOD(variable, method_name) \
    static MonoMethod variable##_method = {.name = (method_name), .class = &app}
#define CALL(function, data) stub_call(&function##_method, function, data)

METHOD(take_orders, "TakeOrders");
static void take_orders(void *count)
{
    for (int i = 0; i < GPOINTER_TO_INT(count); i++)
        stub_new(&order, i % 100 == 0 ? ORDERS_ROOT : GARBAGE);
}

METHOD(make_buffers, "MakeBuffers");
static void make_buffers(G_GNUC_UNUSED void *data)
{
    stub_new_array(&bytes, 1000, FALSE, KEPT_BUFFERS_ROOT);
    stub_new_array(&bytes, 100000, FALSE, KEPT_BUFFERS_ROOT);
    stub_new_array(&bytes, 200000, FALSE, DROPPED_BUFFERS_ROOT);
    stub_new_array(&bytes, 4096, TRUE, KEPT_BUFFERS_ROOT);
    stub_new_array(&bytes, 8192, TRUE, DROPPED_BUFFERS_ROOT);
}

METHOD(descend, "Descend");
static void descend(void *depth)
{
    stub_new(&order, GARBAGE);
    if (GPOINTER_TO_INT(depth) == 1)
        stub_throw(&failure);
    CALL(descend, GINT_TO_POINTER(GPOINTER_TO_INT(depth) - 1));
}

METHOD(audit, "Audit");
static void audit(void *monitor)
{
    stub_lock(monitor);
    stub_unlock(monitor);
}

static void contend(void)
{
    struct monitor monitor = {.class = &ledger, .mutex = PTHREAD_MUTEX_INITIALIZER};
    stub_lock(&monitor);
    pthread_t auditor = stub_thread_start("auditor", &audit_method, audit, &monitor);
    while (monitor.waiters == 0)
        sched_yield();
    stub_unlock(&monitor);
    pthread_join(auditor, NULL);
}

static void use_plugin(void *class)
{
    for (int i = 0; i < 100; i++)
        stub_new(class, GARBAGE);
}

/* Every plug-in has the same addresses for its domain, class, method and code. */
static void run_plugins(int count)
{
    static MonoDomain domain;
    static MonoClass class;
    static MonoMethod run = {.name = "Run", .class = &class};
    for (int i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("Plugin%d", i);
        domain_load(&domain, 1, name);
        class = (MonoClass){name, &domain, OBJECT_SIZE};
        stub_call(&run, use_plugin, &class);
        domain_unload(&domain);
    }
}

static void span_begin(const char *name)
{
    REPORT(span_begin, name);
    truth_add("span", name, 0);
}

/* Each call lasts several timer ticks, so that chance has little effect on how samples are split
 * between the two. */
static MonoMethod hot_method = {.name = "Hot", .class = &app, .rounds = 45000000};
static MonoMethod cold_method = {.name = "Cold", .class = &app, .rounds = 15000000};

METHOD(spin, "Spin");
static void spin(void *count)
{
    for (int i = 0; i < GPOINTER_TO_INT(count); i++) {
        stub_call(&hot_method, NULL, NULL);
        stub_call(&cold_method, NULL, NULL);
        if (i == GPOINTER_TO_INT(count) / 2)
            method_move(&hot_method);
    }
}

static void run_spin(void)
{
    CALL(spin, GINT_TO_POINTER(40));
}

METHOD(demo, "Main");
static void demo(G_GNUC_UNUSED void *data)
{
    span_begin("allocate");
    CALL(make_buffers, NULL);
    CALL(take_orders, GINT_TO_POINTER(10000));
    span_begin("collect");
    stub_collect(1);
    stub_clear_root(DROPPED_BUFFERS_ROOT);
    stub_collect(2);
    REPORT(span_end);
    REPORT(span_end);

    for (int depth = 1; depth <= 5; depth++)
        stub_try(&descend_method, descend, GINT_TO_POINTER(depth));
    contend();
    run_plugins(3);
    CALL(spin, GINT_TO_POINTER(2));
}

static void run_demo(void)
{
    CALL(demo, NULL);
}

METHOD(work, "Work");
static void work(G_GNUC_UNUSED void *data)
{
    for (int round = 0; round < 100; round++)
        stub_try(&descend_method, descend, GINT_TO_POINTER(1 + round % 7));
}

static void run_threads(void)
{
    pthread_t workers[48];
    for (int wave = 0; wave < 3; wave++) {
        for (gsize i = 0; i < G_N_ELEMENTS(workers); i++) {
            g_autofree char *name = g_strdup_printf("worker-%d-%zu", wave, i);
            workers[i] = stub_thread_start(name, &work_method, work, NULL);
            if (i % 8 == 0)
                run_plugins(1);
        }
        for (gsize i = 0; i < G_N_ELEMENTS(workers); i++)
            pthread_join(workers[i], NULL);
    }
}

const struct scenario scenarios[] = {
    {"demo", run_demo, "a little of every kind of event"},
    {"spin", run_spin, "Hot takes three times the CPU time of Cold, and is moved halfway"},
    {"threads", run_threads, "144 threads allocate and throw while plug-ins are unloaded"},
    {0},
};
