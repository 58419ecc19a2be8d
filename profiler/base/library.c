#include "profiler/base/library.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct search {
    uintptr_t pc;
    struct library *library;
};

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

static void find_build_id(const uint8_t *notes, const ElfW(Phdr) * segment, struct library *library)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t content = round_up(at + sizeof *note + note->n_namesz, alignment);
        at = round_up(content + note->n_descsz, alignment);
        if (at > segment->p_memsz || note->n_type != NT_GNU_BUILD_ID ||
            note->n_namesz != sizeof "GNU" || memcmp(note + 1, "GNU", sizeof "GNU") != 0)
            continue;
        char *digit = library->build_id;
        for (size_t i = 0; i < note->n_descsz && 2 * i + 2 < sizeof library->build_id; i++) {
            *digit++ = "0123456789abcdef"[notes[content + i] >> 4];
            *digit++ = "0123456789abcdef"[notes[content + i] & 15];
        }
        *digit = '\0';
    }
}

static void describe(const struct dl_phdr_info *object, struct library *library)
{
    library->bias = object->dlpi_addr;
    library->closes = object->dlpi_subs;
    library->build_id[0] = '\0';
    snprintf(library->path, sizeof library->path, "%s", object->dlpi_name);
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_NOTE)
            find_build_id((const uint8_t *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr),
                          &object->dlpi_phdr[i], library);
}

static int visit(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    const struct search *search = data;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            search->pc - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            if (search->library)
                describe(object, search->library);
            return 1;
        }
    }
    return 0;
}

static void make_absolute(struct library *library)
{
    if (!library->path[0]) { /* the executable has no name in the list */
        ssize_t size = readlink("/proc/self/exe", library->path, sizeof library->path - 1);
        library->path[size > 0 ? size : 0] = '\0';
        return;
    }
    char *absolute = realpath(library->path, NULL);
    if (absolute)
        snprintf(library->path, sizeof library->path, "%s", absolute);
    free(absolute);
}

bool library_find(uintptr_t pc, struct library *library)
{
    if (!dl_iterate_phdr(visit, &(struct search){pc, library}))
        return false;
    if (library && library->path[0] != '/') /* the decoder may run in another folder */
        make_absolute(library);
    return true;
}
