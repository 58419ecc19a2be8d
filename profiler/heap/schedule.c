#include "profiler/heap/schedule.h"

#include "profiler/core/epoch.h"
#include "profiler/options/settings.h"

#include <unistd.h>

#define SHOT_LIMIT_NS (10 * NS_PER_SECOND)

static struct {
    atomic_bool open;
    atomic_bool is_recording_over;
    atomic_bool is_shot_under_way;
    _Atomic uint64_t requested;
    _Atomic uint64_t served;
    _Atomic uint32_t shots;         /* in the process, as their numbers must never be reused */
    _Atomic uint32_t earlier_shots; /* those of earlier recordings */
    _Atomic pid_t forcing_thread;
    _Atomic uint64_t majors; /* in this recording */
    uint64_t serving;        /* guarded by the collector's lock */
} schedule;

void schedule_open(void)
{
    schedule.open = true;
}

void schedule_close(void)
{
    schedule.open = false;
}

bool schedule_is_open(void)
{
    return schedule.open && !schedule.is_recording_over && epochs_running();
}

uint64_t schedule_request(void)
{
    return ++schedule.requested;
}

void schedule_begin_recording(void)
{
    schedule.served = schedule.requested;
    schedule.majors = 0;
    schedule.earlier_shots = schedule.shots;
    schedule.is_recording_over = false;
}

void schedule_end_recording(void)
{
    schedule.is_recording_over = true;
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + SHOT_LIMIT_NS;
    while (schedule.is_shot_under_way && clock_ns(CLOCK_MONOTONIC) < deadline_ns)
        clock_sleep(NS_PER_MS);
}

uint64_t schedule_last_ticket(void)
{
    return schedule.requested;
}

bool schedule_has_served(uint64_t ticket)
{
    return schedule.served >= ticket;
}

bool schedule_is_pending(void)
{
    return schedule_is_open() && !schedule_has_served(schedule.requested);
}

void schedule_force(void (*collect)(void))
{
    schedule.forcing_thread = gettid();
    collect();
    schedule.forcing_thread = 0;
}

/* As in Mono's own profiler, the count starts at zero: the first major collection always has a
 * shot. */
static bool is_due(void)
{
    uint32_t every = settings.shot_collections;
    return every && is_recording(FEATURE_HEAPSHOT) && schedule.majors % every == 0;
}

/* The shot is announced before it is decided on, so that schedule_end_recording() cannot miss it.
 */
uint32_t schedule_begin_full_collection(void)
{
    schedule.serving = schedule.requested;
    bool was_under_way = atomic_exchange(&schedule.is_shot_under_way, true);
    if (schedule_is_open() && (is_due() || !schedule_has_served(schedule.serving)))
        return schedule.shots + 1;
    schedule.is_shot_under_way = was_under_way; /* a pause may have several collections */
    return 0;
}

bool schedule_end_pause(bool ended_major, bool took_shot)
{
    schedule.is_shot_under_way = false;
    if (took_shot) {
        schedule.shots++;
        schedule.served = schedule.serving;
    }
    /* A collection may run on threads of the collector's own. */
    pid_t forcing = schedule.forcing_thread;
    bool was_forced = forcing == gettid() || (forcing && took_shot);
    if (!ended_major || !schedule_is_open() || was_forced)
        return false;
    bool is_left_over = is_due() && !took_shot;
    schedule.majors++;
    if (is_left_over)
        schedule_request();
    return is_left_over;
}

uint32_t schedule_shots_taken(void)
{
    return schedule.shots - schedule.earlier_shots;
}
