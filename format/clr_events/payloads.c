#include "format/clr_events/payloads.h"

enum {
    POINTER = sizeof(void *)
};

static const void *pointer_at(struct span payload, uint64_t offset)
{
    return (const void *)(uintptr_t)span_number(payload, offset, POINTER);
}

struct method_payload read_method_payload(struct span payload)
{
    enum {
        FUNCTION = 0,
        START = 16,
        SIZE = 24,
        FLAGS = 32,
        IS_STUB = 0x10,
        TIER_SHIFT = 7,
    };
    _Static_assert(TIER_COUNT == 8, "the log numbers tiers as the runtime does");
    uint32_t flags = span_u32(payload, FLAGS);
    return (struct method_payload){flags & IS_STUB ? NULL : pointer_at(payload, FUNCTION),
                                   pointer_at(payload, START), span_u32(payload, SIZE),
                                   (enum tier)((flags >> TIER_SHIFT) % TIER_COUNT)};
}

struct collection_payload read_collection_payload(struct span payload)
{
    enum {
        NUMBER = 0,
        GENERATION = 4,
        TYPE = 12,
        IN_BACKGROUND = 1
    };
    return (struct collection_payload){span_u32(payload, NUMBER), span_u32(payload, GENERATION),
                                       span_u32(payload, TYPE) == IN_BACKGROUND};
}

/* As a row has it: the value plus one, or 0. */
static uint64_t optional_at(struct span payload, uint64_t offset)
{
    return span_part(payload, offset, 8).bytes ? span_number(payload, offset, 8) + 1 : 0;
}

void read_heap_payload(struct span payload, struct gc_row *row)
{
    static const uint8_t offsets[HEAP_COUNT] = {0, 16, 32, 48, 94};
    uint64_t *sizes[HEAP_COUNT] = {&row->gen0, &row->gen1, &row->gen2, &row->loh, &row->poh};
    uint64_t *promoted[HEAP_COUNT] = {&row->gen0_promoted, &row->gen1_promoted, &row->gen2_promoted,
                                      &row->loh_promoted, &row->poh_promoted};
    row->heap_bytes = 0;
    for (int heap = 0; heap < HEAP_COUNT; heap++) {
        *sizes[heap] = optional_at(payload, offsets[heap]);
        *promoted[heap] = optional_at(payload, offsets[heap] + 8U);
        row->heap_bytes += span_number(payload, offsets[heap], 8);
    }
}

uint64_t read_pinned_survivors(struct span payload)
{
    enum {
        HEAPS = 2 + 6 * POINTER + 6 * 4 + POINTER + 4,
        HEAP_SIZE = 10 * POINTER,
        SURVIVED = 8 * POINTER,
    };
    return span_number(payload, HEAPS + HEAP_PINNED * HEAP_SIZE + SURVIVED, POINTER);
}

bool read_was_in_background(struct span payload)
{
    enum {
        MECHANISMS = 24,
        IN_BACKGROUND = 1
    };
    return span_u32(payload, MECHANISMS) & IN_BACKGROUND;
}

bool read_contention_payload(struct span payload, const void **object)
{
    enum {
        IS_NATIVE = 0,
        OBJECT = 3 + POINTER
    };
    *object = pointer_at(payload, OBJECT);
    return span_number(payload, IS_NATIVE, 1) == 0;
}

/* A name of any length comes between the class and the last three fields. */
struct allocation_payload read_allocation_payload(struct span payload)
{
    enum {
        CLASS = 6,
        NAME = CLASS + POINTER
    };
    uint64_t name_end = NAME;
    while (span_u16(payload, name_end))
        name_end += 2;
    return (struct allocation_payload){pointer_at(payload, CLASS),
                                       span_number(payload, name_end + 2 + POINTER, 8)};
}

static struct span bulk_item(struct span payload, uint32_t index, size_t size)
{
    enum {
        COUNT = 4,
        ITEMS = 10
    };
    return index < span_u32(payload, COUNT) ? span_part(payload, ITEMS + index * size, size)
                                            : (struct span){0};
}

bool read_bulk_root(struct span payload, uint32_t index, struct root_payload *root)
{
    enum {
        KIND = POINTER,
        FLAGS = KIND + 1,
        HOLDER = FLAGS + 4
    };
    struct span item = bulk_item(payload, index, HOLDER + POINTER);
    *root = (struct root_payload){pointer_at(item, 0), (uint8_t)span_number(item, KIND, 1),
                                  span_u32(item, FLAGS), pointer_at(item, HOLDER)};
    return item.bytes;
}

bool read_bulk_dependent(struct span payload, uint32_t index, struct dependent_payload *dependent)
{
    enum {
        VALUE = POINTER,
        HANDLE = VALUE + POINTER
    };
    struct span item = bulk_item(payload, index, HANDLE + POINTER);
    *dependent = (struct dependent_payload){pointer_at(item, 0), pointer_at(item, VALUE),
                                            pointer_at(item, HANDLE)};
    return item.bytes;
}

/* The address is followed by the object's size, class and number of references. */
bool read_bulk_object(struct span payload, uint32_t index, const void **object)
{
    struct span item = bulk_item(payload, index, POINTER + 3 * sizeof(uint64_t));
    *object = pointer_at(item, 0);
    return item.bytes;
}

bool read_bulk_move(struct span payload, uint32_t index, struct move_payload *move)
{
    enum {
        TO = POINTER,
        SIZE = TO + POINTER
    };
    struct span item = bulk_item(payload, index, SIZE + sizeof(uint64_t));
    *move = (struct move_payload){(uintptr_t)pointer_at(item, 0), (uintptr_t)pointer_at(item, TO),
                                  span_number(item, SIZE, sizeof(uint64_t))};
    return item.bytes;
}
