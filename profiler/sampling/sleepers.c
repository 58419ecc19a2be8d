#include "profiler/sampling/sleepers.h"

#include "profiler/base/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    UNKNOWN_STACK_SIZE = 32 << 10
};

/* The file says "running", or ends in the stack pointer and the address of the next instruction. */
static bool find_registers(char *text, struct arch_frame *at)
{
    char *pc = strrchr(text, ' ');
    if (pc)
        *pc++ = '\0';
    const char *sp = strrchr(text, ' ');
    if (pc && sp)
        *at = (struct arch_frame){.pc = strtoul(pc, NULL, 16), .sp = strtoul(sp, NULL, 16)};
    return pc && sp;
}

/* process_vm_readv() fails, rather than faults, if the thread has gone. */
static ssize_t copy_stack(const struct sleeper_finder *finder, const struct sample_source *source,
                          uintptr_t sp)
{
    uintptr_t high = source->stack_high;
    bool is_known = sp >= source->stack_low && sp < high && sp % sizeof sp == 0;
    size_t size = high - sp < STACK_COPY_LIMIT ? high - sp : STACK_COPY_LIMIT;
    if (finder->reads_directly) {
        uintptr_t *copy = finder->stack;
        for (size_t i = 0; is_known && i < size / sizeof sp; i++)
            copy[i] = read_stack_word((const uintptr_t *)sp + i);
        return is_known ? (ssize_t)size : 0;
    }
    size = is_known ? size : UNKNOWN_STACK_SIZE;
    return process_vm_readv(getpid(), &(struct iovec){finder->stack, size}, 1,
                            &(struct iovec){(void *)sp, size}, 1, 0);
}

bool find_sleeper(struct sleeper_finder *finder, const struct sample_source *source,
                  struct sleeper *found)
{
    char text[256];
    *found = (struct sleeper){.stack = finder->stack};
    if (!process_read_thread_file(source->tid, "syscall", text, sizeof text)) {
        finder->has_failed |= errno == EACCES || errno == EPERM;
        return process_thread_is_blocked(source->tid);
    }
    if (!find_registers(text, &found->at))
        return false;
    ssize_t size = copy_stack(finder, source, found->at.sp);
    if (size > 0)
        found->stack_size = (size_t)size / sizeof(uintptr_t) * sizeof(uintptr_t);
    else
        found->at = (struct arch_frame){0};
    finder->has_failed |= size < 0 && errno != EFAULT;
    return true;
}
