#include "decoder/readers/mlpd/collections.h"

#include "decoder/readers/mlpd/starts.h"

#include <inttypes.h>
#include <string.h>

enum {
    LARGEST_SMALL_OBJECT = 8000,
    WEAK_TABLE_ADDRESS = 3,
};

struct region {
    guint64 start;
    guint64 size;
    guint64 source;
    guint64 key;
    const char *label;
};

struct root {
    guint64 address;  /* where the reference is stored; from version 15 on */
    guint64 old_kind; /* before version 15 */
    guint64 object;
};

struct mlpd_collections {
    struct translator *translator;
    GTree *regions;
    guint64 heap_bytes;

    guint64 pause_start_ns;
    guint64 generation;
    gboolean collected;
    guint64 other_minors; /* further collections that ended in the same pause */
    guint64 other_majors;
    GArray *roots; /* of the last collection; older versions give them before a shot begins */
    GHashTable
        *moved; /* new addresses of those roots; older versions give the roots before the moves */

    guint64 shot_count;
    guint64 shot_ns; /* when the last one opened */
    enum {
        SHOT_NONE,
        SHOT_ANNOUNCED,
        SHOT_OPEN
    } shot;
    GHashTable *class_numbers; /* plus one, by vtable */
    enum heap heap;
};

struct mlpd_collections *mlpd_collections_new(struct translator *translator)
{
    struct mlpd_collections collections = {.translator = translator,
                                           .regions =
                                               g_tree_new_full(compare_starts, NULL, g_free, NULL),
                                           .roots = g_array_new(FALSE, FALSE, sizeof(struct root)),
                                           .moved = g_hash_table_new(NULL, NULL),
                                           .class_numbers = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&collections, sizeof collections);
}

void mlpd_collections_free(struct mlpd_collections *collections)
{
    g_tree_unref(collections->regions);
    g_array_unref(collections->roots);
    g_hash_table_unref(collections->moved);
    g_hash_table_unref(collections->class_numbers);
    g_free(collections);
}

static const struct region *region_at(GTree *regions, guint64 address)
{
    const struct region *region = last_starting_by(regions, address);
    return region && address - region->start < region->size ? region : NULL;
}

/* Mono's profiler writes no names of fields, so in its files a static field is named by its offset.
 */
static void emit_field_root(struct translator *translator, const struct region *region,
                            struct root root, struct thread *thread)
{
    gboolean is_static = region->source == MLPD_FROM_STATIC;
    const char *infix = g_strrstr(region->label, MLPD_FIELD_INFIX);
    g_autofree char *owner =
        infix
            ? g_strndup(region->label, (gsize)(infix - region->label))
            : g_strdup(is_static ? mlpd_class(translator->names, region->key)->name : "[unknown]");
    g_autofree char *name = infix ? g_strdup(infix + strlen(MLPD_FIELD_INFIX))
                                  : g_strdup_printf("+0x%" PRIx64, root.address - region->start);
    EMIT(translator, root, .object = root.object,
         .kind = is_static ? ROOT_STATIC : ROOT_THREAD_STATIC, .thread = thread, .owner = owner,
         .name = name);
}

static void emit_root(struct mlpd_collections *collections, struct root root)
{
    static const enum root_kind old_kinds[] = {ROOT_STACK, ROOT_FINALIZER_QUEUE, ROOT_HANDLE};
    struct translator *translator = collections->translator;
    struct thread *no_thread = translator->event.thread;
    const struct region *region =
        translator->version >= 15 ? region_at(collections->regions, root.address) : NULL;
    if (!region) {
        enum root_kind kind = translator->version < 15 && root.old_kind < G_N_ELEMENTS(old_kinds)
                                  ? old_kinds[root.old_kind]
                                  : ROOT_RUNTIME;
        EMIT(translator, root, .object = root.object, .kind = kind, .thread = no_thread,
             .owner = "", .name = kind == ROOT_RUNTIME ? "a root that it does not name" : "");
        return;
    }
    guint64 source = region->source;
    gboolean is_of_thread = source == MLPD_FROM_STACK || source == MLPD_FROM_HANDLE_STACK ||
                            source == MLPD_FROM_THREAD_STATIC;
    struct thread *thread =
        is_of_thread ? translator_thread(translator, region->key, FALSE)->thread : no_thread;
    if (source == MLPD_FROM_STATIC || source == MLPD_FROM_THREAD_STATIC)
        emit_field_root(translator, region, root, thread);
    else if (source == MLPD_FROM_HANDLE)
        EMIT(translator, root, .object = root.object, .kind = ROOT_HANDLE, .thread = thread,
             .owner = "", .name = strcasestr(region->label, "pinned") ? "pinned" : "normal");
    else if (is_of_thread || source == MLPD_FROM_FINALIZER_QUEUE)
        EMIT(translator, root, .object = root.object,
             .kind = is_of_thread ? ROOT_STACK : ROOT_FINALIZER_QUEUE, .thread = thread,
             .owner = "", .name = "");
    else
        EMIT(translator, root, .object = root.object, .kind = ROOT_RUNTIME, .thread = thread,
             .owner = "",
             .name = root.address == WEAK_TABLE_ADDRESS ? "a weak table" : region->label);
}

static void forget_roots(struct mlpd_collections *collections)
{
    g_array_set_size(collections->roots, 0);
    g_hash_table_remove_all(collections->moved);
}

static void emit_roots(struct mlpd_collections *collections, guint64 shot)
{
    EMIT(collections->translator, gc_begin, .generation = collections->generation, .shot = shot,
         .with_roots = TRUE);
    for (guint i = 0; i < collections->roots->len; i++) {
        struct root root = g_array_index(collections->roots, struct root, i);
        gpointer moved = g_hash_table_lookup(collections->moved, GSIZE_TO_POINTER(root.object));
        root.object = moved ? GPOINTER_TO_SIZE(moved) : root.object;
        emit_root(collections, root);
    }
    forget_roots(collections);
}

static void emit_roots_without_shot(struct mlpd_collections *collections)
{
    if (collections->roots->len > 0 && collections->shot == SHOT_NONE)
        emit_roots(collections, 0);
}

/* logprof writes a pause once it is over, which may be a window later than its roots. So in its
 * files, an empty list of roots marks where the roots of a new collection begin. */
static void take_roots(struct mlpd_collections *collections, const struct record *record)
{
    if (record->item_count == 0 && collections->translator->is_from_logprof) {
        emit_roots_without_shot(collections);
        forget_roots(collections);
    }
    struct cursor items = record->items;
    for (guint64 i = 0; i < record->item_count; i++) {
        struct root root = {.address = items.version >= 15 ? cursor_pointer(&items) : 0};
        root.object = cursor_object(&items);
        if (items.version < 15) {
            root.old_kind =
                (items.version == 13 ? cursor_byte(&items) : cursor_number(&items)) & 0xFF;
            cursor_number(&items);
        }
        g_array_append_val(collections->roots, root);
    }
}

static void open_shot(struct mlpd_collections *collections)
{
    if (collections->shot != SHOT_ANNOUNCED)
        return;
    collections->shot = SHOT_OPEN;
    collections->shot_ns = collections->translator->event.time_ns;
    collections->heap = HEAP_GEN0;
    g_hash_table_remove_all(collections->class_numbers);
    emit_roots(collections, ++collections->shot_count);
}

static guint64 class_number(struct mlpd_collections *collections, guint64 vtable)
{
    struct translator *translator = collections->translator;
    guint number =
        GPOINTER_TO_UINT(g_hash_table_lookup(collections->class_numbers, GSIZE_TO_POINTER(vtable)));
    if (!number) {
        const struct symbol *class = mlpd_class(translator->names, vtable);
        gboolean is_array = g_str_has_suffix(class->name, "]");
        EMIT(translator, shot_class, .name = class->name, .assembly = class->assembly, .mvid = "",
             .element_size = is_array ? 1 : 0);
        if (is_array)
            EMIT(translator, shot_field, .name = "");
        number = g_hash_table_size(collections->class_numbers) + 1;
        g_hash_table_insert(collections->class_numbers, GSIZE_TO_POINTER(vtable),
                            GUINT_TO_POINTER(number));
    }
    return number - 1;
}

/* A size of 0 continues the previous object. */
static void take_object(struct mlpd_collections *collections, const struct record *record)
{
    struct translator *translator = collections->translator;
    guint64 address = record->numbers[0];
    guint64 size = record->numbers[2];
    if (size) {
        enum heap heap = size > LARGEST_SMALL_OBJECT                      ? HEAP_LARGE
                         : record->numbers[3] || translator->version < 16 ? HEAP_GEN1
                                                                          : HEAP_GEN0;
        if (heap != collections->heap)
            EMIT(translator, shot_heap, .heap = heap);
        collections->heap = heap;
        guint64 class = class_number(collections, record->numbers[1]);
        const struct site *origin = object_site(&translator->objects, address);
        EMIT(translator, object, .class = class, .address = address, .size = size,
             .origin = origin);
    }
    struct cursor items = record->items;
    for (guint64 i = 0, offset = 0; i < record->item_count; i++) {
        offset += cursor_number(&items);
        EMIT(translator, reference, .offset = offset, .target = cursor_object(&items));
    }
}

static void take_moves(struct mlpd_collections *collections, const struct record *record)
{
    struct translator *translator = collections->translator;
    struct cursor items = record->items;
    for (guint64 i = 0; i + 1 < record->item_count; i += 2) {
        guint64 from = cursor_object(&items);
        guint64 to = cursor_object(&items);
        object_set_site(&translator->objects, to, object_site(&translator->objects, from));
        if (translator->version < 15 && collections->roots->len > 0)
            g_hash_table_insert(collections->moved, GSIZE_TO_POINTER(from), GSIZE_TO_POINTER(to));
        EMIT(translator, move, .from = from, .to = to);
    }
}

static void end_pause(struct mlpd_collections *collections)
{
    struct translator *translator = collections->translator;
    guint64 pause_ns =
        translator->event.time_ns - MIN(collections->pause_start_ns, translator->event.time_ns);
    gboolean has_shot = collections->shot_ns >= collections->pause_start_ns &&
                        collections->shot_ns <= translator->event.time_ns;
    emit_roots_without_shot(collections);
    if (collections->collected)
        EMIT(translator, gc, .generation = collections->generation, .pause = pause_ns,
             .heap_bytes = collections->heap_bytes, .gen0 = FIELD_ABSENT, .gen1 = FIELD_ABSENT,
             .gen2 = FIELD_ABSENT, .loh = FIELD_ABSENT, .poh = FIELD_ABSENT,
             .gen0_promoted = FIELD_ABSENT, .gen1_promoted = FIELD_ABSENT,
             .gen2_promoted = FIELD_ABSENT, .loh_promoted = FIELD_ABSENT,
             .poh_promoted = FIELD_ABSENT, .shot = has_shot ? collections->shot_count : 0,
             .other_minors = collections->other_minors, .other_majors = collections->other_majors);
    else
        EMIT(translator, pause, .pause = pause_ns);
}

static void take_phase(struct mlpd_collections *collections, guint64 phase, guint64 generation)
{
    if (phase == MLPD_PAUSE_BEGINS) {
        collections->pause_start_ns = collections->translator->event.time_ns;
        collections->generation = collections->other_minors = collections->other_majors = 0;
        collections->collected = FALSE;
    } else if (phase == MLPD_COLLECTION_BEGINS && !collections->translator->is_from_logprof) {
        forget_roots(collections);
    } else if (phase == MLPD_COLLECTION_ENDS) {
        /* The pause is named after its oldest generation, and the other collections are counted. */
        gboolean is_major = MIN(collections->generation, generation) > 0;
        if (collections->collected && is_major)
            collections->other_majors++;
        else if (collections->collected)
            collections->other_minors++;
        collections->generation = MAX(collections->generation, generation);
        collections->collected = TRUE;
    } else if (phase == MLPD_PAUSE_ENDS) {
        end_pause(collections);
    }
}

void mlpd_collections_take(struct mlpd_collections *collections, const struct record *record)
{
    struct translator *translator = collections->translator;
    const guint64 *numbers = record->numbers;
    translator->event.thread = recording_thread(translator->recording, translator->catalog, 0, 0);
    switch (record->code) {
    case MLPD_GC_PHASE:
        take_phase(collections, numbers[0], numbers[1]);
        break;
    case MLPD_HEAP_RESIZE:
        collections->heap_bytes = numbers[0];
        EMIT(translator, heap_resize, .bytes = numbers[0]);
        break;
    case MLPD_MOVES:
        take_moves(collections, record);
        break;
    case MLPD_REGION: {
        struct region region = {numbers[0], numbers[1], numbers[2], numbers[3],
                                catalog_text(translator->catalog, record->texts[0])};
        g_tree_replace(collections->regions, g_memdup2(&region, sizeof region), NULL);
        break;
    }
    case MLPD_REGION_END:
        g_tree_remove(collections->regions, &numbers[0]);
        break;
    case MLPD_ROOTS:
        take_roots(collections, record);
        break;
    case MLPD_SHOT_BEGIN:
        collections->shot = SHOT_ANNOUNCED;
        break;
    case MLPD_OBJECT:
        open_shot(collections);
        if (collections->shot == SHOT_OPEN)
            take_object(collections, record);
        break;
    case MLPD_SHOT_END:
        if (collections->shot == SHOT_OPEN)
            EMIT(translator, shot_end, .whole = !translator->own->is_damaged);
        collections->shot = SHOT_NONE;
        break;
    default:
        break;
    }
}
