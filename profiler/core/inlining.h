/* The methods that a compiler has inlined into a piece of code, and which of them run where.
 *
 * The compiler tells where each statement of an inlined method starts, but not where the method
 * ends. Whatever follows it within its caller's statement would seem to belong to it. So at a call,
 * that is checked against what each method's IL calls. */
#ifndef PROFILER_CORE_INLINING_H
#define PROFILER_CORE_INLINING_H

#include "profiler/runtime/runtime.h"

#include <stdatomic.h>

struct il_call {
    uint32_t name; /* see enum call_name */
    uint32_t il_offset;
    uint32_t block_start; /* no branch lies between this offset and the call */
};

/* It is shared by all code that inlines the method. */
struct inlined_method {
    atomic_uint users;
    _Atomic(struct method_info *) info; /* a key for metadata_copy_runtime; node 0 may lack it */
    uint32_t call_count;
    struct il_call calls[];
};

/* One place where a method is inlined. Node 0 is the compiled method itself. */
struct inline_node {
    struct inlined_method *method;
    uint32_t parent; /* always a lower number, but for node 0 */
};

struct inline_statement {
    uint32_t offset; /* in the machine code */
    uint32_t node;
    uint32_t il_offset;
};

struct inlining {
    atomic_uint users;
    uint32_t node_count;
    uint32_t statement_count;
    struct inline_statement *statements; /* by rising offset */
    struct inline_node nodes[];
};

/* Returns null if memory has run out. The caller is its one user, and adds the nodes and the
 * statements, for which there is room. */
struct inlining *inlining_new(uint32_t node_count, uint32_t statement_count);

/* These accept null. The last release also releases the nodes' methods, and takes the epoch lock.
 */
struct inlining *inlining_retain(struct inlining *inlining);
void inlining_release(struct inlining *inlining);
void inlined_method_release(struct inlined_method *method);

/* A place in the IL of a node's method. */
struct inline_place {
    uint32_t node;
    uint32_t il_offset; /* may be NO_IL_OFFSET */
};

/* The innermost place of the instruction at OFFSET. CALLEE is the name of what that instruction
 * calls, or CALL_NONE. */
struct inline_place inlining_find(const struct inlining *inlining, size_t offset, uint32_t callee);

/* The place from which NODE, which is not 0, was called. */
struct inline_place inlining_caller(const struct inlining *inlining, uint32_t node);

/* The deepest node that holds all nodes within WITHIN whose methods call CALLEE. Returns false if
 * there is none. */
bool inlining_find_callers(const struct inlining *inlining, uint32_t within, uint32_t callee,
                           uint32_t *holder);

#endif
