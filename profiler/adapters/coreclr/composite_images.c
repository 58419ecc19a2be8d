#include "profiler/adapters/coreclr/composite_images.h"

#include "format/pe/pe.h"
#include "profiler/adapters/coreclr/modules.h"
#include "profiler/base/library.h"

#include <stdatomic.h>
#include <stdlib.h>

struct composite {
    struct address_range code;
    const struct composite *next;
};

static struct {
    _Atomic(const struct composite *) first;
    atomic_uint part_count;
    atomic_uint parts_at_last_search;
} composites;

void composite_images_note_module(struct image_memory memory)
{
    struct pe_image image;
    if (pe_open(&image, (struct span){memory.address, memory.size},
                memory.is_mapped ? PE_MAPPED : PE_FLAT) &&
        pe_is_composite_part(&image))
        composites.part_count++;
}

static bool find_known(uintptr_t pc, struct address_range *code)
{
    for (const struct composite *each = composites.first; each; each = each->next) {
        *code = each->code;
        if (code->start <= pc && pc < code->end)
            return true;
    }
    return false;
}

/* Generated code is mapped as shared, or from no file. */
static void add_if_composite(struct address_range mapping, const char *rest, void *data UNUSED)
{
    static const char private_code[] = " r-xp ";
    struct address_range known;
    if (strncmp(rest, private_code, strlen(private_code)) != 0 || !strchr(rest, '/') ||
        find_known(mapping.start, &known) || module_find_precompiled(mapping.start, &known) ||
        library_find(mapping.end - 1, NULL) || library_find(mapping.start, NULL))
        return;
    struct composite *added = malloc(sizeof *added);
    if (!added)
        return;
    *added = (struct composite){mapping, composites.first};
    while (!atomic_compare_exchange_weak(&composites.first, &added->next, added))
        continue;
}

/* A framework has a hundred parts and a search takes a millisecond, so it waits for an address that
 * is in nothing else. */
bool composite_images_find(uintptr_t pc, struct address_range *code)
{
    unsigned part_count = composites.part_count;
    if (find_known(pc, code))
        return true;
    if (part_count == composites.parts_at_last_search || library_find(pc, NULL))
        return false;
    process_each_mapping(add_if_composite, NULL);
    composites.parts_at_last_search = part_count;
    return find_known(pc, code);
}
