/* A library that uses CPU time: in an exported function and then in a static one behind it, or on a
 * thread of its own. */
#include <pthread.h>
#include <time.h>

void spin_visibly(void);
void spin_on_a_thread(void);
static void spin_privately(void);

#define SPIN_FOR_A_WHILE()                                           \
    for (clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;) \
        for (volatile int i = 0; i < 100000; i++)

void spin_visibly(void)
{
    SPIN_FOR_A_WHILE();
    spin_privately();
}

static void spin_privately(void)
{
    SPIN_FOR_A_WHILE();
}

static void *spin_50_ms(void *unused)
{
    struct timespec used = {0};
    while (used.tv_nsec < 50000000)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

void spin_on_a_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, spin_50_ms, NULL) == 0)
        pthread_join(thread, NULL);
}
