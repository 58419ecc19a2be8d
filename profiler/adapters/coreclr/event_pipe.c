#include "profiler/adapters/coreclr/event_pipe.h"

#include "profiler/adapters/coreclr/api.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    PROVIDER_NAME_SIZE = 64,
    BUCKET_COUNT = 256,
};

static const char16_t provider_names[PROVIDER_COUNT][PROVIDER_NAME_SIZE] = {
    [PROVIDER_RUNTIME] = CLR_RUNTIME_PROVIDER_NAME,
    [PROVIDER_PRIVATE] = CLR_PRIVATE_PROVIDER_NAME,
    [PROVIDER_OWN] = OWN_PROVIDER_NAME,
};

/* It is never changed or freed once it is in a list, so events are delivered without a lock. */
struct subscription {
    enum event_provider provider;
    uint32_t event;
    event_listener *listener;
    const struct subscription *next;
};

static struct {
    _Atomic(const struct subscription *) by_event[BUCKET_COUNT];
    _Atomic(clr_id) provider_ids[PROVIDER_COUNT]; /* the latest id seen with each name */
    bool lacks_listener;                          /* memory ran out */
} event_pipe;

static bool is_provider(clr_id id, enum event_provider provider)
{
    if (id == atomic_load_explicit(&event_pipe.provider_ids[provider], memory_order_relaxed))
        return true;
    char16_t name[PROVIDER_NAME_SIZE] = {0};
    uint32_t length;
    if (!CLR(EventPipeGetProviderInfo, id, PROVIDER_NAME_SIZE, &length, name) ||
        memcmp(name, provider_names[provider], sizeof name) != 0)
        return false;
    event_pipe.provider_ids[provider] = id;
    return true;
}

static clr_result on_event(CLR_SELF, clr_id provider, uint32_t event, uint32_t version UNUSED,
                           uint32_t metadata_size UNUSED, const uint8_t *metadata UNUSED,
                           uint32_t size, const uint8_t *bytes)
{
    struct clr_payload payload = event_pipe_payload(bytes, size);
    for (const struct subscription *each = event_pipe.by_event[event % BUCKET_COUNT]; each;
         each = each->next)
        if (each->event == event && is_provider(provider, each->provider))
            each->listener(payload);
    return CLR_OK;
}

void event_pipe_listen(enum event_provider provider, uint32_t event, event_listener *listener)
{
    struct subscription *added = malloc(sizeof *added);
    if (!added) {
        event_pipe.lacks_listener = true;
        return;
    }
    size_t bucket = event % BUCKET_COUNT;
    *added = (struct subscription){provider, event, listener, event_pipe.by_event[bucket]};
    event_pipe.by_event[bucket] = added;
    CLR_LISTEN(EventPipeEventDelivered, on_event);
}

static bool start_session(uint64_t *session, const uint64_t keywords[PROVIDER_COUNT],
                          enum clr_event_level level)
{
    struct clr_provider providers[PROVIDER_COUNT];
    uint32_t count = 0;
    for (size_t i = 0; i < PROVIDER_COUNT; i++)
        if (keywords[i])
            providers[count++] = (struct clr_provider){provider_names[i], keywords[i], level, NULL};
    const clr_bool wants_rundown = false;
    return count == 0 || CLR(EventPipeStartSession, count, providers, wants_rundown, session);
}

bool event_pipe_start(struct event_sessions *sessions, const struct event_keywords *keywords)
{
    *sessions = (struct event_sessions){0};
    return start_session(&sessions->informational, keywords->informational,
                         CLR_LEVEL_INFORMATIONAL) &&
           start_session(&sessions->verbose, keywords->verbose, CLR_LEVEL_VERBOSE) &&
           !event_pipe.lacks_listener;
}

void event_pipe_stop(struct event_sessions *sessions)
{
    if (sessions->informational)
        (void)CLR(EventPipeStopSession, sessions->informational);
    if (sessions->verbose)
        (void)CLR(EventPipeStopSession, sessions->verbose);
    *sessions = (struct event_sessions){0};
}
