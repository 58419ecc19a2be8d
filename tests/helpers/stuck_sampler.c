/* For LD_PRELOAD: stops the module's sampler thread for good when it waits for work, as if it were
 * blocked on a lock of the runtime. The file "stuck" says that this happened. */

#include <dlfcn.h>
#include <fcntl.h>
#include <semaphore.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

int sem_clockwait(sem_t *sem, clockid_t clock, const struct timespec *abstime)
{
    char thread_name[16] = "";
    prctl(PR_GET_NAME, thread_name);
    if (strcmp(thread_name, "logprof-sampler") == 0) {
        close(open("stuck", O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
        for (;;)
            pause();
    }
    __typeof__(sem_clockwait) *next;
    *(void **)&next = dlsym(RTLD_NEXT, __func__);
    return next(sem, clock, abstime);
}
