/* Decodes the payloads of the events that .NET's runtime sends through EventPipe.
 *
 * A later version of an event only appends fields, so each reader takes the part that it knows. A
 * field that the payload is too short for reads as 0. Addresses are numbers, as they may be those
 * of another process or another CPU. */
#ifndef FORMAT_CLR_EVENTS_PAYLOADS_H
#define FORMAT_CLR_EVENTS_PAYLOADS_H

#include "format/events.h"
#include "format/span.h"

/* How the process that sent an event writes its numbers. */
struct clr_encoding {
    uint8_t pointer_size; /* 4 or 8 */
    bool is_big_endian;
};

struct clr_payload {
    struct span span;
    struct clr_encoding encoding;
};

/* MethodLoad and MethodUnload, verbose or not. */
struct clr_method_code {
    uint64_t method;
    uint64_t start;
    uint32_t size;
    enum tier tier;
    bool is_jit_helper; /* a stub of the runtime's, which belongs to no method */
};
struct clr_method_code clr_read_method_code(struct clr_payload payload);

/* GCTriggered. */
enum gc_reason clr_read_gc_reason(struct clr_payload payload);

/* GCStart. Collections are numbered from 1. */
struct clr_gc_start {
    uint32_t number;
    bool is_background;
};
struct clr_gc_start clr_read_gc_start(struct clr_payload payload);

/* GCEnd. */
struct clr_gc_end {
    uint32_t number;
    uint32_t generation;
};
struct clr_gc_end clr_read_gc_end(struct clr_payload payload);

/* GCHeapStats, indexed by enum heap. Before .NET 5 it has no figures for the pinned heap. */
struct clr_heap_stats {
    struct clr_heap_figures {
        bool has_size;
        bool has_promoted;
        uint64_t size;
        uint64_t promoted;
    } heaps[HEAP_COUNT];
};
struct clr_heap_stats clr_read_heap_stats(struct clr_payload payload);

/* GCPerHeapHistory: the bytes that survived on the pinned heap, for which GCHeapStats says 0. */
uint64_t clr_read_pinned_survivors(struct clr_payload payload);

/* GCPerHeapHistory: the bytes of objects, without free space, before and after the collection. */
struct clr_object_bytes {
    struct clr_bytes_by_heap {
        uint64_t gen0;
        uint64_t large; /* on the large and the pinned heap */
    } before, after;
};
struct clr_object_bytes clr_read_object_bytes(struct clr_payload payload);

/* GCGlobalHeapHistory: whether the collection ran while the program did. */
bool clr_read_was_background(struct clr_payload payload);

/* GCGlobalHeapHistory: how many GCPerHeapHistory follow. Server GC may change that as it runs. */
uint32_t clr_read_heap_count(struct clr_payload payload);

/* ContentionStart. */
struct clr_contention {
    bool is_native; /* the lock is one of the runtime's own */

    /* These are 0 before version 2 of the event. */
    uint64_t lock; /* unlike the object, it does not move */
    uint64_t object;
    uint64_t holder_tid;
};
struct clr_contention clr_read_contention(struct clr_payload payload);

/* AllocationSampled. */
struct clr_allocation {
    uint64_t class;
    uint64_t size;
};
struct clr_allocation clr_read_allocation(struct clr_payload payload);

/* JittedMethodRichDebugInfo. The data of a method's chunks, joined, is the TREE that the next three
 * functions read. */
struct clr_inlining_chunk {
    uint64_t method;
    uint32_t number; /* from 0 */
    struct span data;
};
struct clr_inlining_chunk clr_read_inlining_chunk(struct clr_payload payload);

struct clr_inline_counts {
    uint32_t nodes;
    uint32_t mappings;
    bool are_whole; /* the tree has just the size that they imply */
};
struct clr_inline_counts clr_read_inline_counts(struct clr_payload tree);

/* Node 0 is the compiled method, and a link of 0 means none. It fails past the last node. */
struct clr_inline_node {
    uint64_t method;
    uint32_t first_child;
    uint32_t next_sibling;
};
bool clr_read_inline_node(struct clr_payload tree, uint32_t index, struct clr_inline_node *node);

/* Where a statement starts. It fails past the last mapping, and at one whose node does not exist.
 */
struct clr_inline_mapping {
    uint32_t il_offset;
    uint32_t node;
    uint32_t native_offset;
};
bool clr_read_inline_mapping(struct clr_payload tree, uint32_t index,
                             struct clr_inline_mapping *mapping);

/* Each bulk event holds a list. The readers below take the item at INDEX, and return false if the
 * payload does not hold the whole of it. */

enum clr_root_kind {
    CLR_ROOT_STACK = 0,
    CLR_ROOT_FINALIZER_QUEUE = 1,
    CLR_ROOT_HANDLE = 2,
};

/* GCBulkRootEdge. */
struct clr_root {
    uint64_t object;
    uint8_t kind; /* one of enum clr_root_kind, or a kind that we do not tell apart */
    bool is_pinning;
    bool is_weak;
    uint64_t holder; /* the method of the stack frame, or the handle */
};
bool clr_read_root(struct clr_payload payload, uint32_t index, struct clr_root *root);

/* GCBulkRootConditionalWeakTableElementEdge. */
struct clr_dependent_handle {
    uint64_t key;
    uint64_t value;
    uint64_t handle;
};
bool clr_read_dependent_handle(struct clr_payload payload, uint32_t index,
                               struct clr_dependent_handle *dependent);

/* GCBulkNode: the address of a live object. */
bool clr_read_live_object(struct clr_payload payload, uint32_t index, uint64_t *object);

/* GCBulkMovedObjectRanges. */
struct clr_moved_range {
    uint64_t from;
    uint64_t to;
    uint64_t size;
};
bool clr_read_moved_range(struct clr_payload payload, uint32_t index,
                          struct clr_moved_range *range);

#endif
