#include "profiler/adapters/coreclr/composite_images.h"

#include "format/pe/pe.h"
#include "profiler/base/attributes.h"
#include "profiler/base/library.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

struct composite {
    struct address_range image;
    const struct composite *next;
};

static struct {
    _Atomic(const struct composite *) first;
    atomic_uint part_count;
    atomic_uint parts_at_last_search;
} composites;

void composite_images_note_part(void)
{
    composites.part_count++;
}

static bool find_known(uintptr_t pc, struct address_range *image)
{
    for (const struct composite *each = composites.first; each; each = each->next) {
        *image = each->image;
        if (image->start <= pc && pc < image->end)
            return true;
    }
    return false;
}

static void add(struct address_range image)
{
    struct composite *added =
        find_known(image.start, &(struct address_range){0}) ? NULL : malloc(sizeof *added);
    if (!added)
        return;
    *added = (struct composite){image, composites.first};
    while (!atomic_compare_exchange_weak(&composites.first, &added->next, added))
        continue;
}

/* An image's headers have a mapping of their own. In a single-file program they may start anywhere
 * within its first page. */
static void add_if_composite(struct address_range mapping, const char *rest, void *two_pages)
{
    static const char private_and_read_only[] = " r--p ";
    const size_t alignment = 16;
    size_t page_size = (size_t)getpagesize();
    struct span copy = {two_pages, mapping.end - mapping.start};
    if (copy.size > 2 * page_size ||
        strncmp(rest, private_and_read_only, strlen(private_and_read_only)) != 0 ||
        !process_read_memory(mapping.start, two_pages, copy.size))
        return;
    struct pe_image image;
    for (size_t at = 0; at < page_size; at += alignment)
        if (pe_open(&image, span_from(copy, at), PE_MAPPED) && pe_is_composite(&image))
            add((struct address_range){mapping.start + at, mapping.start + at + image.image_size});
}

/* A framework has a hundred parts and a search takes a millisecond, so it waits for an address that
 * is in nothing else. */
bool composite_images_find(uintptr_t pc, struct address_range *image)
{
    unsigned part_count = composites.part_count;
    if (find_known(pc, image))
        return true;
    if (part_count == composites.parts_at_last_search || library_find(pc, NULL))
        return false;
    void *two_pages = calloc(2, (size_t)getpagesize());
    if (two_pages)
        process_each_mapping(add_if_composite, two_pages);
    free(two_pages);
    composites.parts_at_last_search = part_count;
    return find_known(pc, image);
}
