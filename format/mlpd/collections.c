/* Pauses, moves, roots and heap shots. mprof-report needs all of a shot from one thread. */
#include "format/mlpd/state.h"

#include <stdio.h>

static struct mlpd_bytes *begin_collector_event(struct mlpd_encoder *encoder, enum mlpd_code code)
{
    put_event(&encoder->out, THREAD_OF_COLLECTOR, encoder->time_ns, code);
    return &encoder->out;
}

static void write_phase(struct mlpd_encoder *encoder, uint64_t time_ns, uint64_t generation,
                        enum mlpd_phase phase)
{
    put_event(&encoder->out, THREAD_OF_PROCESS, time_ns, MLPD_GC_PHASE);
    put_byte(&encoder->out, phase);
    put_byte(&encoder->out,
             generation < MLPD_OLDEST_GENERATION ? generation : MLPD_OLDEST_GENERATION);
}

static void write_collection(struct mlpd_encoder *encoder, uint64_t start_ns, uint64_t end_ns,
                             uint64_t generation)
{
    write_phase(encoder, start_ns, generation, MLPD_COLLECTION_BEGINS);
    write_phase(encoder, end_ns, generation, MLPD_COLLECTION_ENDS);
}

/* COLLECTION is null if none ended in the pause. */
static void write_pause(struct mlpd_encoder *encoder, uint64_t pause_ns,
                        const struct gc_row *collection)
{
    uint64_t generation = collection ? collection->generation : 0;
    uint64_t end_ns = encoder->time_ns;
    uint64_t start_ns = pause_ns < end_ns ? end_ns - pause_ns : 0;
    write_phase(encoder, start_ns, generation, MLPD_PAUSE_BEGINS);
    write_phase(encoder, start_ns, generation, MLPD_LOCKS_TAKEN);
    write_phase(encoder, start_ns, generation, MLPD_WORLD_STOPPED);
    if (collection) {
        /* The log only counts the other collections of the pause, so they get no duration. */
        for (uint8_t i = 0; i < (uint8_t)collection->other_minors; i++)
            write_collection(encoder, start_ns, start_ns, 0);
        for (uint8_t i = 0; i < (uint8_t)collection->other_majors; i++)
            write_collection(encoder, start_ns, start_ns, generation);
        write_collection(encoder, start_ns, end_ns, generation);
    }
    if (collection && collection->heap_bytes != encoder->heap_bytes) {
        encoder->heap_bytes = collection->heap_bytes;
        put_event(&encoder->out, THREAD_OF_PROCESS, end_ns, MLPD_HEAP_RESIZE);
        put_number(&encoder->out, encoder->heap_bytes);
    }
    write_phase(encoder, end_ns, generation, MLPD_WORLD_RESTARTS);
    write_phase(encoder, end_ns, generation, MLPD_PAUSE_ENDS);
    write_phase(encoder, end_ns, generation, MLPD_LOCKS_RELEASED);
}

static void write_region(struct mlpd_encoder *encoder, const struct root_row *root, uint32_t number)
{
    static const enum mlpd_root_source sources[ROOT_KIND_COUNT] = {
        [ROOT_RUNTIME] = MLPD_FROM_EMBEDDER,
        [ROOT_STATIC] = MLPD_FROM_STATIC,
        [ROOT_THREAD_STATIC] = MLPD_FROM_THREAD_STATIC,
        [ROOT_STACK] = MLPD_FROM_STACK,
        [ROOT_HANDLE] = MLPD_FROM_HANDLE,
        [ROOT_FINALIZER_QUEUE] = MLPD_FROM_FINALIZER_QUEUE};
    uint64_t key = root->kind == ROOT_STATIC ? class_named(encoder, root->owner, 0)
                                             : mlpd_thread_id(root->thread);
    struct mlpd_bytes *out = begin_collector_event(encoder, MLPD_REGION);
    put_signed(out, code_address(number));
    put_number(out, sizeof(void *));
    put_byte(out, sources[root->kind]);
    put_signed(out, key);
    put_text(out, name_text(&encoder->names, number));
}

/* MLPD describes a root by the region of memory that it lies in. So each distinct root gets a
 * region of its own, at a made-up address. */
static void write_root(struct mlpd_encoder *encoder, struct root_row root)
{
    char label[1024];
    root.kind = root.kind < ROOT_KIND_COUNT ? root.kind : ROOT_RUNTIME;
    if (*root.owner)
        snprintf(label, sizeof label, "%s" MLPD_FIELD_INFIX "%s", root.owner, root.name);
    else
        snprintf(label, sizeof label, "%s", root.name);
    uint32_t number = intern(encoder, NAME_ROOT + (uint32_t)root.kind, root.thread, label);
    if (is_first_use(encoder, number))
        write_region(encoder, &root, number);
    struct mlpd_bytes *out = begin_collector_event(encoder, MLPD_ROOTS);
    put_number(out, 1); /* the count of roots */
    put_signed(out, code_address(number));
    put_object(out, root.object);
}

static void write_object(struct mlpd_encoder *encoder)
{
    __typeof__(encoder->shot.object) *object = &encoder->shot.object;
    if (!object->is_pending)
        return;
    struct mlpd_bytes *out = begin_collector_event(encoder, MLPD_OBJECT);
    put_object(out, object->address);
    put_signed(out, object->class);
    put_number(out, object->size);
    put_byte(out, encoder->shot.heap == HEAP_GEN0 ? 0 : 1); /* its generation */
    put_number(out, object->count);
    for (uint32_t i = 0; i < object->count; i++) {
        put_number(out, object->offsets[i] - (i > 0 ? object->offsets[i - 1] : 0));
        put_object(out, object->targets[i]);
    }
    object->is_pending = false;
    object->size = object->count = 0;
}

static void add_object(struct mlpd_encoder *encoder, const struct object_row *row)
{
    struct shot_state *shot = &encoder->shot;
    write_object(encoder);
    if (row->class >= shot->class_count) {
        shot->is_open = false;
        return;
    }
    struct shot_class_entry class =
        ((const struct shot_class_entry *)shot->classes.start)[row->class];
    shot->object.is_pending = true;
    shot->object.class = class.name;
    shot->object.address = row->address;
    shot->object.size = row->size ? row->size : class.size;
}

/* An object continues in another event if this one is full, or if the offset is lower than the
 * last, as MLPD's offsets can only rise. */
static void add_reference(struct mlpd_encoder *encoder, uint64_t offset, uint64_t target)
{
    __typeof__(encoder->shot.object) *object = &encoder->shot.object;
    if (object->count == MLPD_REFERENCE_LIMIT ||
        (object->count > 0 && offset < object->offsets[object->count - 1]))
        write_object(encoder);
    object->is_pending = true;
    object->offsets[object->count] = offset;
    object->targets[object->count++] = target;
}

static void add_class(struct mlpd_encoder *encoder, const struct shot_class_row *row)
{
    struct shot_state *shot = &encoder->shot;
    uint32_t name = class_named(encoder, row->name, intern(encoder, NAME_TEXT, 0, row->assembly));
    struct shot_class_entry *class =
        check_memory(encoder, pages_item(&shot->classes, shot->class_count, sizeof *class));
    if (!class)
        return;
    *class = (struct shot_class_entry){name, row->size};
    shot->class_count++;
}

/* An empty list of roots separates this collection's roots from those of the one before. */
static void begin_collection(struct mlpd_encoder *encoder, const struct gc_begin_row *row)
{
    struct shot_state *shot = &encoder->shot;
    uint64_t number = row->shot;
    bool starts_afresh = shot->is_open && shot->number == number && shot->class_count == 0;
    write_object(encoder);
    if (row->with_roots)
        put_number(begin_collector_event(encoder, MLPD_ROOTS), 0);
    if (number && !starts_afresh)
        begin_collector_event(encoder, MLPD_SHOT_BEGIN);
    shot->is_open = number != 0;
    shot->number = number;
    shot->class_count = 0;
    shot->heap = HEAP_GEN0;
}

/* An incomplete shot gets no end event, because at that event mprof-report would crash on
 * references to objects that are missing. */
static void take_shot_row(struct mlpd_encoder *encoder, enum event_code code,
                          const union any_row *row)
{
    switch (code) {
    case EVENT_object:
        add_object(encoder, &row->object);
        break;
    case EVENT_reference:
        add_reference(encoder, row->reference.offset, row->reference.target);
        break;
    case EVENT_dependent:
        if (!row->dependent.without_table)
            add_reference(encoder, 0, row->dependent.value);
        break;
    case EVENT_shot_class:
        add_class(encoder, &row->shot_class);
        break;
    case EVENT_shot_heap:
        write_object(encoder);
        encoder->shot.heap = row->shot_heap.heap;
        break;
    case EVENT_shot_end:
        write_object(encoder);
        if (row->shot_end.whole)
            begin_collector_event(encoder, MLPD_SHOT_END);
        encoder->shot.is_open = false;
        break;
    default:
        break;
    }
}

bool take_collection_row(struct mlpd_encoder *encoder, enum event_code code,
                         const union any_row *row)
{
    if (event_has_flag(code, EVENT_IS_HEAP_WALK))
        encoder->thread = 0; /* these rows belong to no thread, nor do their definitions */
    if (event_has_flag(code, EVENT_IS_IN_SHOT)) {
        if (encoder->shot.is_open)
            take_shot_row(encoder, code, row);
    } else if (code == EVENT_move) {
        struct mlpd_bytes *out = begin_collector_event(encoder, MLPD_MOVES);
        put_number(out, 2); /* the count of addresses */
        put_object(out, row->move.from);
        put_object(out, row->move.to);
    } else if (code == EVENT_root) {
        write_root(encoder, row->root);
    } else if (code == EVENT_gc_begin) {
        begin_collection(encoder, &row->gc_begin);
    } else if (code == EVENT_gc) {
        write_pause(encoder, row->gc.pause, &row->gc);
    } else if (code == EVENT_pause) {
        write_pause(encoder, row->pause.pause, NULL);
    } else {
        return false;
    }
    return true;
}
