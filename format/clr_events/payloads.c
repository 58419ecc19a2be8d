/* Payloads are packed, without padding. Each reader goes through its event's fields in order, and
 * a comment gives the manifest's names for those that it skips. */
#include "format/clr_events/payloads.h"

enum {
    U8 = 1,
    U16 = 2,
    U32 = 4,
    U64 = 8,
};

/* A place in a payload. It may move past the end, where every field reads as 0. */
struct cursor {
    struct clr_payload payload;
    uint64_t offset;
};

static inline bool has(const struct cursor *at, uint64_t size)
{
    return span_part(at->payload.span, at->offset, size).bytes != NULL;
}

static inline void skip(struct cursor *at, uint64_t size)
{
    at->offset += size;
}

static inline void skip_pointers(struct cursor *at, uint64_t count)
{
    skip(at, count * at->payload.encoding.pointer_size);
}

static inline uint64_t take(struct cursor *at, size_t size)
{
    uint64_t number = span_number(at->payload.span, at->offset, size);
    skip(at, size);
    return at->payload.encoding.is_big_endian ? __builtin_bswap64(number) >> (8 * (U64 - size))
                                              : number;
}

static inline uint32_t take_u32(struct cursor *at)
{
    return (uint32_t)take(at, U32);
}

static inline uint64_t take_pointer(struct cursor *at)
{
    return at->payload.encoding.pointer_size == U32 ? take(at, U32) : take(at, U64);
}

/* Skips UTF-16 text and the NUL that ends it. */
static void skip_text(struct cursor *at)
{
    while (take(at, U16) != 0)
        continue;
}

struct clr_method_code clr_read_method_code(struct clr_payload payload)
{
    enum {
        FLAG_JIT_HELPER = 0x10,
        TIER_SHIFT = 7,
        TIER_MASK = 7,
    };
    _Static_assert(TIER_COUNT == TIER_MASK + 1, "the log numbers tiers as the runtime does");
    struct cursor at = {payload, 0};
    struct clr_method_code code;
    code.method = take(&at, U64);
    skip(&at, U64); /* ModuleID */
    code.start = take(&at, U64);
    code.size = take_u32(&at);
    skip(&at, U32); /* MethodToken */
    uint32_t flags = take_u32(&at);
    code.tier = (enum tier)((flags >> TIER_SHIFT) & TIER_MASK);
    code.is_jit_helper = flags & FLAG_JIT_HELPER;
    return code;
}

enum gc_reason clr_read_gc_reason(struct clr_payload payload)
{
    static const enum gc_reason reasons[] = {
        [0] = GC_REASON_ALLOCATION,       /* AllocSmall */
        [1] = GC_REASON_INDUCED,          /* Induced */
        [2] = GC_REASON_LOW_MEMORY,       /* LowMemory */
        [4] = GC_REASON_LARGE_ALLOCATION, /* AllocLarge */
        [5] = GC_REASON_ALLOCATION,       /* OutOfSpaceSOH */
        [6] = GC_REASON_LARGE_ALLOCATION, /* OutOfSpaceLOH */
        [7] = GC_REASON_INDUCED,          /* InducedNotForced */
        [9] = GC_REASON_LOW_MEMORY,       /* InducedLowMemory */
        [10] = GC_REASON_INDUCED,         /* InducedCompacting */
        [11] = GC_REASON_LOW_MEMORY,      /* LowMemoryHost */
        [13] = GC_REASON_LOW_MEMORY,      /* LowMemoryHostBlocking */
        [17] = GC_REASON_INDUCED,         /* InducedAggressive */
    };
    struct cursor at = {payload, 0};
    if (!has(&at, U32))
        return GC_REASON_UNKNOWN;
    uint32_t code = take_u32(&at);
    return code < sizeof reasons / sizeof *reasons && reasons[code] ? reasons[code]
                                                                    : GC_REASON_OTHER;
}

struct clr_gc_start clr_read_gc_start(struct clr_payload payload)
{
    enum {
        TYPE_BACKGROUND = 1
    };
    struct cursor at = {payload, 0};
    struct clr_gc_start start;
    start.number = take_u32(&at);
    skip(&at, U32 + U32); /* Depth, Reason */
    start.is_background = take_u32(&at) == TYPE_BACKGROUND;
    return start;
}

struct clr_gc_end clr_read_gc_end(struct clr_payload payload)
{
    struct cursor at = {payload, 0};
    struct clr_gc_end end;
    end.number = take_u32(&at);
    end.generation = take_u32(&at);
    return end;
}

static struct clr_heap_figures take_heap_figures(struct cursor *at)
{
    struct clr_heap_figures figures;
    figures.has_size = has(at, U64);
    figures.size = take(at, U64);
    figures.has_promoted = has(at, U64);
    figures.promoted = take(at, U64);
    return figures;
}

struct clr_heap_stats clr_read_heap_stats(struct clr_payload payload)
{
    struct cursor at = {payload, 0};
    struct clr_heap_stats stats;
    for (int heap = 0; heap <= HEAP_LARGE; heap++)
        stats.heaps[heap] = take_heap_figures(&at);
    skip(&at, U64 + U64);       /* FinalizationPromotedSize, FinalizationPromotedCount */
    skip(&at, U32 + U32 + U32); /* PinnedObjectCount, SinkBlockCount, GCHandleCount */
    skip(&at, U16);             /* ClrInstanceID */
    stats.heaps[HEAP_PINNED] = take_heap_figures(&at);
    return stats;
}

/* Returns the place of the figures of HEAP in a GCPerHeapHistory. */
static struct cursor history_of_heap(struct clr_payload payload, enum heap heap)
{
    enum {
        POINTERS_PER_GENERATION = 10
    };
    struct cursor at = {payload, 0};
    skip(&at, U16);               /* ClrInstanceID */
    skip_pointers(&at, 6);        /* FreeListAllocated to PinnedAllocatedAdvance */
    skip(&at, UINT64_C(6) * U32); /* RunningFreeListEfficiency to HeapIndex */
    skip_pointers(&at, 1);        /* ExtraGen0Commit */
    skip(&at, U32);               /* Count */
    skip_pointers(&at, (uint64_t)heap * POINTERS_PER_GENERATION);
    return at;
}

static uint64_t take_size_less_free_space(struct cursor *at)
{
    uint64_t size = take_pointer(at);
    uint64_t free_space = take_pointer(at); /* FreeListSpace */
    free_space += take_pointer(at);         /* FreeObjSpace */
    return size > free_space ? size - free_space : 0;
}

struct clr_object_bytes clr_read_object_bytes(struct clr_payload payload)
{
    struct clr_object_bytes bytes = {0};
    struct cursor at = history_of_heap(payload, HEAP_GEN0);
    bytes.before.gen0 = take_size_less_free_space(&at);
    bytes.after.gen0 = take_size_less_free_space(&at);
    for (enum heap heap = HEAP_LARGE; heap <= HEAP_PINNED; heap++) {
        at = history_of_heap(payload, heap);
        bytes.before.large += take_size_less_free_space(&at);
        bytes.after.large += take_size_less_free_space(&at);
    }
    return bytes;
}

uint64_t clr_read_pinned_survivors(struct clr_payload payload)
{
    struct cursor at = history_of_heap(payload, HEAP_PINNED);
    skip_pointers(&at, 8);    /* SizeBefore to PinnedSurv */
    return take_pointer(&at); /* NonePinnedSurv, as no handle has to pin these objects */
}

bool clr_read_was_background(struct clr_payload payload)
{
    enum {
        MECHANISM_CONCURRENT = 1
    };
    struct cursor at = {payload, 0};
    skip(&at, U64 + U32);       /* FinalYoungestDesired, NumHeaps */
    skip(&at, U32 + U32 + U32); /* CondemnedGeneration, Gen0ReductionCount, Reason */
    return take_u32(&at) & MECHANISM_CONCURRENT;
}

uint32_t clr_read_heap_count(struct clr_payload payload)
{
    struct cursor at = {payload, 0};
    skip(&at, U64); /* FinalYoungestDesired */
    return take_u32(&at);
}

struct clr_contention clr_read_contention(struct clr_payload payload)
{
    struct cursor at = {payload, 0};
    struct clr_contention contention;
    contention.is_native = take(&at, U8) != 0;
    skip(&at, U16); /* ClrInstanceID */
    contention.lock = take_pointer(&at);
    contention.object = take_pointer(&at);
    contention.holder_tid = take(&at, U64);
    return contention;
}

struct clr_allocation clr_read_allocation(struct clr_payload payload)
{
    struct cursor at = {payload, 0};
    struct clr_allocation allocation;
    skip(&at, U32 + U16); /* AllocationKind, ClrInstanceID */
    allocation.class = take_pointer(&at);
    skip_text(&at);        /* TypeName */
    skip_pointers(&at, 1); /* Address */
    allocation.size = take(&at, U64);
    return allocation;
}

/* Moves from the start of a bulk event to the item at INDEX, and returns whether it is all there.
 * Each item consists of POINTERS pointers and OTHER_BYTES bytes. */
static inline bool seek_item(struct cursor *at, uint32_t index, uint64_t pointers,
                             uint64_t other_bytes)
{
    uint64_t item_size = pointers * at->payload.encoding.pointer_size + other_bytes;
    skip(at, U32); /* Index, which numbers the events of one walk */
    uint32_t count = take_u32(at);
    skip(at, U16); /* ClrInstanceID */
    skip(at, index * item_size);
    return index < count && has(at, item_size);
}

bool clr_read_root(struct clr_payload payload, uint32_t index, struct clr_root *root)
{
    enum {
        FLAG_PINNING = 1,
        FLAG_WEAK = 2,
    };
    struct cursor at = {payload, 0};
    if (!seek_item(&at, index, 2, U8 + U32))
        return false;
    root->object = take_pointer(&at);
    root->kind = (uint8_t)take(&at, U8);
    uint32_t flags = take_u32(&at);
    root->is_pinning = flags & FLAG_PINNING;
    root->is_weak = flags & FLAG_WEAK;
    root->holder = take_pointer(&at);
    return true;
}

bool clr_read_dependent_handle(struct clr_payload payload, uint32_t index,
                               struct clr_dependent_handle *dependent)
{
    struct cursor at = {payload, 0};
    if (!seek_item(&at, index, 3, 0))
        return false;
    dependent->key = take_pointer(&at);
    dependent->value = take_pointer(&at);
    dependent->handle = take_pointer(&at);
    return true;
}

bool clr_read_live_object(struct clr_payload payload, uint32_t index, uint64_t *object)
{
    struct cursor at = {payload, 0};
    if (!seek_item(&at, index, 1, U64 + U64 + U64)) /* Size, TypeID and EdgeCount follow */
        return false;
    *object = take_pointer(&at);
    return true;
}

bool clr_read_moved_range(struct clr_payload payload, uint32_t index, struct clr_moved_range *range)
{
    struct cursor at = {payload, 0};
    if (!seek_item(&at, index, 2, U64))
        return false;
    range->from = take_pointer(&at);
    range->to = take_pointer(&at);
    range->size = take(&at, U64);
    return true;
}

struct clr_inlining_chunk clr_read_inlining_chunk(struct clr_payload payload)
{
    const uint32_t last_chunk_flag = UINT32_C(1) << 31;
    struct cursor at = {payload, 0};
    struct clr_inlining_chunk chunk;
    skip(&at, U16); /* ClrInstanceID */
    chunk.method = take(&at, U64);
    skip(&at, U64 + U64); /* ReJITID, ILVersionID */
    chunk.number = take_u32(&at) & ~last_chunk_flag;
    uint32_t size = take_u32(&at);
    chunk.data = span_part(payload.span, at.offset, size);
    return chunk;
}

enum {
    INLINE_COUNTS_SIZE = U32 + U32,
    INLINE_NODE_LINKS_SIZE = U32 + U32 + U32, /* what follows the pointer to the method */
    INLINE_MAPPING_SIZE = U32 + U32 + U32 + U8,
};

static struct cursor at_inline_node(struct clr_payload tree, uint64_t index)
{
    return (struct cursor){tree, INLINE_COUNTS_SIZE +
                                     index * (tree.encoding.pointer_size + INLINE_NODE_LINKS_SIZE)};
}

struct clr_inline_counts clr_read_inline_counts(struct clr_payload tree)
{
    struct cursor at = {tree, 0};
    struct clr_inline_counts counts;
    counts.nodes = take_u32(&at);
    counts.mappings = take_u32(&at);
    counts.are_whole = tree.span.size == at_inline_node(tree, counts.nodes).offset +
                                             (uint64_t)counts.mappings * INLINE_MAPPING_SIZE;
    return counts;
}

bool clr_read_inline_node(struct clr_payload tree, uint32_t index, struct clr_inline_node *node)
{
    struct clr_inline_counts counts = clr_read_inline_counts(tree);
    struct cursor at = at_inline_node(tree, index);
    node->method = take_pointer(&at);
    skip(&at, U32); /* the IL offset of its call, which is garbage on .NET 10 */
    node->first_child = take_u32(&at);
    node->next_sibling = take_u32(&at);
    return counts.are_whole && index < counts.nodes;
}

bool clr_read_inline_mapping(struct clr_payload tree, uint32_t index,
                             struct clr_inline_mapping *mapping)
{
    struct clr_inline_counts counts = clr_read_inline_counts(tree);
    struct cursor at = at_inline_node(tree, counts.nodes);
    skip(&at, (uint64_t)index * INLINE_MAPPING_SIZE);
    mapping->il_offset = take_u32(&at);
    mapping->node = take_u32(&at);
    mapping->native_offset = take_u32(&at);
    return counts.are_whole && index < counts.mappings && mapping->node < counts.nodes;
}
