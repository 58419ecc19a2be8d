/* The frame of an instruction in managed code: its method, and those that are inlined there. */
#ifndef PROFILER_UNWIND_CODE_FRAMES_H
#define PROFILER_UNWIND_CODE_FRAMES_H

#include "profiler/core/ids.h"

struct code_place {
    size_t offset;
    uint32_t callee; /* the name of what the instruction calls, or CALL_NONE */
    bool has_lines;  /* whether the frames are to have source lines, where those are known */
};

/* Returns the method of CODE, with the id of a frame or a chain in place of its own. That is 0 if
 * it cannot be had. */
struct method_ref code_frame(struct thread *thread, const struct runtime *runtime,
                             const struct code_info *code, struct code_place place);

/* The name by which the code of FRAME is called. FRAME is any id, or 0 for a hidden frame. */
static inline uint32_t frame_call_name(const struct thread *thread, uint32_t frame)
{
    uint64_t name = frame ? id_map_get(&thread->epoch->tables[TABLE_CALL_NAMES], frame) : 0;
    return name ? (uint32_t)name : CALL_HELPER;
}

#endif
