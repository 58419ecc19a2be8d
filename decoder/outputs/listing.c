#include "decoder/outputs/listing.h"

#include "decoder/analyses/thread_times.h"

static struct listing listing_new(const struct column *columns, guint count)
{
    return (struct listing){columns, count, g_array_new(FALSE, FALSE, sizeof(union value))};
}

void listing_clear(struct listing *listing)
{
    g_array_unref(listing->values);
}

static struct listing list_threads(const struct profile *profile)
{
    static const struct column columns[] = {
        {.type = COLUMN_ID, .json_key = "id", .heading = "id"},
        {.type = COLUMN_ID, .json_key = "pid"},
        {.type = COLUMN_ID, .json_key = "tid", .heading = "kernel id"},
        {.type = COLUMN_TIME, .json_key = "start_ns", .heading = "start"},
        {.type = COLUMN_TIME, .json_key = "end_ns", .heading = "end"},
        {.type = COLUMN_TEXT, .json_key = "name", .heading = "name"},
        {.type = COLUMN_TIME, .json_key = "cpu_ns"},
        {.type = COLUMN_TIME, .json_key = "unsampled_ns"},
        {.type = COLUMN_TIME, .json_key = "wall_ns"},
        {.type = COLUMN_BOOLEAN, .json_key = "lacked_timer"},
    };
    struct listing listing = listing_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) threads = profile_threads(profile);
    g_autofree struct thread_time *times = thread_times(profile);
    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);
        const struct thread_time *time = &times[thread->index];
        g_autofree char *label = thread_label(thread);
        union value row[G_N_ELEMENTS(columns)] = {
            {thread->id},     {thread->recording->pid},
            {thread->tid},    {thread->start_ns},
            {thread->end_ns}, {.text = catalog_text(profile->catalog, label)},
            {time->cpu_ns},   {time->unsampled_ns},
            {time->wall_ns},  {(guint)time->lacked_timer}};
        g_array_append_vals(listing.values, row, G_N_ELEMENTS(row));
    }
    return listing;
}

static struct listing list_images(const struct profile *profile)
{
    static const struct column columns[] = {
        {.type = COLUMN_TEXT, .json_key = "name"},
        {.type = COLUMN_COUNT, .json_key = "loads", .heading = "loads"},
        {.type = COLUMN_COUNT, .json_key = "unloads", .heading = "unloads"},
        {.type = COLUMN_TEXT, .json_key = "mvid", .heading = "MVID", .text_width = 36},
        {.type = COLUMN_TEXT, .json_key = "path", .heading = "path"},
        {.type = COLUMN_IDENTITY},
    };
    struct listing listing = listing_new(columns, G_N_ELEMENTS(columns));
    const GPtrArray *images = profile->loader.images;
    for (guint i = 0; i < images->len; i++) {
        const struct loaded_image *loaded = g_ptr_array_index(images, i);
        union value row[G_N_ELEMENTS(columns)] = {{.text = loaded->image->name},
                                                  {loaded->loads},
                                                  {loaded->unloads},
                                                  {.text = loaded->image->mvid},
                                                  {.text = loaded->image->path},
                                                  {.identity = loaded->image->identity}};
        g_array_append_vals(listing.values, row, G_N_ELEMENTS(row));
    }
    return listing;
}

static struct listing list_domains(const struct profile *profile)
{
    static const struct column columns[] = {
        {.type = COLUMN_TIME, .json_key = "load_ns", .heading = "loaded"},
        {.type = COLUMN_TIME, .json_key = "unload_ns", .heading = "unloaded"},
        {.type = COLUMN_TEXT, .json_key = "name", .heading = "name"},
    };
    struct listing listing = listing_new(columns, G_N_ELEMENTS(columns));
    const GPtrArray *domains = profile->loader.domains;
    for (guint i = 0; i < domains->len; i++) {
        const struct domain *domain = g_ptr_array_index(domains, i);
        union value row[G_N_ELEMENTS(columns)] = {
            {domain->load_ns}, {domain->unload_ns}, {.text = domain->name}};
        g_array_append_vals(listing.values, row, G_N_ELEMENTS(row));
    }
    return listing;
}

gboolean listing_build(struct listing *listing, const struct profile *profile, enum topic_id topic)
{
    static struct listing (*const builders[TOPIC_COUNT])(const struct profile *) = {
        [TOPIC_THREADS] = list_threads,
        [TOPIC_IMAGES] = list_images,
        [TOPIC_DOMAINS] = list_domains,
    };
    if (!builders[topic])
        return FALSE;
    *listing = builders[topic](profile);
    return TRUE;
}
