/* listener: prints "ready" and its process id, and then the number of each signal that it gets.
 * It exits with 9 after SIGRTMAX-4, whose turn comes after all signals that were sent before. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("ready %d\n", (int)getpid());
    for (int number; (number = sigwaitinfo(&all, NULL)) != SIGRTMAX - 4;)
        if (number > 0)
            printf("%d\n", number);
    return 9;
}
