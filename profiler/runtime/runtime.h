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
#include <string.h>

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

/* What an instruction calls, for telling which inlined method it belongs to. Any other value is a
 * hash of a bare name. */
enum call_name {
    CALL_NONE,
    CALL_HELPER,   /* the runtime, for a `new` or a `throw`, or to compile the true callee */
    CALL_NATIVE,   /* any native code or hidden method, but not the compiler */
    CALL_INDIRECT, /* a delegate or a function pointer */
    CALL_FIRST_HASH,
    CALL_ALLOCATION = 1 << 30 /* is added to the hash of a class's bare name, for its `new` */
};

enum {
    METHOD_RESULT_SIZE = 64
};

/* Conversion operators are the only methods that C# overloads by their result alone. NAME is the
 * method's own, without its class. */
static inline bool method_is_conversion(const char *name)
{
    return strcmp(name, "op_Implicit") == 0 || strcmp(name, "op_Explicit") == 0 ||
           strcmp(name, "op_CheckedExplicit") == 0;
}

struct method_info {
    char *name;
    char result[METHOD_RESULT_SIZE]; /* the type that a conversion returns; else empty */
    struct image_info image;
    uint32_t token;
    const char *file; /* where it starts; null if unknown */
    uint32_t line;
    bool hidden;        /* the runtime's own machinery, left off stacks */
    uint32_t call_name; /* CALL_NONE if the runtime tells nothing of inlining */
};

/* A type that is too long loses its start, which is its namespace. */
static inline void method_set_result(struct method_info *info, const char *type)
{
    size_t length = strlen(type);
    size_t dropped = length < sizeof info->result ? 0 : length - (sizeof info->result - 1);
    memcpy(info->result, type + dropped, length - dropped + 1);
    if (dropped)
        memset(info->result, '.', strlen("..."));
}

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

#define NO_IL_OFFSET UINT32_MAX

/* Holds from OFFSET in the code up to the next one's, like a line. */
struct code_il_offset {
    uint32_t offset;
    uint32_t il_offset; /* may be NO_IL_OFFSET */
};

struct code_info {
    const void *method;
    const uint8_t *start;
    size_t size;
    const struct code_line *lines; /* by rising offset */
    size_t line_count;
    const struct code_il_offset *il_offsets; /* by rising offset */
    size_t il_offset_count;
    struct inlining *inlining; /* null if none is known; see core/inlining.h */
    bool size_is_a_bound;      /* the method may end sooner */
    enum tier tier;
    bool is_ryujit;         /* from CoreCLR's compiler, whose frames are unlike Mono's */
    uint32_t adopted_frame; /* see arch_ryujit_rule() */
};

/* The prologue counts as part of the first statement. */
static inline uint32_t code_il_offset_at(const struct code_info *code, size_t offset)
{
    size_t count = code->il_offset_count;
    while (count > 1 && code->il_offsets[count - 1].offset > offset)
        count--;
    return count > 0 ? code->il_offsets[count - 1].il_offset : NO_IL_OFFSET;
}

/* PLACE is where the method is in its code, in the adapter's own terms, or 0 if that is unknown.
 * Its low 32 bits tell the places of one method apart. Returns false to end the walk. */
typedef bool method_visitor(const void *method, uintptr_t place, void *data);

struct runtime {
    void (*describe_method)(const void *key, struct method_info *info);
    void (*describe_class)(const void *key, struct class_info *info);
    void (*release_name)(void *name);
    uint64_t (*object_size)(const void *object);

    /* Finds managed code that is not in the code map, such as precompiled code. May be null. */
    bool (*find_code)(uintptr_t pc, struct code_info *code);

    /* The call name of an allocation of that class. Null if the runtime tells nothing of inlining.
     */
    uint32_t (*name_allocation)(const void *class_key);

    /* The runtime's own, slow walk of the calling thread's methods, innermost first. */
    void (*walk_stack)(method_visitor *visit, void *data);

    /* For a frame of that walk, which is still live. May return NO_IL_OFFSET. If find_code() finds
     * code in an arena, PLACE may also be an offset in that code. */
    uint32_t (*find_il_offset)(const void *method, uintptr_t place);

    /* The following are for helper threads, between runtime_has_started() and
     * runtime_is_shutting_down(). Each of those threads calls this one first, once. */
    void (*attach_helper_thread)(void);

    /* For the sampler, which then calls describe_method(); so what this finds must never be
     * unloaded. PC is in the library at PATH, or in none if that is null. A null method stands for
     * glue code that has no frame. */
    bool (*find_precompiled_code)(const char *path, uintptr_t pc, struct code_info *code);

    /* Forces a full collection. */
    void (*collect)(void);

    /* Calls record_counter() for ALL counters, or for those that have changed. May be null. */
    void (*report_counters)(bool all);

    /* Lets a collection go on that is waiting for the calling thread. Null if none ever waits for a
     * thread that is in the shutdown callback. */
    void (*yield_to_collector)(void);

    /* Whether the thread that shuts the runtime down may call collect(), for the last heap shot. */
    bool collects_at_shutdown;

    /* How much of the far end of each thread's stack the runtime may protect. */
    size_t guarded_stack_size;

    /* To stop a thread, it replaces a return address with the start of a native function. */
    bool hijacks_returns;
};

#endif
