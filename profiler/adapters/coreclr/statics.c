#include "profiler/adapters/coreclr/statics.h"

#include "profiler/adapters/coreclr/collectible_classes.h"
#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/names.h"
#include "profiler/adapters/coreclr/signatures.h"
#include "profiler/adapters/coreclr/threads.h"
#include "profiler/base/array.h"
#include "profiler/core/tracking.h"
#include "profiler/heap/collection.h"

#include <pthread.h>

enum {
    /* The flags of a field in metadata. */
    FIELD_IS_STATIC = 0x10,
    FIELD_IS_CONSTANT = 0x40,

    /* What GetStaticFieldInfo says. */
    STATIC_OF_DOMAIN = 1,
    STATIC_OF_THREAD = 2,

    FIRST_VERSION_WITH_SAFE_THREAD_STATICS = 9,
};

/* The runtime cannot list its classes. The lock's holder never waits for a collection. */
static struct {
    pthread_mutex_t lock;
    clr_id *ids;
    uint32_t count;
    uint32_t capacity;
} classes = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct static_field {
    clr_id class;
    clr_token token;
    bool is_collectible;
    bool is_reference;
    struct root_info root;
    struct static_slots *slots;
};

static void append(clr_id **ids, uint32_t *count, uint32_t *capacity, clr_id id)
{
    clr_id *grown = array_reserve(*ids, capacity, *count + 1, sizeof *grown);
    if (grown) {
        *ids = grown;
        grown[(*count)++] = id;
    }
}

/* The runtime does not tell where the static fields of a generic class are. */
static clr_result on_class_loaded(CLR_SELF, clr_id class, clr_result result)
{
    struct type type;
    type_describe(result >= 0 ? class : NULL, &type);
    if (!type.module || type.arguments.count > 0)
        return CLR_OK;
    if (type_is_collectible(&type))
        collectible_classes_add(class, type.module);
    if (lock_if_tracking(&classes.lock)) {
        append(&classes.ids, &classes.count, &classes.capacity, class);
        pthread_mutex_unlock(&classes.lock);
    }
    return CLR_OK;
}

void coreclr_listen_to_classes(void)
{
    CLR_LISTEN(ClassLoadFinished, on_class_loaded);
}

void statics_forget_module(clr_id module)
{
    if (!lock_if_tracking(&classes.lock))
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < classes.count; i++) {
        struct type type;
        type_describe(classes.ids[i], &type);
        if (type.module != module)
            classes.ids[kept++] = classes.ids[i];
    }
    classes.count = kept;
    pthread_mutex_unlock(&classes.lock);
}

/* A static structure lives in a box, which starts one word before ADDRESS. An enumeration has no
 * box, so its root is the address of no object, and the log's reader ignores it.
 *
 * The field of a collectible class is no root. It is stored in an array that the class's loader
 * holds, and dies with that loader. */
static void report_value(const struct static_field *field, const clr_id *address)
{
    if (!address || (uintptr_t)address % sizeof *address != 0 || (field->is_reference && !*address))
        return;
    if (field->is_collectible) {
        shot_loader_static(field->is_reference ? address : address - 1, &field->root);
        return;
    }
    collection_root(field->is_reference ? *address : address - 1, &field->root);
    if (field->is_reference)
        append(&field->slots->addresses, &field->slots->count, &field->slots->capacity, address);
}

static void report_for_thread(clr_id thread, uint32_t number, void *data)
{
    struct static_field *field = data;
    void *address = NULL;
    field->root.thread = number;
    if (CLR(GetThreadStaticAddress2, field->class, field->token, coreclr.domain, thread, &address))
        report_value(field, address);
}

/* Older runtimes can crash when asked about a thread's fields in a collectible assembly. Those
 * fields then have no names. */
static bool can_ask_threads(const struct static_field *field)
{
    return coreclr.major_version >= FIRST_VERSION_WITH_SAFE_THREAD_STATICS ||
           !field->is_collectible;
}

static void report_field(struct static_field *field)
{
    uint32_t kind = 0;
    void *address = NULL;
    (void)CLR(GetStaticFieldInfo, field->class, field->token, &kind);
    field->root.kind = kind == STATIC_OF_THREAD ? ROOT_THREAD_STATIC : ROOT_STATIC;
    if (kind == STATIC_OF_THREAD && can_ask_threads(field))
        coreclr_each_thread(report_for_thread, field);
    else if (kind == STATIC_OF_DOMAIN &&
             CLR(GetAppDomainStaticAddress, field->class, field->token, coreclr.domain, &address))
        report_value(field, address);
}

static void report_class(clr_id class, struct static_slots *slots, struct text *owner)
{
    struct type type;
    type_describe(class, &type);
    struct signature signature = {.metadata = metadata_open(type.module)};
    void *position = NULL;
    clr_token token;
    text_cut(owner, 0);
    uint32_t found = 0;
    while (signature.metadata &&
           CLR_ON(signature.metadata, EnumFields, &position, type.token, &token, 1, &found) &&
           found) {
        uint32_t flags;
        uint32_t size;
        if (!CLR_ON(signature.metadata, GetFieldProps, token, NULL, owner->wide, WIDE_NAME_SIZE,
                    &(uint32_t){0}, &flags, &signature.at, &size, NULL, NULL, NULL) ||
            (flags & (FIELD_IS_STATIC | FIELD_IS_CONSTANT)) != FIELD_IS_STATIC)
            continue;
        signature.end = signature.at + size;
        enum field_shape shape = shape_of_field(&signature);
        if (shape == FIELD_IS_PLAIN)
            continue;
        char *name = text_from_wide(owner->wide, WIDE_NAME_SIZE);
        if (owner->length == 0)
            add_class_name(owner, class);
        report_field(&(struct static_field){.class = class,
                                            .token = token,
                                            .is_collectible = type_is_collectible(&type),
                                            .is_reference = shape == FIELD_IS_REFERENCE,
                                            .root = {.owner = owner->bytes, .name = name},
                                            .slots = slots});
        free(name);
    }
    if (signature.metadata && position)
        (void)CLR_ON(signature.metadata, CloseEnum, position);
    metadata_close(signature.metadata);
}

void statics_report(struct static_slots *slots)
{
    struct text *owner = text_new();
    if (owner && lock_if_tracking(&classes.lock)) {
        for (uint32_t i = 0; i < classes.count; i++)
            report_class(classes.ids[i], slots, owner);
        pthread_mutex_unlock(&classes.lock);
    }
    free(owner);
    if (slots->count > 0)
        qsort(slots->addresses, slots->count, sizeof *slots->addresses, clr_compare_ids);
}
