#include "profiler/events/events.h"

#include "profiler/core/epoch.h"
#include "profiler/options/settings.h"

#include <stdlib.h>
#include <string.h>

enum {
    LASTING_NOTICE_LIMIT = 32
};

struct lasting_notice {
    struct notice_scope scope; /* all zero for every log */
    char *text;
};

/* The epoch lock guards these. */
static struct {
    struct lasting_notice notices[LASTING_NOTICE_LIMIT];
    size_t count;
} lasting;

void record_notice(const char *text)
{
    SHARED_WRITE(clock_ticks(), notice, .text = text);
}

static bool concerns_this_log(struct notice_scope scope)
{
    return (!scope.with || (settings.features & scope.with)) &&
           !(settings.features & scope.without);
}

/* Needs the epoch lock. Returns false if the notice was there already. */
static bool keep_notice(struct notice_scope scope, const char *text)
{
    for (size_t i = 0; i < lasting.count; i++)
        if (strcmp(lasting.notices[i].text, text) == 0)
            return false;
    char *copy = lasting.count < LASTING_NOTICE_LIMIT ? strdup(text) : NULL;
    if (copy)
        lasting.notices[lasting.count++] = (struct lasting_notice){scope, copy};
    return true;
}

void record_limit(struct notice_scope scope, const char *text)
{
    bool is_new = true;
    if (epoch_lock_any_time()) {
        is_new = keep_notice(scope, text);
        epoch_unlock();
    }
    if (is_new && concerns_this_log(scope))
        record_notice(text);
}

void record_lasting_notice(const char *text)
{
    record_limit((struct notice_scope){0}, text);
}

void restate_lasting_notices(void)
{
    for (size_t i = 0; i < lasting.count; i++) {
        const struct lasting_notice *kept = &lasting.notices[i];
        if (concerns_this_log(kept->scope) &&
            !STREAM_WRITE(epoch_shared_stream(), clock_ticks(), notice, .text = kept->text))
            count_lost_event();
    }
}

struct domain {
    uint32_t number;
    char *name;
    struct domain *next;
};

/* The domains that are loaded, oldest first. The epoch lock guards the list. */
static struct domain *domains;

static struct domain **link_to_domain(uint32_t number)
{
    struct domain **link = &domains;
    while (*link && (*link)->number != number)
        link = &(*link)->next;
    return link;
}

/* Needs the epoch lock. Returns null if memory has run out. */
static struct domain *find_or_add_domain(uint32_t number)
{
    struct domain **link = link_to_domain(number);
    if (!*link) {
        *link = calloc(1, sizeof **link);
        if (*link)
            (*link)->number = number;
    }
    return *link;
}

void record_domain_load(uint32_t domain)
{
    if (!epoch_lock_any_time())
        return;
    find_or_add_domain(domain);
    epoch_unlock_after(!epoch_current() || STREAM_WRITE(epoch_shared_stream(), clock_ticks(),
                                                        domain_load, .domain = domain));
}

void record_domain_name(uint32_t domain, const char *name)
{
    if (!epoch_lock_any_time())
        return;
    struct domain *named = find_or_add_domain(domain);
    if (named) {
        free(named->name);
        named->name = name ? strdup(name) : NULL;
    }
    epoch_unlock_after(!epoch_current() ||
                       STREAM_WRITE(epoch_shared_stream(), clock_ticks(), domain_name,
                                    .domain = domain, .name = name));
}

void record_domain_unload(uint32_t domain)
{
    if (!epoch_lock_any_time())
        return;
    struct domain **link = link_to_domain(domain);
    struct domain *unloaded = *link;
    if (unloaded) {
        *link = unloaded->next;
        free(unloaded->name);
        free(unloaded);
    }
    epoch_unlock_after(!epoch_current() || STREAM_WRITE(epoch_shared_stream(), clock_ticks(),
                                                        domain_unload, .domain = domain));
    epoch_forget_all();
}

void restate_domains(void)
{
    struct stream *shared = epoch_shared_stream();
    for (const struct domain *domain = domains; domain; domain = domain->next)
        if (!STREAM_WRITE(shared, clock_ticks(), domain_load, .domain = domain->number) ||
            !STREAM_WRITE(shared, UNTIMED, domain_name, .domain = domain->number,
                          .name = domain->name))
            count_lost_event();
}

/* A stream's time never goes back, so a pause that is written after later rows states how long
 * before them it ended. Needs the epoch lock. */
static uint64_t ticks_ago(uint64_t end_ticks)
{
    uint64_t stream_ticks = epoch_shared_stream()->ticks;
    return stream_ticks > end_ticks ? stream_ticks - end_ticks : 0;
}

void record_collection(uint64_t end_ticks, struct gc_row collection)
{
    if (!epoch_lock())
        return;
    collection.ago = ticks_ago(end_ticks);
    epoch_unlock_after(stream_put_gc(epoch_shared_stream(), end_ticks, collection));
}

void record_segment(struct segment_row segment)
{
    if (epoch_lock())
        epoch_unlock_after(stream_put_segment(epoch_shared_stream(), clock_ticks(), segment));
}

static void write_pause(uint64_t end_ticks, uint64_t duration, bool is_upkeep, uint64_t trigger)
{
    if (epoch_lock())
        epoch_unlock_after(STREAM_WRITE(epoch_shared_stream(), end_ticks, pause, .pause = duration,
                                        .ago = ticks_ago(end_ticks), .is_upkeep = is_upkeep,
                                        .trigger = trigger));
}

void record_pause(uint64_t end_ticks, uint64_t duration, uint64_t trigger)
{
    write_pause(end_ticks, duration, false, trigger);
}

void record_upkeep_pause(uint64_t end_ticks, uint64_t duration)
{
    write_pause(end_ticks, duration, true, 0);
}

void record_counter(const char *section, const char *name, enum counter_unit unit, double value)
{
    SHARED_WRITE(clock_ticks(), counter, .section = section, .name = name, .unit = unit,
                 .value = wire_from_real(value));
}
