/* The payloads of the runtime's own events. A later version of one only appends fields, so each
 * reader takes the part that it knows, and leaves what a shorter payload lacks absent. */
#ifndef FORMAT_CLR_EVENTS_PAYLOADS_H
#define FORMAT_CLR_EVENTS_PAYLOADS_H

#include "format/rows.h"
#include "format/span.h"

struct method_payload {
    const void *function; /* null for a stub */
    const uint8_t *start;
    uint32_t size;
    enum tier tier;
};

struct collection_payload {
    uint32_t number;
    uint32_t generation;
    bool in_background; /* only GCStart tells */
};

struct allocation_payload {
    const void *class;
    uint64_t size;
};

struct root_payload {
    const void *object;
    uint8_t kind;
    uint32_t flags;
    const void *holder; /* the method of a stack's frame, or the handle */
};

struct dependent_payload {
    const void *key;
    const void *value;
    const void *handle;
};

struct move_payload {
    uintptr_t from;
    uintptr_t to;
    uint64_t size;
};

/* MethodLoad and MethodUnload, verbose or not. */
struct method_payload read_method_payload(struct span payload);

/* GCStart and GCEnd. */
struct collection_payload read_collection_payload(struct span payload);

/* GCHeapStats: sets the sizes and the promoted bytes of ROW, and heap_bytes. */
void read_heap_payload(struct span payload, struct gc_row *row);

/* GCPerHeapHistory: the bytes that survived on the pinned heap. GCHeapStats always says 0. */
uint64_t read_pinned_survivors(struct span payload);

/* GCGlobalHeapHistory: whether the collection ran while the program did. */
bool read_was_in_background(struct span payload);

/* ContentionStart: returns false for one of the runtime's native locks. OBJECT may be null. */
bool read_contention_payload(struct span payload, const void **object);

/* AllocationSampled. */
struct allocation_payload read_allocation_payload(struct span payload);

/* Each bulk event has many items. These read the one at INDEX, and fail past the last:
 * GCBulkRootEdge, GCBulkRootConditionalWeakTableElementEdge, GCBulkNode, GCBulkMovedObjectRanges.
 */
bool read_bulk_root(struct span payload, uint32_t index, struct root_payload *root);
bool read_bulk_dependent(struct span payload, uint32_t index, struct dependent_payload *dependent);
bool read_bulk_object(struct span payload, uint32_t index, const void **object);
bool read_bulk_move(struct span payload, uint32_t index, struct move_payload *move);

#endif
