#include "profiler/adapters/coreclr/layouts.h"

#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/types.h"
#include "profiler/base/array.h"

#include <string.h>

enum {
    WORD = sizeof(void *),
    ARRAY_HEADER_SIZE = 2 * WORD,         /* the class and the length */
    DIMENSION_SIZE = 2 * sizeof(int32_t), /* the length and the lower bound */
    FIELD_WORD_LIMIT = 64, /* later words of a structure are shown by offset, not by name */
};

static void add_field(struct layout *layout, uint32_t offset, char *name)
{
    struct class_layout *class = &layout->class;
    struct field_info *fields = name ? array_reserve(class->fields, &layout->field_capacity,
                                                     class->field_count + 1, sizeof *fields)
                                     : NULL;
    if (!fields) {
        free(name);
        return;
    }
    class->fields = fields;
    fields[class->field_count++] = (struct field_info){offset, name};
}

static int earlier_first(const void *a, const void *b)
{
    uint32_t first = ((const struct clr_field_place *)a)->offset;
    uint32_t second = ((const struct clr_field_place *)b)->offset;
    return (first > second) - (first < second);
}

/* The runtime does not give the class of a field, so every word goes by the name of the field that
 * it is in, whether that is a reference, a structure or neither. SHIFT is added to the offsets. */
static void add_own_fields(struct layout *layout, clr_id class, clr_id module, uint32_t shift,
                           struct text *text)
{
    uint32_t count = 0;
    uint32_t size;
    if (!CLR(GetClassLayout, class, NULL, 0, &count, &size) || count == 0)
        return;
    struct clr_field_place *places = calloc(count, sizeof *places);
    struct clr_object *metadata = metadata_open(module);
    if (!places || !metadata || !CLR(GetClassLayout, class, places, count, &count, &size))
        count = 0;
    else
        qsort(places, count, sizeof *places, earlier_first);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t start = places[i].offset;
        uint32_t end = i + 1 < count ? places[i + 1].offset : size;
        if (start % WORD != 0 ||
            !CLR_ON(metadata, GetFieldProps, places[i].field, NULL, text->wide, WIDE_NAME_SIZE,
                    &(uint32_t){0}, NULL, NULL, NULL, NULL, NULL, NULL))
            continue;
        for (uint32_t at = start; at + WORD <= end && at - start < FIELD_WORD_LIMIT * WORD;
             at += WORD)
            add_field(layout, at + shift, text_from_wide(text->wide, WIDE_NAME_SIZE));
    }
    metadata_close(metadata);
    free(places);
}

/* Where two classes name one word, the reader keeps the later name. So the list, which is made from
 * CLASS up to its ancestors, is reversed at the end. */
static void add_fields(struct layout *layout, clr_id class, uint32_t shift)
{
    struct text *text = text_new();
    struct type type;
    for (; text && class; class = type.parent) {
        type_describe(class, &type);
        add_own_fields(layout, class, type.module, shift, text);
    }
    free(text);
    struct field_info *fields = layout->class.fields;
    for (uint32_t low = 0, high = layout->class.field_count; low + 1 < high; low++) {
        struct field_info field = fields[low];
        fields[low] = fields[--high];
        fields[high] = field;
    }
}

static void describe_array(struct layout *layout, const struct type *array)
{
    static const char weak_table[] = "System.Runtime.CompilerServices.ConditionalWeakTable.Entry<";
    struct class_layout *class = &layout->class;
    class->first_element =
        ARRAY_HEADER_SIZE + (array->has_bounds ? array->rank * DIMENSION_SIZE : 0);
    class->element_size = WORD;
    layout->is_weak_table =
        class->name && strncmp(class->name, weak_table, strlen(weak_table)) == 0;
    if (array->element && type_is_value(array->element) &&
        CLR(GetClassLayout, array->element, NULL, 0, &(uint32_t){0}, &class->element_size))
        add_fields(layout, array->element, 0);
    else
        add_field(layout, 0, strdup(""));
}

static void describe(struct layout *layout, clr_id class)
{
    struct class_info info = {0};
    coreclr_runtime.describe_class(class, &info);
    layout->class.name = info.name;
    layout->class.assembly = strdup(info.image.name ? info.image.name : "");
    layout->class.mvid = info.image.mvid ? strdup(info.image.mvid) : NULL;
    layout->class.size = info.size;
    struct type type;
    type_describe(class, &type);
    if (type.rank)
        describe_array(layout, &type);
    else
        add_fields(layout, class, type_is_value(class) ? WORD : 0);
}

static void free_fields(struct class_layout *class)
{
    for (uint32_t i = 0; i < class->field_count; i++)
        free(class->fields[i].name);
    free(class->fields);
}

bool find_field_offset(clr_id class, const char *name, uint32_t *offset)
{
    struct layout layout = {0};
    add_fields(&layout, class, 0);
    bool is_found = false;
    for (uint32_t i = 0; i < layout.class.field_count; i++) {
        if (strcmp(layout.class.fields[i].name, name) == 0) {
            *offset = layout.class.fields[i].offset;
            is_found = true;
        }
    }
    free_fields(&layout.class);
    return is_found;
}

void layouts_init(struct layouts *layouts)
{
    id_map_init(&layouts->by_class);
    layouts->all = NULL;
}

void layouts_free(struct layouts *layouts)
{
    id_map_destroy(&layouts->by_class);
    while (layouts->all) {
        struct layout *layout = layouts->all;
        layouts->all = layout->next;
        free_fields(&layout->class);
        free(layout->class.name);
        free(layout->class.assembly);
        free(layout->class.mvid);
        free(layout);
    }
}

struct layout *layout_of(struct layouts *layouts, clr_id class)
{
    struct layout *layout =
        (struct layout *)(uintptr_t)id_map_get(&layouts->by_class, (uintptr_t) class);
    if (LIKELY(layout))
        return layout;
    layout = id_map_reserve(&layouts->by_class) ? calloc(1, sizeof *layout) : NULL;
    if (!layout)
        return NULL;
    describe(layout, class);
    layout->next = layouts->all;
    layouts->all = layout;
    id_map_add(&layouts->by_class, (uintptr_t) class, (uintptr_t)layout);
    return layout;
}
