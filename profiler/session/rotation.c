#include "profiler/session/rotation.h"

#include "profiler/events/events.h"
#include "profiler/log/pieces.h"
#include "profiler/log/writer.h"
#include "profiler/sampling/sampler.h"
#include "profiler/sampling/timers.h"
#include "profiler/session/open_calls.h"
#include "profiler/session/switches.h"

void rotation_init(void)
{
    if (pieces_rotate())
        epoch_on_advance(carry_over);
}

void rotation_tend(void)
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
    restate_process();
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        thread_restate(thread);
        carry_state(thread);
    }
    epoch_unlock();
    switches_restate();
    timers_restate();
    writer_request_flush();
}
