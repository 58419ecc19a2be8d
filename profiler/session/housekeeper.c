#include "profiler/session/housekeeper.h"

#include "profiler/base/helper_thread.h"
#include "profiler/session/cpu_pressure.h"
#include "profiler/session/rotation.h"

static void run_housekeeper(void);

static struct {
    struct helper_thread thread;
    void (*on_wake)(void);
} housekeeper = {.thread = {.name = "logprof-keeper", .run = run_housekeeper}};

static void run_housekeeper(void)
{
    for (;;) {
        housekeeper.on_wake();
        if (helper_thread_should_end(&housekeeper.thread))
            return;
        rotate_if_wanted();
        helper_thread_wait(&housekeeper.thread, cpu_pressure_write_if_due());
    }
}

bool housekeeper_start(void (*on_wake)(void))
{
    housekeeper.on_wake = on_wake;
    return helper_thread_start(&housekeeper.thread) == 0;
}

void housekeeper_stop(void)
{
    helper_thread_ask_to_end(&housekeeper.thread);
}

bool housekeeper_release(void)
{
    return helper_thread_join(&housekeeper.thread);
}

void housekeeper_wake(void)
{
    helper_thread_wake(&housekeeper.thread);
}
