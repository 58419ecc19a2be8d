#include "profiler/events.h"

#include "profiler/ids.h"
#include "profiler/process.h"

#include <stdlib.h>
#include <unistd.h>

static void unlock_after(bool written)
{
    if (!written)
        pool_count_lost_event();
    epoch_unlock();
}

#define PROCESS_WRITE(ticks, ...) \
    (epoch_lock() ? unlock_after(STREAM_WRITE(epoch_shared_stream(), ticks, __VA_ARGS__)) : (void)0)

void record_process(const char *runtime_name, const char *options)
{
    char *command = process_command();
    PROCESS_WRITE(clock_ticks(), process, .pid = (uint64_t)getpid(),
                  .start_unix_ns = clock_ns(CLOCK_REALTIME), .arch = ARCH_NAME,
                  .runtime = runtime_name, .options = options, .command = command);
    free(command);
}

void record_image_load(const struct image_info *image)
{
    struct epoch *epoch = epoch_lock();
    if (!epoch)
        return;
    uint32_t id = image_id(epoch, image);
    unlock_after(id && STREAM_WRITE(epoch_shared_stream(), clock_ticks(), image_load, .image = id));
}

void record_image_unload(const struct image_info *image)
{
    struct epoch *epoch = epoch_lock();
    if (!epoch)
        return;
    uint32_t id = image_id(epoch, image);
    unlock_after(id &&
                 STREAM_WRITE(epoch_shared_stream(), clock_ticks(), image_unload, .image = id));
    record_keys_freed();
}

void record_domain_load(uint32_t domain)
{
    PROCESS_WRITE(clock_ticks(), domain_load, .domain = domain);
}

void record_domain_name(uint32_t domain, const char *name)
{
    PROCESS_WRITE(clock_ticks(), domain_name, .domain = domain, .name = name);
}

void record_domain_unload(uint32_t domain)
{
    PROCESS_WRITE(clock_ticks(), domain_unload, .domain = domain);
    record_keys_freed();
}

void record_collection(uint64_t end_ticks, struct gc_row collection)
{
    if (epoch_lock())
        unlock_after(stream_put_gc(epoch_shared_stream(), end_ticks, collection));
}

void record_pause(uint64_t end_ticks, uint64_t duration)
{
    PROCESS_WRITE(end_ticks, pause, .pause = duration);
}

void record_keys_freed(void)
{
    if (!epoch_lock())
        return;
    epoch_advance();
    epoch_unlock();
}
