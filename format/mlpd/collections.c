/* Pauses, moves, roots and heap shots. mprof-report needs all of a shot from one thread. */
#include "format/mlpd/state.h"

#include <stdio.h>

static struct mlpd_bytes *begin_collector_event(struct mlpd_encoder *encoder, enum mlpd_code code)
{
    put_event(&encoder->out, THREAD_OF_COLLECTOR, encoder->time_ns, code);
    return &encoder->out;
}

static void write_phases(struct mlpd_encoder *encoder, uint64_t time_ns, uint64_t generation,
                         const enum mlpd_phase *phases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put_event(&encoder->out, THREAD_OF_PROCESS, time_ns, MLPD_GC_PHASE);
        put_byte(&encoder->out, phases[i]);
        put_byte(&encoder->out,
                 generation < MLPD_OLDEST_GENERATION ? generation : MLPD_OLDEST_GENERATION);
    }
}

/* COLLECTION is null if none ended in the pause. */
static void write_pause(struct mlpd_encoder *encoder, uint64_t pause_ns,
                        const struct gc_row *collection)
{
    static const enum mlpd_phase stop[] = {MLPD_PAUSE_BEGINS, MLPD_LOCKS_TAKEN, MLPD_WORLD_STOPPED};
    static const enum mlpd_phase collect[] = {MLPD_COLLECTION_BEGINS, MLPD_COLLECTION_ENDS};
    static const enum mlpd_phase restart[] = {MLPD_WORLD_RESTARTS, MLPD_PAUSE_ENDS,
                                              MLPD_LOCKS_RELEASED};
    uint64_t generation = collection ? collection->generation : 0;
    uint64_t end_ns = encoder->time_ns;
    uint64_t start_ns = pause_ns < end_ns ? end_ns - pause_ns : 0;
    write_phases(encoder, start_ns, generation, stop, 3);
    if (collection) {
        for (uint8_t i = 0; i < (uint8_t)collection->other_minors; i++)
            write_phases(encoder, start_ns, 0, collect, 2);
        for (uint8_t i = 0; i < (uint8_t)collection->other_majors; i++)
            write_phases(encoder, start_ns, generation, collect, 2);
        write_phases(encoder, start_ns, generation, collect, 1);
        write_phases(encoder, end_ns, generation, collect + 1, 1);
    }
    if (collection && collection->heap_bytes != encoder->heap_bytes) {
        put_event(&encoder->out, THREAD_OF_PROCESS, end_ns, MLPD_HEAP_RESIZE);
        put_number(&encoder->out, encoder->heap_bytes = collection->heap_bytes);
    }
    write_phases(encoder, end_ns, generation, restart, 3);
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

/* Each name of a root gets a region of its own, with a made-up address. */
static void write_root(struct mlpd_encoder *encoder, struct root_row root)
{
    char label[1024];
    root.kind = root.kind < ROOT_KIND_COUNT ? root.kind : ROOT_RUNTIME;
    if (*root.owner)
        snprintf(label, sizeof label, "%s" MLPD_FIELD_INFIX "%s", root.owner, root.name);
    else
        snprintf(label, sizeof label, "%s", root.name);
    uint32_t number = intern(encoder, NAME_ROOT + (uint32_t)root.kind, root.thread, label);
    if (number && !name_at(&encoder->names, number)->is_written) {
        name_at(&encoder->names, number)->is_written = true;
        write_region(encoder, &root, number);
    }
    struct mlpd_bytes *out = begin_collector_event(encoder, MLPD_ROOTS);
    put_number(out, 1);
    put_signed(out, code_address(number));
    put_object(out, root.object);
}

static void write_object(struct mlpd_encoder *encoder)
{
    __typeof__(encoder->shot.object) *object = &encoder->shot.object;
    if (!object->is_due)
        return;
    struct mlpd_bytes *out = begin_collector_event(encoder, MLPD_OBJECT);
    put_object(out, object->address);
    put_signed(out, object->class);
    put_number(out, object->size);
    put_byte(out, encoder->shot.heap != HEAP_GEN0);
    put_number(out, object->count);
    for (uint32_t i = 0; i < object->count; i++) {
        put_number(out, object->offsets[i] - (i > 0 ? object->offsets[i - 1] : 0));
        put_object(out, object->targets[i]);
    }
    object->is_due = false;
    object->size = object->count = 0;
}

static void add_object(struct mlpd_encoder *encoder, const struct object_row *row)
{
    struct shot_notes *shot = &encoder->shot;
    write_object(encoder);
    if (row->class >= shot->class_count) {
        shot->is_open = false;
        return;
    }
    struct meaning class = ((const struct meaning *)shot->classes.start)[row->class];
    shot->object.is_due = true;
    shot->object.class = class.name;
    shot->object.address = row->address;
    shot->object.size = row->size ? row->size : class.extra;
}

/* An object continues in another event when one is full, or an offset goes back. */
static void add_reference(struct mlpd_encoder *encoder, uint64_t offset, uint64_t target)
{
    __typeof__(encoder->shot.object) *object = &encoder->shot.object;
    if (object->count == MLPD_REFERENCE_LIMIT ||
        (object->count > 0 && offset < object->offsets[object->count - 1]))
        write_object(encoder);
    object->is_due = true;
    object->offsets[object->count] = offset;
    object->targets[object->count++] = target;
}

static void add_class(struct mlpd_encoder *encoder, const struct shot_class_row *row)
{
    struct shot_notes *shot = &encoder->shot;
    uint32_t name = class_named(encoder, row->name, intern(encoder, NAME_TEXT, 0, row->assembly));
    struct meaning *class =
        unless_failed(encoder, pages_item(&shot->classes, shot->class_count, sizeof *class));
    if (class)
        *class = (struct meaning){name, 0, row->size};
    shot->class_count += class != NULL;
}

/* An empty list of roots parts them from those of the collection before. */
static void begin_collection(struct mlpd_encoder *encoder, const struct gc_begin_row *row)
{
    struct shot_notes *shot = &encoder->shot;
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

/* A shot that is not whole gets no end, where mprof-report would crash on its loose references. */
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
    if (code >= EVENT_gc_begin && code <= EVENT_shot_end)
        encoder->thread = 0; /* for definitions, as this stream is no thread's */
    if (code >= EVENT_shot_class && code <= EVENT_shot_end) {
        if (encoder->shot.is_open)
            take_shot_row(encoder, code, row);
    } else if (code == EVENT_move) {
        struct mlpd_bytes *out = begin_collector_event(encoder, MLPD_MOVES);
        put_number(out, 2);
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
