#include "profiler/core/tracking.h"

#include <sys/mman.h>
#include <unistd.h>

struct tracking_page tracking;

void tracking_start(void)
{
    if (getpagesize() == TRACKING_PAGE_SIZE)
        madvise(&tracking, sizeof tracking, MADV_WIPEONFORK);
    tracking.is_on = true;
}

void tracking_stop(void)
{
    tracking.epoch_token = 0;
    tracking.is_on = false;
}
