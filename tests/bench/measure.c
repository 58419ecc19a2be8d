/* measure FILE COMMAND...: runs COMMAND, and appends its CPU seconds, wall seconds and peak
 * resident kilobytes to FILE. The shell's `time` is too coarse, and knows nothing of memory. */
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    double start = now();
    pid_t child;
    int status;
    struct rusage usage;
    if (argc < 3 || posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0 || status != 0)
        return 1;
    double wall = now() - start;

    FILE *out = fopen(argv[1], "a");
    if (!out)
        return 1;
    fprintf(out, "%.6f %.6f %ld\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), wall,
            usage.ru_maxrss);
    return fclose(out) != 0;
}
