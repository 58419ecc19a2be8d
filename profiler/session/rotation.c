#include "profiler/session/rotation.h"

#include "profiler/core/archive.h"
#include "profiler/core/thread_registry.h"
#include "profiler/log/pieces.h"
#include "profiler/log/writer.h"
#include "profiler/sampling/sampler.h"
#include "profiler/session/description.h"
#include "profiler/session/open_calls.h"
#include "profiler/session/switches.h"

void rotation_start(void)
{
    open_calls_forget();
    if (pieces_rotate())
        epoch_on_advance(open_calls_save);
}

void rotation_release(void)
{
    if (!epoch_lock_any_time())
        return;
    struct archive archive = archive_take();
    epoch_unlock();
    archive_free(&archive);
}

void rotate_if_wanted(void)
{
    if (!pieces_want_epoch())
        return;
    sampler_catch_up();
    const struct epoch *epoch = epoch_lock();
    if (!epoch)
        return;
    uint32_t threads = 0;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        threads++;
    pieces_expect_epoch(epoch->number + 1, threads);
    epoch_advance();
    description_write();
    open_calls_restate();
    epoch_unlock();
    switches_restate();
    writer_request_flush();
}
