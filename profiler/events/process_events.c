#include "profiler/events/events.h"

#include "profiler/base/process.h"
#include "profiler/core/ids.h"

#include <string.h>
#include <unistd.h>

static struct process_row process;

void restate_process(void)
{
    process.start_unix_ns = clock_ns(CLOCK_REALTIME);
    if (!stream_put_process(epoch_shared_stream(), clock_ticks(), process))
        pool_count_lost_event();
}

void record_process(const char *runtime_name, const char *options)
{
    process = (struct process_row){.pid = (uint64_t)getpid(),
                                   .arch = ARCH_NAME,
                                   .runtime = runtime_name ? strdup(runtime_name) : NULL,
                                   .options = strdup(options),
                                   .command = process_command(),
                                   .program = process_command_without_arguments()};
    if (!epoch_lock())
        return;
    restate_process();
    epoch_unlock();
}

void record_notice(const char *text)
{
    SHARED_WRITE(clock_ticks(), notice, .text = text);
}

void record_domain_load(uint32_t domain)
{
    SHARED_WRITE(clock_ticks(), domain_load, .domain = domain);
}

void record_domain_name(uint32_t domain, const char *name)
{
    SHARED_WRITE(clock_ticks(), domain_name, .domain = domain, .name = name);
}

void record_domain_unload(uint32_t domain)
{
    SHARED_WRITE(clock_ticks(), domain_unload, .domain = domain);
    epoch_forget_all();
}

void record_collection(uint64_t end_ticks, struct gc_row collection)
{
    if (epoch_lock())
        epoch_unlock_after(stream_put_gc(epoch_shared_stream(), end_ticks, collection));
}

void record_segment(struct segment_row segment)
{
    if (epoch_lock())
        epoch_unlock_after(stream_put_segment(epoch_shared_stream(), clock_ticks(), segment));
}

void record_pause(uint64_t end_ticks, uint64_t duration)
{
    SHARED_WRITE(end_ticks, pause, .pause = duration);
}

void record_counter(const char *section, const char *name, enum counter_unit unit, double value)
{
    SHARED_WRITE(clock_ticks(), counter, .section = section, .name = name, .unit = unit,
                 .value = wire_from_real(value));
}
