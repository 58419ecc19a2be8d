#include "decoder/analyses/loader.h"

static struct loaded_image *loaded_image(struct loader *loader, const struct image *image)
{
    struct loaded_image *loaded = g_hash_table_lookup(loader->images_by_identity, image);
    if (!loaded) {
        loaded = g_new0(struct loaded_image, 1);
        loaded->image = image;
        g_ptr_array_add(loader->images, loaded);
        g_hash_table_insert(loader->images_by_identity, (gpointer)image, loaded);
    }
    return loaded;
}

/* Mono names a domain before or after it reports the load, and reuses the numbers at once. */
static struct domain *live_domain(struct loader *loader, guint64 number, guint64 time_ns)
{
    struct domain *domain = g_hash_table_lookup(loader->live_domains, GUINT_TO_POINTER(number));
    if (!domain) {
        domain = g_new(struct domain, 1);
        *domain = (struct domain){number, "", time_ns, G_MAXUINT64};
        g_ptr_array_add(loader->domains, domain);
        g_hash_table_insert(loader->live_domains, GUINT_TO_POINTER(number), domain);
    }
    return domain;
}

static void take_image_load(const struct event *event, gpointer loader)
{
    if (event->as.image_load.image)
        loaded_image(loader, event->as.image_load.image)->loads++;
}

static void take_image_unload(const struct event *event, gpointer loader)
{
    if (event->as.image_unload.image)
        loaded_image(loader, event->as.image_unload.image)->unloads++;
}

static void take_domain_load(const struct event *event, gpointer loader)
{
    live_domain(loader, event->as.domain_load.domain, event->time_ns);
}

static void take_domain_name(const struct event *event, gpointer data)
{
    struct loader *loader = data;
    live_domain(loader, event->as.domain_name.domain, event->time_ns)->name =
        catalog_text(loader->catalog, event->as.domain_name.name);
}

static void take_domain_unload(const struct event *event, gpointer data)
{
    struct loader *loader = data;
    live_domain(loader, event->as.domain_unload.domain, 0)->unload_ns = event->time_ns;
    g_hash_table_remove(loader->live_domains, GUINT_TO_POINTER(event->as.domain_unload.domain));
}

void loader_init(struct loader *loader, struct dispatcher *events, struct catalog *catalog)
{
    *loader = (struct loader){.domains = g_ptr_array_new_with_free_func(g_free),
                              .images = g_ptr_array_new_with_free_func(g_free),
                              .catalog = catalog,
                              .live_domains = g_hash_table_new(NULL, NULL),
                              .images_by_identity = g_hash_table_new(NULL, NULL)};
    subscribe(events, EVENT_image_load, take_image_load, loader);
    subscribe(events, EVENT_image_unload, take_image_unload, loader);
    subscribe(events, EVENT_domain_load, take_domain_load, loader);
    subscribe(events, EVENT_domain_name, take_domain_name, loader);
    subscribe(events, EVENT_domain_unload, take_domain_unload, loader);
}

void loader_clear(struct loader *loader)
{
    g_hash_table_unref(loader->images_by_identity);
    g_hash_table_unref(loader->live_domains);
    g_ptr_array_unref(loader->images);
    g_ptr_array_unref(loader->domains);
}

void loader_end_recording(struct loader *loader)
{
    g_hash_table_remove_all(loader->live_domains);
}
