#include "profiler/unwind/libunwind_setup.h"

#include "profiler/base/checked_fd.h"
#include "profiler/base/imports.h"

#include <errno.h>
#include <unistd.h>

/* It then uses msync() for the same purpose. */
static int refuse_mincore(void)
{
    errno = ENOSYS;
    return -1;
}

static int pipe_above_stdio(int ends[2], int flags)
{
    if (pipe2(ends, flags) != 0)
        return -1;
    ends[0] = descriptor_move_above_stdio(ends[0]);
    ends[1] = descriptor_move_above_stdio(ends[1]);
    return 0;
}

void libunwind_make_safe(const void *function)
{
    static const struct import_redirect redirects[] = {
        {"mincore", (void (*)(void))refuse_mincore},
        {"pipe2", (void (*)(void))pipe_above_stdio},
        {0},
    };
    imports_redirect(function, redirects);
}
