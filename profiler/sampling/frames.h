/* Rules for samples. Unlike those of rules.h they hold at any instruction, and every frame has an
 * id: native ones their address, managed ones their source line where that is known. */
#ifndef PROFILER_SAMPLING_FRAMES_H
#define PROFILER_SAMPLING_FRAMES_H

#include "profiler/unwind/rules.h"

struct frame_query {
    uintptr_t pc;
    bool interrupted; /* PC is the next instruction, not a return address */
    bool lacks_fp;    /* the frame pointer is not known */
    uint32_t callee;  /* see enum call_name; CALL_NONE if interrupted */
    uint64_t ticks;   /* when it was there */
};

/* RUNTIME may be null. Returns zero bits if an id cannot be had, and a frame of 0 for an address
 * that belongs to nothing known. */
union rule sample_rule(struct thread *sampler, const struct runtime *runtime,
                       struct frame_query query);

/* Whether it stands for code that the runtime made and did not report. */
bool is_stub_frame(struct thread *sampler, uint32_t frame);

#endif
