#include "profiler/adapters/coreclr/hijacks.h"

#include "profiler/base/process.h"
#include "profiler/base/thread_exit.h"
#include "profiler/sampling/capture.h"

enum {
    THREAD_OBJECT_SIZE_LIMIT = 4096
};

/* The runtime fills both words with this, until the thread's first hijack. */
#define NEVER_HIJACKED ((uintptr_t)UINT64_C(0xCCCCCCCCCCCCCCCC))

/* The place within a thread's object varies with the version. It is sought in the first thread,
 * before any other exists, and stays 0 if it is not found. */
static struct {
    bool was_sought;
    size_t offset;
} place;

static void keep_within_mapping(struct address_range mapping, const char *rest UNUSED, void *data)
{
    struct address_range *object = data;
    if (mapping.start <= object->start && object->start < mapping.end)
        object->end = mapping.end;
}

static size_t find_offset(clr_id thread)
{
    struct address_range readable = {.start = (uintptr_t)thread};
    process_each_mapping(keep_within_mapping, &readable);
    for (size_t offset = 0; offset < THREAD_OBJECT_SIZE_LIMIT &&
                            readable.start + offset + sizeof(struct hijack) <= readable.end;
         offset += sizeof(uintptr_t)) {
        const struct hijack *found = (const struct hijack *)(readable.start + offset);
        if (found->slot == NEVER_HIJACKED && found->return_address == NEVER_HIJACKED)
            return offset;
    }
    return 0;
}

static void forget_at_exit(void *unused UNUSED)
{
    thread_hijack = NULL;
}

void hijacks_follow_thread(clr_id thread)
{
    if (!place.was_sought) {
        place.offset = find_offset(thread);
        place.was_sought = true;
    }
    if (place.offset && thread_at_exit(forget_at_exit, NULL))
        thread_hijack = (const struct hijack *)((uintptr_t)thread + place.offset);
}

void hijacks_forget_thread(clr_id thread)
{
    if ((uintptr_t)thread_hijack == (uintptr_t)thread + place.offset)
        thread_hijack = NULL;
}
