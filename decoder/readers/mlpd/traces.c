#include "decoder/readers/mlpd/traces.h"

#include <string.h>

enum {
    ENTRY_BITS = 13,
    WAYS = 2,
    CACHED_BYTES = 256,
};
#define ODD_FACTOR G_GUINT64_CONSTANT(0x9E3779B97F4A7C15)

/* A list's first frame is stored as a difference from the record before, so its bytes vary. BYTES
 * are those of the other frames. */
struct entry {
    guint64 hash;
    guint64 last_method;
    struct frame_list list;
    guint64 generation;
    gsize size;
    guint8 bytes[CACHED_BYTES];
    guint64 methods[MLPD_FRAME_LIMIT];
};

struct trace_cache {
    guint64 misses;
    guint64 generation;
    struct frame_list uncached;
    guint64 methods[MLPD_DEEPEST_TRACE];
    struct entry entries[1 << ENTRY_BITS];
};

struct trace_cache *trace_cache_new(void)
{
    return g_new0(struct trace_cache, 1);
}

void trace_cache_free(struct trace_cache *cache)
{
    g_free(cache);
}

void trace_cache_forget_sites(struct trace_cache *cache)
{
    cache->generation++;
}

/* Returns the size of the next COUNT numbers, and mixes their bytes into HASH, eight at a time. If
 * they cannot be cached, returns more than CACHED_BYTES. */
static inline gsize measure(struct wire_input in, guint count, guint64 *hash)
{
    gsize size = 0;
    while (count > 0) {
        guint64 word;
        if (size > CACHED_BYTES || (gsize)(in.end - in.at) < size + sizeof word)
            return CACHED_BYTES + 1;
        memcpy(&word, in.at + size, sizeof word);
        guint64 ends = number_ends(in.at + size);
        guint found = count_ends(ends);
        guint taken = found >= count ? size_up_to_end(ends, count) : sizeof word;
        count -= MIN(found, count);
        guint64 taken_bytes = GUINT64_FROM_LE(word) << (64 - 8 * taken);
        *hash = (*hash ^ (*hash >> 29) ^ taken_bytes) * ODD_FACTOR;
        size += taken;
    }
    return size;
}

static void decode(struct frame_list *list, struct cursor *cursor)
{
    list->methods[0] = cursor->method;
    for (guint i = 1; i < list->count; i++)
        list->methods[i] = cursor->method += cursor_signed(cursor);
}

struct frame_list *trace_cache_read(struct trace_cache *cache, struct cursor *cursor)
{
    guint64 stored_count = cursor_number(cursor);
    cursor->failed |= stored_count > MLPD_DEEPEST_TRACE;
    guint count = cursor->failed ? 0 : (guint)stored_count;
    cursor->method += count > 0 ? cursor_signed(cursor) : 0;
    guint64 hash = (cursor->method + count) * ODD_FACTOR;
    gsize size = count > 0 && count <= MLPD_FRAME_LIMIT ? measure(cursor->in, count - 1, &hash)
                                                        : CACHED_BYTES + 1;
    if (size > CACHED_BYTES) {
        cache->uncached = (struct frame_list){count, cache->methods, NULL, 0};
        decode(&cache->uncached, cursor);
        return &cache->uncached;
    }

    struct entry *ways = &cache->entries[(hash >> (64 - ENTRY_BITS)) & ~(guint64)(WAYS - 1)];
    struct entry *entry = ways;
    while (entry < ways + WAYS && entry->hash != hash)
        entry++;
    if (entry < ways + WAYS && entry->list.count == count && entry->size == size &&
        entry->methods[0] == cursor->method && memcmp(entry->bytes, cursor->in.at, size) == 0) {
        cursor->in.at += size;
        cursor->method = entry->last_method;
    } else {
        entry = &ways[cache->misses++ % WAYS];
        entry->hash = hash;
        entry->list = (struct frame_list){count, entry->methods, NULL, 0};
        entry->size = size;
        memcpy(entry->bytes, cursor->in.at, size);
        decode(&entry->list, cursor);
        entry->last_method = cursor->method;
        entry->list.count = cursor->failed ? 0 : count;
    }
    if (entry->generation != cache->generation)
        entry->list.site = NULL;
    entry->generation = cache->generation;
    return &entry->list;
}
