#include "profiler/sampling/triggers.h"

#include "profiler/core/thread.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/capture.h"
#include "profiler/sampling/sampler.h"

uint32_t triggers_capture(struct arch_frame caller)
{
    static _Atomic uint32_t last_number;
    const struct thread *thread = thread_state;
    if (!ARCH_CAN_STEP || !sampler_is_running() || !is_recording(FEATURE_GC) ||
        thread->kind != THREAD_OF_PROGRAM || caller.sp < thread->stack.low ||
        caller.sp >= thread->stack.high)
        return 0;
    uint32_t number = ++last_number;
    return number && capture_trigger(number, thread->id, caller, thread->stack.high) ? number : 0;
}
