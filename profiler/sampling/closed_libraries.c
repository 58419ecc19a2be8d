/* Nothing tells a module of a dlclose(). But that calls the exit handlers that were registered for
 * the library's __dso_handle, which is a word in its data that points to itself. */
#include "profiler/sampling/closed_libraries.h"

#include "profiler/base/array.h"
#include "profiler/base/process.h"
#include "profiler/core/epoch.h"
#include "profiler/sampling/capture.h"

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>

enum {
    HANDLE_LIMIT = 8 /* in one library; the heads of empty lists point to themselves too */
};

int __cxa_atexit(void (*handler)(void *), void *argument, void *dso_handle);

struct loaded {
    uintptr_t bias;
    uint64_t name_hash;
    bool is_permanent; /* the program started with it */
    bool was_met;      /* by a sample, which then sought its handle */
    bool has_handler;  /* which has not run yet */
    bool is_proven;    /* to have been there since before this batch */
};

struct listing {
    struct loaded *items;
    uint32_t count;
    uint32_t capacity;
    uint64_t loads; /* the dynamic linker's counts */
    uint64_t closes;
};

/* Only the sampler's thread adds or removes libraries, so it needs no lock to find them. */
static struct {
    pthread_mutex_t lock;
    _Atomic(void (*)(void)) finish_samples;
    struct listing listed;
    uint64_t announced_closes; /* that the dynamic linker's count does not show yet */
    bool had_silent_close;     /* in this batch */
} libraries = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct loaded *find_listed(uintptr_t bias)
{
    for (uint32_t i = 0; i < libraries.listed.count; i++)
        if (libraries.listed.items[i].bias == bias)
            return &libraries.listed.items[i];
    return NULL;
}

static int list_if_changed(struct dl_phdr_info *object, size_t size UNUSED, void *data)
{
    struct listing *listing = data;
    listing->loads = object->dlpi_adds;
    listing->closes = object->dlpi_subs;
    if (listing->loads == libraries.listed.loads && listing->closes == libraries.listed.closes)
        return 1;
    struct loaded *items =
        array_reserve(listing->items, &listing->capacity, listing->count + 1, sizeof *items);
    if (!items)
        return 1;
    listing->items = items;
    items[listing->count++] = (struct loaded){.bias = object->dlpi_addr,
                                              .name_hash = id_map_hash_text(0, object->dlpi_name)};
    return 0;
}

/* Returns whether a library was closed since the last listing. */
static bool take_listing(struct listing listing)
{
    bool is_first = !libraries.listed.items;
    uint64_t closes = is_first ? 0 : listing.closes - libraries.listed.closes;
    for (uint32_t i = 0; i < listing.count; i++) {
        const struct loaded *before = find_listed(listing.items[i].bias);
        /* A handler that came just too late for one library runs only when the next is closed. */
        if (before && before->name_hash != listing.items[i].name_hash)
            before = NULL;
        if (before && (before->has_handler || closes == 0))
            listing.items[i] = *before;
    }
    /* The dynamic linker lists itself among the libraries that the program started with. */
    bool is_permanent = false;
    for (uint32_t i = listing.count; i-- > 0;) {
        is_permanent |= listing.items[i].bias == getauxval(AT_BASE);
        listing.items[i].is_permanent = is_permanent;
    }
    free(libraries.listed.items);
    libraries.listed = listing;
    libraries.had_silent_close = closes > libraries.announced_closes;
    if (closes > 0)
        libraries.announced_closes = 0;
    return closes > 0;
}

void closed_libraries_begin_batch(void (*finish_samples)(void))
{
    libraries.finish_samples = finish_samples;
    struct listing listing = {0};
    dl_iterate_phdr(list_if_changed, &listing);
    pthread_mutex_lock(&libraries.lock);
    libraries.had_silent_close = false;
    bool has_closed = listing.items && take_listing(listing);
    for (struct loaded *each = libraries.listed.items;
         each < libraries.listed.items + libraries.listed.count; each++)
        each->is_proven = each->is_permanent || each->has_handler;
    pthread_mutex_unlock(&libraries.lock);
    if (has_closed)
        epoch_forget_all();
}

/* It also runs in exit(), where it does no harm. */
static void on_closing(void *bias)
{
    uint64_t taken = capture_taken();
    libraries.finish_samples();
    if (!lock_if_tracking(&libraries.lock))
        return;
    struct loaded *loaded = find_listed((uintptr_t)bias);
    if (loaded && loaded->has_handler) {
        loaded->has_handler = loaded->is_proven = false;
        libraries.announced_closes += capture_consumed() >= taken;
    }
    pthread_mutex_unlock(&libraries.lock);
}

/* Returns COUNT plus the number of handlers that it registers. A library may have protected a page
 * of its data. */
static unsigned add_handlers(struct address_range data, uintptr_t bias, unsigned count)
{
    uintptr_t words[512];
    for (uintptr_t start = data.start & -sizeof words; start < data.end && count < HANDLE_LIMIT;
         start += sizeof words) {
        bool is_read = process_read_memory(start, words, sizeof words);
        for (size_t i = 0; is_read && i < ARRAY_LENGTH(words) && count < HANDLE_LIMIT; i++)
            if (words[i] == start + i * sizeof *words &&
                __cxa_atexit(on_closing, (void *)bias, (void *)words[i]) == 0)
                count++;
    }
    return count;
}

/* The dynamic linker unmaps nothing while this runs. */
static int watch(struct dl_phdr_info *object, size_t size UNUSED, void *data)
{
    struct loaded *loaded = data;
    if (object->dlpi_addr != loaded->bias || object->dlpi_subs != libraries.listed.closes)
        return 0;
    unsigned count = 0;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            count = add_handlers((struct address_range){start, start + segment->p_filesz},
                                 loaded->bias, count);
    }
    loaded->has_handler = count > 0;
    return 1;
}

bool closed_libraries_trust(const struct library *library)
{
    if (!library)
        return !libraries.had_silent_close;
    struct loaded *loaded = find_listed(library->bias);
    if (!loaded)
        return false;
    pthread_mutex_lock(&libraries.lock);
    bool is_unchanged = library->closes == libraries.listed.closes;
    if (is_unchanged && !loaded->was_met && !loaded->is_permanent) {
        loaded->was_met = true;
        dl_iterate_phdr(watch, loaded);
    }
    bool is_trusted = loaded->is_proven || (is_unchanged && !libraries.had_silent_close);
    pthread_mutex_unlock(&libraries.lock);
    return is_trusted;
}
