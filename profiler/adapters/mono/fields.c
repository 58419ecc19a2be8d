#include "profiler/adapters/mono/fields.h"

#include "profiler/adapters/mono/regions.h"
#include "profiler/base/array.h"

#include <stdio.h>
#include <string.h>

enum {
    FIELD_LIMIT = 65536,
    NAME_SIZE = 512, /* also bounds the nesting of structures */
    PROBE_WORDS = 64,
};
#define SPECIAL_STATIC UINT32_MAX /* as an offset: there is one for each thread or context */

static void add_field(struct field_list *list, uint32_t offset, const char *name)
{
    struct field_info *fields =
        list->count < FIELD_LIMIT
            ? array_reserve(list->fields, &list->capacity, list->count + 1, sizeof *fields)
            : NULL;
    if (!fields)
        return;
    list->fields = fields;
    fields[list->count] = (struct field_info){offset, strdup(name)};
    if (fields[list->count].name)
        list->count++;
}

static bool is_static(MonoClassField *field)
{
    return mono.field_get_flags(field) & MONO_FIELD_ATTR_STATIC;
}

/* A field's offset counts the header of a boxed structure, which one within an object lacks. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as structures nest, and names have room */
static void add_value(struct field_list *list, MonoType *type, uint32_t offset, const char *name)
{
    if (mono.type_is_reference(type)) {
        add_field(list, offset, name);
        return;
    }
    MonoClass *class = mono.type_is_struct(type) ? mono.class_from_mono_type(type) : NULL;
    void *position = NULL;
    for (MonoClassField *field;
         class && list->count < FIELD_LIMIT && (field = mono.class_get_fields(class, &position));) {
        char inner[NAME_SIZE];
        if (!is_static(field) && snprintf(inner, sizeof inner, "%s%s%s", name, *name ? "." : "",
                                          mono.field_get_name(field)) < NAME_SIZE)
            add_value(list, mono.field_get_type(field),
                      offset + mono.field_get_offset(field) - (uint32_t)sizeof(MonoObject), inner);
    }
}

struct field_list mono_instance_fields(MonoClass *class)
{
    struct field_list list = {0};
    if (mono.class_get_rank(class) > 0) {
        add_value(&list, mono.class_get_type(mono.class_get_element_class(class)), 0, "");
        return list;
    }
    for (; class; class = mono.class_get_parent(class)) {
        void *position = NULL;
        for (MonoClassField *field; (field = mono.class_get_fields(class, &position));)
            if (!is_static(field))
                add_value(&list, mono.field_get_type(field), mono.field_get_offset(field),
                          mono.field_get_name(field));
    }
    return list;
}

static bool is_stored_static(MonoClassField *field)
{
    return is_static(field) &&
           !(mono.field_get_flags(field) & (MONO_FIELD_ATTR_LITERAL | MONO_FIELD_ATTR_HAS_RVA));
}

struct field_list mono_static_fields(MonoClass *class)
{
    struct field_list list = {0};
    void *position = NULL;
    for (MonoClassField *field; (field = mono.class_get_fields(class, &position));)
        if (is_stored_static(field) && mono.field_get_offset(field) != SPECIAL_STATIC)
            add_value(&list, mono.field_get_type(field), mono.field_get_offset(field),
                      mono.field_get_name(field));
    return list;
}

static bool is_thread_static(MonoClass *class, MonoClassField *field)
{
    if (!is_stored_static(field) || mono.field_get_offset(field) != SPECIAL_STATIC)
        return false;
    bool found = false;
    MonoCustomAttrInfo *attributes = mono.custom_attrs_from_field(class, field);
    for (int i = 0; attributes && i < attributes->num_attrs; i++) {
        MonoMethod *constructor = attributes->attrs[i].ctor;
        found |= constructor && strcmp(mono.class_get_name(mono.method_get_class(constructor)),
                                       "ThreadStaticAttribute") == 0;
    }
    if (attributes)
        mono.custom_attrs_free(attributes);
    return found;
}

/* Mono does not tell where a thread-static field is. So this thread's copy of it gets a marker for
 * a moment, and the word that follows the marker as it comes and goes is the place. The collector
 * scans this structure, on the stack, and so keeps what the field held where it is. */
struct probe {
    MonoVTable *vtable;
    MonoClassField *field;
    bool is_reference;
    void *marker;
    size_t marked_word;
    void *value[PROBE_WORDS];
    uintptr_t slot;
};

static void store(struct probe *probe, void *word)
{
    probe->value[probe->marked_word] = word;
    mono.field_static_set_value(probe->vtable, probe->field,
                                probe->is_reference ? word : probe->value);
}

static bool follows_marker(void *const *word, uintptr_t slot, void *data)
{
    struct probe *probe = data;
    if (*word != probe->marker)
        return false;
    store(probe, NULL);
    bool follows = !*(void *const volatile *)word;
    store(probe, probe->marker);
    probe->slot = slot;
    return follows;
}

static void add_thread_static(struct field_list *list, MonoVTable *vtable, MonoClassField *field)
{
    MonoType *type = mono.field_get_type(field);
    struct field_list parts = {0};
    add_value(&parts, type, 0, mono.field_get_name(field));
    struct probe probe = {.vtable = vtable,
                          .field = field,
                          .is_reference = mono.type_is_reference(type),
                          .marker = mono.string_empty(mono.get_root_domain())};
    bool fits = parts.count > 0 && (probe.is_reference ||
                                    (size_t)mono.class_value_size(mono.class_from_mono_type(type),
                                                                  NULL) <= sizeof probe.value);
    for (uint32_t i = 0; fits && i < parts.count; i++) {
        mono.field_static_get_value(vtable, field, probe.value);
        probe.marked_word = parts.fields[i].offset / sizeof(void *);
        void *volatile held = probe.value[probe.marked_word];
        store(&probe, probe.marker);
        if (mono_each_thread_static(follows_marker, &probe))
            add_field(list, (uint32_t)probe.slot, parts.fields[i].name);
        store(&probe, held);
    }
    field_list_free(parts.fields, parts.count);
}

struct field_list mono_thread_static_fields(MonoVTable *vtable)
{
    struct field_list list = {0};
    MonoClass *class = mono.vtable_class(vtable);
    void *position = NULL;
    for (MonoClassField *field; (field = mono.class_get_fields(class, &position));)
        if (is_thread_static(class, field) && mono_has_thread_statics())
            add_thread_static(&list, vtable, field);
    return list;
}

void field_list_free(struct field_info *fields, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        free(fields[i].name);
    free(fields);
}
