#include "profiler/session/housekeeper.h"

#include "profiler/base/helper_thread.h"

#include <semaphore.h>
#include <stdatomic.h>

static struct {
    bool (*chores)(void);
    sem_t wake;
    atomic_bool running;
} housekeeper;

static void *run_housekeeper(void *unused)
{
    while (housekeeper.chores())
        sem_wait(&housekeeper.wake);
    return unused;
}

void housekeeper_start(bool (*chores)(void))
{
    pthread_t thread;
    housekeeper.chores = chores;
    sem_init(&housekeeper.wake, 0, 0);
    housekeeper.running = helper_thread_start(&thread, "logprof-keeper", run_housekeeper) == 0;
    if (housekeeper.running)
        pthread_detach(thread);
}

bool housekeeper_is_running(void)
{
    return housekeeper.running;
}

void housekeeper_wake(void)
{
    if (housekeeper.running)
        sem_post(&housekeeper.wake);
}
