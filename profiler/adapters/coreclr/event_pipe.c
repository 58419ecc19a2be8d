#include "profiler/adapters/coreclr/event_pipe.h"

#include "profiler/adapters/coreclr/api.h"

#include <stdatomic.h>

static const char16_t provider_name[] = u"Microsoft-Windows-DotNETRuntime";

static struct {
    uint64_t keywords;
    void (*listeners[RUNTIME_EVENT_LIMIT])(struct span);
    _Atomic(clr_id) provider;
} session;

void event_pipe_listen(uint64_t keyword, enum runtime_event event, void (*take)(struct span))
{
    session.keywords |= keyword;
    session.listeners[event] = take;
}

/* Others send events too, with the same numbers. */
static bool is_runtime_provider(clr_id provider)
{
    if (provider == atomic_load_explicit(&session.provider, memory_order_relaxed))
        return true;
    char16_t name[2 * ARRAY_LENGTH(provider_name)] = {0};
    uint32_t length;
    if (!CLR(EventPipeGetProviderInfo, provider, ARRAY_LENGTH(name), &length, name) ||
        memcmp(name, provider_name, sizeof provider_name) != 0)
        return false;
    session.provider = provider;
    return true;
}

static clr_result on_event(CLR_SELF, clr_id provider, uint32_t event, uint32_t version UNUSED,
                           uint32_t metadata_size UNUSED, const uint8_t *metadata UNUSED,
                           uint32_t size, const uint8_t *payload)
{
    if (event < RUNTIME_EVENT_LIMIT && session.listeners[event] && is_runtime_provider(provider))
        session.listeners[event]((struct span){payload, size});
    return CLR_OK;
}

static bool start_session(uint64_t keywords, uint32_t level)
{
    struct clr_provider provider = {provider_name, keywords, level, NULL};
    uint64_t id;
    return !keywords || CLR(EventPipeStartSession, 1, &provider, false, &id);
}

/* Compilations are told only at the verbose level, where the collector has far too much to say. */
bool event_pipe_start(void)
{
    enum {
        INFORMATIONAL = 4,
        VERBOSE = 5
    };
    CLR_LISTEN(EventPipeEventDelivered, on_event);
    return start_session(session.keywords & ~KEYWORD_JIT, INFORMATIONAL) &&
           start_session(session.keywords & KEYWORD_JIT, VERBOSE);
}
