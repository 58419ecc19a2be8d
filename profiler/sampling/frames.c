#include "profiler/sampling/frames.h"

#include "profiler/base/library.h"
#include "profiler/core/code_map.h"
#include "profiler/core/ids.h"
#include "profiler/options/settings.h"
#include "profiler/runtime/metadata_copy.h"
#include "profiler/sampling/closed_libraries.h"
#include "profiler/unwind/code_frames.h"
#include "profiler/unwind/native_rule.h"

#include <dlfcn.h>

static const struct method_info unreported_trampoline = {.name = (char *)"(trampoline) runtime"};

/* The address within the instruction that matters: a call may be the last of its function. */
static uintptr_t instruction_of(struct frame_query query)
{
    return query.interrupted ? query.pc : query.pc - 1;
}

static union rule unknown_frame(void)
{
    return rule_pack((struct step_rule){.base = STEP_UNKNOWN}, 0);
}

static union rule pack_if_defined(struct step_rule step, uint32_t frame)
{
    return frame ? rule_pack(step, frame) : (union rule){0};
}

/* Where the frame pointer is not known, the prologue of the function at CODE tells how far it lies
 * above the stack pointer. That is wrong after alloca(), and the walk then ends at the next frame.
 */
static struct step_rule fit_to_query(struct step_rule step, struct frame_query query,
                                     const uint8_t *code)
{
    if (!query.lacks_fp || step.base != STEP_FROM_FP)
        return step;
    intptr_t distance = arch_frame_pointer_distance(code, query.pc - (uintptr_t)code);
    step.base = distance < 0 ? STEP_UNKNOWN : STEP_FROM_SP;
    step.sp_offset += distance;
    return step;
}

static union rule managed_frame(struct thread *sampler, const struct runtime *runtime,
                                const struct code_info *code, struct frame_query query)
{
    size_t offset = instruction_of(query) - (uintptr_t)code->start;
    struct method_ref frame = code_frame(
        sampler, runtime, code, (struct code_place){offset, query.callee, .has_lines = true});
    /* RyuJIT's prologues make calls too, to probe the stack for a large frame. */
    struct step_rule step = query.interrupted || code->is_ryujit
                                ? interrupted_code_step(code, query.pc - (uintptr_t)code->start)
                                : code_step(code);
    union rule rule = pack_if_defined(fit_to_query(step, query, code->start), frame.id);
    rule.managed = rule.bits && (runtime != &metadata_copy_runtime || !frame.is_hidden);
    return rule;
}

static struct step_rule frameless_step(uintptr_t pc)
{
    return arch_interrupted_rule((const uint8_t *)pc, 0, 0);
}

static union rule trampoline_frame(struct thread *sampler, struct step_rule step)
{
    return pack_if_defined(step,
                           method_id(sampler, &metadata_copy_runtime, &unreported_trampoline).id);
}

bool is_stub_frame(struct thread *sampler, uint32_t frame)
{
    return frame == method_id(sampler, &metadata_copy_runtime, &unreported_trampoline).id;
}

static const char *exported_name(uintptr_t function)
{
    Dl_info info;
    return (settings.features & FEATURE_NATIVE_NAMES) && dladdr((const void *)function, &info) &&
                   (uintptr_t)info.dli_saddr == function
               ? info.dli_sname
               : NULL;
}

static union rule native_frame(struct thread *sampler, const struct library *library,
                               struct frame_query query)
{
    uintptr_t pc = instruction_of(query);
    uintptr_t function = pc;
    struct step_rule step = ARCH_CAN_STEP ? native_rule(pc, &function) : arch_trampoline_rule();
    if (step.base == STEP_UNKNOWN && query.interrupted && arch_has_no_frame_at((const uint8_t *)pc))
        step = frameless_step(pc);
    step = fit_to_query(step, query, (const uint8_t *)function);
    struct image_info image = {"", library->path, library->build_id};
    return pack_if_defined(step, define_native_frame(sampler, pc, &image, library->bias, function,
                                                     exported_name(function)));
}

/* Precompiled code that the runtime has not reported. Nothing tells where its function starts, and
 * so how to leave it. */
static union rule image_frame(struct thread *sampler, uintptr_t pc)
{
    uint32_t frame;
    return define_image_frame(sampler, pc, &frame)
               ? pack_if_defined((struct step_rule){.base = STEP_UNKNOWN}, frame)
               : unknown_frame();
}

static union rule library_frame(struct thread *sampler, const struct runtime *runtime,
                                struct frame_query query)
{
    uintptr_t pc = instruction_of(query);
    struct library library;
    bool is_native = library_find(pc, &library);
    struct code_info code;
    struct runtime_call call = thread_enter_runtime(sampler);
    bool precompiled =
        runtime && runtime->find_precompiled_code(is_native ? library.path : NULL, pc, &code);
    thread_leave_runtime(sampler, call);
    if (!precompiled && is_native && !closed_libraries_trust(&library))
        return unknown_frame();
    if (!precompiled && !is_native)
        return image_frame(sampler, pc);
    if (!precompiled)
        return !query.interrupted && is_hijacked_return(runtime, query.pc)
                   ? unknown_frame()
                   : native_frame(sampler, &library, query);
    if (code.method)
        return managed_frame(sampler, runtime, &code, query);
    return query.interrupted && closed_libraries_trust(is_native ? &library : NULL)
               ? trampoline_frame(sampler, frameless_step(pc))
               : unknown_frame();
}

/* Sets LASTING to false if the answer must not be remembered. */
static union rule find_frame(struct thread *sampler, const struct runtime *runtime,
                             struct frame_query query, bool *lasting)
{
    uintptr_t pc = instruction_of(query);
    const struct code_entry *entry = code_map_lock_entry(pc);
    if (entry) {
        union rule rule = unknown_frame();
        *lasting = entry->code.method && entry->since_ticks <= query.ticks;
        if (*lasting)
            rule = managed_frame(sampler, &metadata_copy_runtime, &entry->code, query);
        else if (!entry->code.method) /* or a method that is not reported yet */
            rule = trampoline_frame(sampler, arch_trampoline_rule());
        code_map_unlock();
        return rule;
    }

    union rule rule = library_frame(sampler, runtime, query);
    *lasting = rule.frame != 0;
    return rule;
}

union rule sample_rule(struct thread *sampler, const struct runtime *runtime,
                       struct frame_query query)
{
    /* A call may at first lead into the compiler, which does not tell which inlined method makes
     * it. */
    uint64_t kind_of_call = query.callee < CALL_INDIRECT ? query.callee : CALL_INDIRECT;
    uint64_t key = (uint64_t)query.pc << 3 | kind_of_call << 1 | query.lacks_fp;
    if (query.pc <= 1)
        return unknown_frame();
    union rule rule = {id_map_get(&sampler->epoch->tables[TABLE_SAMPLE_RULES], key)};
    if (rule.bits)
        return rule;
    bool lasting;
    rule = find_frame(sampler, runtime, query, &lasting);
    if (lasting)
        epoch_remember(sampler->epoch, TABLE_SAMPLE_RULES, key, rule.bits);
    return rule;
}
