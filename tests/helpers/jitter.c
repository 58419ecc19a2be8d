/* For LD_PRELOAD: makes threads pause at random around their mutexes, as on an overloaded machine.
 * Races that need a thread to stall for a moment then show in seconds. One call in $JITTER_ODDS
 * pauses. */

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_PAUSE_NS = 3000000
};

typedef int mutex_function(pthread_mutex_t *mutex);

static long odds;

__attribute__((constructor)) static void read_odds(void)
{
    const char *text = getenv("JITTER_ODDS");
    odds = text ? strtol(text, NULL, 10) : 0;
}

static void pause_sometimes(void)
{
    static _Thread_local unsigned seed __attribute__((tls_model("initial-exec")));
    if (!seed)
        seed = (unsigned)gettid();
    if (odds <= 0 || rand_r(&seed) % odds != 0)
        return;
    int saved_errno = errno;
    nanosleep(&(struct timespec){.tv_nsec = rand_r(&seed) % LONGEST_PAUSE_NS}, NULL);
    errno = saved_errno;
}

/* Other libraries' constructors lock mutexes before ours has run, so each is found at first use. */
static int call_next(_Atomic(mutex_function *) *next, const char *name, pthread_mutex_t *mutex)
{
    mutex_function *function = *next;
    if (!function) {
        *(void **)&function = dlsym(RTLD_NEXT, name);
        *next = function;
    }
    return function(mutex);
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    static _Atomic(mutex_function *) next;
    pause_sometimes();
    return call_next(&next, __func__, mutex);
}

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    static _Atomic(mutex_function *) next;
    int result = call_next(&next, __func__, mutex);
    pause_sometimes();
    return result;
}
