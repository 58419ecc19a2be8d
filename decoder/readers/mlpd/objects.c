#include "decoder/readers/mlpd/objects.h"

enum {
    PAGE_OBJECTS = 64
};

struct object_sites object_sites_new(guint pointer_size)
{
    return (struct object_sites){pointer_size == 4 ? 8 : 16,
                                 g_hash_table_new_full(NULL, NULL, NULL, g_free), 0, NULL};
}

void object_sites_clear(struct object_sites *objects)
{
    g_hash_table_unref(objects->pages);
}

static inline const struct site **find(struct object_sites *objects, guint64 address, gboolean add)
{
    guint64 place = objects->smallest_object == 8 ? address / 8 : address / 16;
    guint64 number = place / PAGE_OBJECTS;
    if (!objects->recent_page || objects->recent_number != number) {
        objects->recent_number = number;
        objects->recent_page = g_hash_table_lookup(objects->pages, GSIZE_TO_POINTER(number));
    }
    if (!objects->recent_page && add) {
        objects->recent_page = g_new0(const struct site *, PAGE_OBJECTS);
        g_hash_table_insert(objects->pages, GSIZE_TO_POINTER(number), objects->recent_page);
    }
    return objects->recent_page ? &objects->recent_page[place % PAGE_OBJECTS] : NULL;
}

const struct site *object_site(struct object_sites *objects, guint64 address)
{
    const struct site **place = find(objects, address, FALSE);
    return place ? *place : NULL;
}

void object_set_site(struct object_sites *objects, guint64 address, const struct site *site)
{
    const struct site **place = find(objects, address, site != NULL);
    if (place)
        *place = site;
}
