/* What the recorder asks of a runtime's adapter.
 *
 * The adapter names methods and classes by keys of its own choosing. The recorder asks for
 * a description the first time it meets a key in an epoch: on the thread that reported the event,
 * and with none of the recorder's locks held. */
#ifndef PROFILER_RUNTIME_RUNTIME_H
#define PROFILER_RUNTIME_RUNTIME_H

#include "format/events.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image_info {
    const char *name; /* null for no image */
    const char *path;
    const char *mvid;
};

/* Where a loaded image is. */
struct image_memory {
    const void *address; /* null if unknown */
    size_t size;         /* 0 to go by its headers */
    bool is_mapped;      /* each section is at its RVA, rather than as in the file */
};

struct method_info {
    char *name;
    struct image_info image;
    uint32_t token;
    const char *file; /* where it starts; null if unknown */
    uint32_t line;
    bool hidden; /* the runtime's own machinery, left off stacks */
};

struct class_info {
    char *name;
    struct image_info image;
    uint32_t size; /* of every instance; 0 if that varies */
};

/* Holds from OFFSET in the code up to the next one's. */
struct code_line {
    uint32_t offset;
    uint32_t line;
    const char *file;
};

/* Likewise. */
struct code_il_offset {
    uint32_t offset;
    uint32_t il_offset;
};

struct code_info {
    const void *method;
    const uint8_t *start;
    size_t size;
    const struct code_line *lines; /* by rising offset */
    size_t line_count;
    const struct code_il_offset *il_offsets; /* likewise */
    size_t il_offset_count;
    bool size_is_a_bound; /* the method may end sooner */
    enum tier tier;
    bool is_ryujit;         /* from CoreCLR's compiler, whose frames are unlike Mono's */
    uint32_t adopted_frame; /* see arch_ryujit_rule() */
};

/* Returns false to end the walk. */
typedef bool method_visitor(const void *method, void *data);

struct runtime {
    void (*describe_method)(const void *key, struct method_info *info);
    void (*describe_class)(const void *key, struct class_info *info);
    void (*release_name)(void *name);
    uint64_t (*object_size)(const void *object);

    /* Finds managed code that is not in the code map, such as precompiled code. May be null. */
    bool (*find_code)(uintptr_t pc, struct code_info *code);

    /* The runtime's own, slow walk of the calling thread's methods, innermost first. */
    void (*walk_stack)(method_visitor *visit, void *data);

    /* Only for sampler_use_runtime(). The sampler's thread calls the first once, and then the
     * second and describe_method(), so what it finds must never be unloaded. PC is in the library
     * at PATH, or in none if that is null; a null method stands for glue without a frame. */
    void (*attach_helper_thread)(void);
    bool (*find_precompiled_code)(const char *path, uintptr_t pc, struct code_info *code);

    /* Only for agent_use_runtime(). The agent's thread calls attach_helper_thread() first. The one
     * forces a full collection, the other calls record_counter(), for ALL or for those that
     * changed. */
    void (*collect)(void);
    void (*report_counters)(bool all);

    /* How much of the far end of each thread's stack the runtime may protect. */
    size_t guarded_stack_size;

    /* To stop a thread, it replaces a return address with the start of a native function. */
    bool hijacks_returns;
};

#endif
