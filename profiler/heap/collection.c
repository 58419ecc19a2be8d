#include "profiler/heap/collection.h"

#include "format/steps.h"
#include "profiler/core/epoch.h"
#include "profiler/core/thread_registry.h"
#include "profiler/heap/origins.h"

#include <string.h>

static struct {
    struct stream stream;
    struct steps steps;
    bool
        broken; /* an event was dropped; later addresses are relative to it, so they are left out */
    struct gc_begin_row announced;
    uint64_t announced_ticks; /* 0 once that is written */
    uint32_t shot;            /* the one being written, or 0 */
    uint32_t class_count;
    enum heap heap;
    uint64_t heap_bytes[HEAP_COUNT];
} current;

static ALWAYS_INLINE void note(bool written)
{
    if (LIKELY(written))
        return;
    current.broken = true;
    stream_count_lost_event(&current.stream);
}

#define WRITE(...) note(!current.broken && STREAM_WRITE(&current.stream, UNTIMED, __VA_ARGS__))

/* Brings the stream into the current recording and epoch. Fails if nothing is recorded, as in the
 * child of a fork, where the buffer is the parent's. */
static bool follow_epoch(uint64_t event_ticks)
{
    uint32_t generation = pool_generation();
    if (!epochs_running())
        return false;
    if (current.stream.generation != generation) {
        stream_submit(&current.stream);
        stream_init(&current.stream, threads_new_id());
        current.stream.ticks = event_ticks;
        current.stream.generation = generation; /* a later pool may have no epoch yet */
    }
    uint32_t epoch = epoch_current_number();
    if (current.stream.origin.epoch != epoch)
        stream_set_epoch(&current.stream, epoch);
    return true;
}

void collection_begin(uint32_t generation, uint32_t shot, bool with_roots)
{
    current.announced =
        (struct gc_begin_row){.generation = generation, .shot = shot, .with_roots = with_roots};
    current.announced_ticks = clock_ticks();
}

void collection_confirm(void)
{
    uint64_t ticks = current.announced_ticks;
    if (LIKELY(!ticks))
        return;
    current.announced_ticks = 0;
    current.broken = !follow_epoch(ticks);
    if (current.broken)
        return;
    current.steps = (struct steps){0};
    current.shot = (uint32_t)current.announced.shot;
    current.class_count = 0;
    current.heap = HEAP_GEN0;
    memset(current.heap_bytes, 0, sizeof current.heap_bytes);
    note(stream_put_gc_begin(&current.stream, ticks, current.announced));
}

void collection_root(const void *object, const struct root_info *root)
{
    collection_confirm();
    WRITE(root, .object = (uintptr_t)object, .kind = root->kind, .thread = root->thread,
          .owner = root->owner, .name = root->name);
}

void collection_move(const void *from, const void *to)
{
    struct steps *steps = &current.steps;
    collection_confirm();
    WRITE(move, .from = delta_encode(&steps->from, (uintptr_t)from, ADDRESS_UNIT),
          .to = delta_encode(&steps->to, (uintptr_t)to, ADDRESS_UNIT));
}

void collection_free_handle(uint64_t handle, enum handle_type type)
{
    bool can_write = current.shot ? epochs_running()
                                  : follow_epoch(clock_ticks()); /* a shot stays in its epoch */
    if (!can_write)
        return;
    if (!STREAM_WRITE(&current.stream, clock_ticks(), handle_free, .handle = handle, .type = type))
        stream_count_lost_event(&current.stream);
}

static COLD void write_class(struct class_layout *class)
{
    class->last_shot = current.shot;
    class->number_in_shot = current.class_count++;
    WRITE(shot_class, .name = class->name, .assembly = class->assembly, .size = class->size,
          .first_element = class->first_element, .element_size = class->element_size,
          .mvid = class->mvid);
    for (uint32_t i = 0; i < class->field_count; i++)
        WRITE(shot_field, .offset = class->fields[i].offset, .name = class->fields[i].name);
}

void shot_loader_static(const void *place, const struct root_info *field)
{
    WRITE(loader_static, .place = (uintptr_t)place, .kind = field->kind, .thread = field->thread,
          .owner = field->owner, .name = field->name);
}

void shot_object(const void *object, struct class_layout *class, uint64_t size, enum heap heap)
{
    struct steps *steps = &current.steps;
    if (UNLIKELY(class->last_shot != current.shot))
        write_class(class);
    if (UNLIKELY(heap != current.heap))
        WRITE(shot_heap, .heap = heap);
    current.heap = heap;
    current.heap_bytes[heap] += size;
    steps->class = class->number_in_shot;
    steps->offset = 0;
    WRITE(object, .class = class->number_in_shot,
          .address = delta_encode(&steps->address, (uintptr_t)object, ADDRESS_UNIT),
          .size = class->size ? 0 : size, .origin = origins_are_followed() ? origin_of(object) : 0);
}

void shot_references(size_t count, const void *const *targets, const uintptr_t *offsets)
{
    struct steps *steps = &current.steps;
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = delta_encode(&steps->offset, offsets[i], OFFSET_UNIT);
        WRITE(reference, .offset = offset,
              .target =
                  delta_encode(steps_predicted_target(steps), (uintptr_t)targets[i], ADDRESS_UNIT));
    }
}

/* The log marks this reference by an offset that lies outside the object. */
void shot_loader_reference(const void *loader)
{
    shot_references(1, &loader, &(uintptr_t){-(uintptr_t)OFFSET_UNIT});
}

void shot_dependent(const void *key, const void *value)
{
    WRITE(dependent, .key = (uintptr_t)key, .value = (uintptr_t)value);
}

void shot_dependent_without_table(const void *key, const void *value)
{
    WRITE(dependent, .key = (uintptr_t)key, .value = (uintptr_t)value, .without_table = true);
}

void shot_end(bool whole, uint64_t heap_bytes[HEAP_COUNT])
{
    note(STREAM_WRITE(&current.stream, clock_ticks(), shot_end, .whole = whole && !current.broken));
    stream_submit(&current.stream);
    current.shot = 0;
    memcpy(heap_bytes, current.heap_bytes, sizeof current.heap_bytes);
}
