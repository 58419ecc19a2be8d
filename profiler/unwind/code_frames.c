#include "profiler/unwind/code_frames.h"

#include "profiler/core/inlining.h"
#include "profiler/runtime/metadata_copy.h"

static const struct code_line *line_at(const struct code_info *code, size_t offset)
{
    size_t count = code->line_count;
    while (count > 1 && code->lines[count - 1].offset > offset)
        count--;
    return count > 0 ? &code->lines[count - 1] : NULL;
}

static uint32_t add_inlined_frames(struct thread *thread, uint32_t outermost,
                                   const struct code_info *code, struct code_place place)
{
    const struct inlining *inlining = code->inlining;
    uint32_t chain = 0;
    for (struct inline_place at = inlining_find(inlining, place.offset, place.callee); at.node != 0;
         at = inlining_caller(inlining, at.node)) {
        const struct method_info *method = inlining->nodes[at.node].method->info;
        if (method->hidden)
            continue;
        uint32_t frame = line_frame_id(thread, method_id(thread, &metadata_copy_runtime, method).id,
                                       place.has_lines ? at.il_offset : NO_IL_OFFSET, NULL);
        chain = chain ? chain_id(thread, frame, chain) : frame;
        if (!chain)
            return 0;
    }
    return chain ? chain_id(thread, outermost, chain) : outermost;
}

struct method_ref code_frame(struct thread *thread, const struct runtime *runtime,
                             const struct code_info *code, struct code_place place)
{
    struct method_ref frame = method_id(thread, runtime, code->method);
    if (place.has_lines && !frame.is_hidden)
        frame.id = line_frame_id(thread, frame.id, code_il_offset_at(code, place.offset),
                                 line_at(code, place.offset));
    if (frame.id && code->inlining && !frame.is_hidden)
        frame.id = add_inlined_frames(thread, frame.id, code, place);
    if (frame.id && !frame.is_hidden)
        epoch_remember(thread->epoch, TABLE_CALL_NAMES, frame.id, frame.call_name);
    return frame;
}
