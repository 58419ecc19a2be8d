#include "profiler/base/imports.h"

#include "profiler/base/process.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct request {
    uintptr_t address;
    const struct import_redirect *redirects;
};

struct object {
    uintptr_t bias;
    const ElfW(Dyn) * dynamic;
    /* The whole pages that the linker made read-only after filling them. */
    struct address_range read_only;
};

static uintptr_t dynamic_number(const struct object *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* Most dynamic linkers have already added the load bias to these addresses, but not all. */
static const void *dynamic_table(const struct object *object, ElfW(Sxword) tag)
{
    uintptr_t address = dynamic_number(object, tag);
    return (const void *)(address && address < object->bias ? address + object->bias : address);
}

static void fill_slot(const struct object *object, uintptr_t address, void (*function)(void))
{
    void (**slot)(void) = (void (**)(void))address;
    size_t page_size = (size_t)getpagesize();
    void *page = (void *)(address / page_size * page_size);
    bool is_protected = object->read_only.start <= address && address < object->read_only.end;
    if (*slot == function ||
        (is_protected && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0))
        return;
    __atomic_store_n(slot, function, __ATOMIC_RELEASE);
    if (is_protected)
        mprotect(page, page_size, PROT_READ);
}

static void redirect_in_table(const struct object *object, ElfW(Sxword) table_tag,
                              ElfW(Sxword) size_tag, const struct import_redirect *redirects)
{
    const ElfW(Rela) *table = dynamic_table(object, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    size_t count = table && symbols && names ? dynamic_number(object, size_tag) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++) {
        size_t index = table[i].r_info >> (sizeof table->r_info == sizeof(uint64_t) ? 32 : 8);
        if (index == 0 || symbols[index].st_shndx != SHN_UNDEF || table[i].r_addend != 0)
            continue;
        for (const struct import_redirect *redirect = redirects; redirect->name; redirect++)
            if (strcmp(names + symbols[index].st_name, redirect->name) == 0)
                fill_slot(object, object->bias + table[i].r_offset, redirect->replacement);
    }
}

/* The linker's lock is held here, so no two threads change a page's protection at once. */
static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    const struct request *request = data;
    struct object object = {.bias = info->dlpi_addr};
    uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);
    bool is_wanted = false;
    bool is_own = false;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = object.bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            is_wanted |= request->address - start < segment->p_memsz;
            is_own |= (uintptr_t)visit - start < segment->p_memsz;
        } else if (segment->p_type == PT_DYNAMIC) {
            object.dynamic = (const ElfW(Dyn) *)start;
        } else if (segment->p_type == PT_GNU_RELRO) {
            object.read_only =
                (struct address_range){start & page_mask, (start + segment->p_memsz) & page_mask};
        }
    }
    if (!is_wanted || is_own || !object.dynamic || (dynamic_number(&object, DT_FLAGS) & DF_TEXTREL))
        return is_wanted;
    redirect_in_table(&object, DT_RELA, DT_RELASZ, request->redirects);
    if (dynamic_number(&object, DT_PLTREL) == DT_RELA)
        redirect_in_table(&object, DT_JMPREL, DT_PLTRELSZ, request->redirects);
    return true;
}

void imports_redirect(const void *address, const struct import_redirect *redirects)
{
    dl_iterate_phdr(visit, &(struct request){(uintptr_t)address, redirects});
}
