#include "profiler/adapters/mono/earlier_code.h"

#include "profiler/adapters/mono/api.h"
#include "profiler/base/library.h"
#include "profiler/base/process.h"
#include "profiler/core/code_map.h"
#include "profiler/options/settings.h"
#include "profiler/perf/perf_files.h"

#include <string.h>

static struct {
    struct address_range ranges[4];
    size_t count;
} earlier_chunks;

static void keep_if_chunk(struct address_range mapping, const char *rest, void *data UNUSED)
{
    enum {
        CHUNK_SIZE_LIMIT = 1 << 20
    };
    if (strncmp(rest, " rwxp", strlen(" rwxp")) == 0 && !strpbrk(rest, "/[") &&
        mapping.end - mapping.start <= CHUNK_SIZE_LIMIT &&
        earlier_chunks.count < ARRAY_LENGTH(earlier_chunks.ranges))
        earlier_chunks.ranges[earlier_chunks.count++] = mapping;
}

void mono_find_earlier_chunks(void)
{
    earlier_chunks.count = 0;
    process_each_mapping(keep_if_chunk, NULL);
}

static void add_earlier_chunk(struct address_range chunk)
{
    struct code_info used = {.start = (const uint8_t *)chunk.start,
                             .size = chunk.end - chunk.start};
    code_map_add_arena(used.start, used.size);
    if (!(launch.features & (FEATURE_JITDUMP | FEATURE_PERFMAP)))
        return;
    while (used.size > 0 && used.start[used.size - 1] == 0)
        used.size--;
    if (used.size > 0)
        perf_files_load("(trampoline) runtime", &used);
}

void mono_add_earlier_chunks(void)
{
    for (size_t i = 0; i < earlier_chunks.count; i++)
        add_earlier_chunk(earlier_chunks.ranges[i]);
}

static bool is_known_code(uintptr_t address)
{
    if (!code_map_lock_entry(address))
        return library_find(address, NULL);
    code_map_unlock();
    return true;
}

/* Page by page, so that a chunk that later takes some of these pages does not displace the rest. */
void mono_infer_earlier_chunk(const uint8_t *reported)
{
    enum {
        PAGE = 4096,
        PAGES = 4
    };
    uintptr_t page = (uintptr_t)reported / PAGE * PAGE;
    for (int i = 0; i < PAGES && !is_known_code(page); i++, page -= PAGE)
        code_map_add_arena((const uint8_t *)page, PAGE);
}
