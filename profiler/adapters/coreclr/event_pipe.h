/* EventPipe, the runtime's tracing, for what its callbacks do not tell. Events are delivered at
 * once, on the thread that raises them. Only one thread at a time may call these functions. */
#ifndef PROFILER_ADAPTERS_CORECLR_EVENT_PIPE_H
#define PROFILER_ADAPTERS_CORECLR_EVENT_PIPE_H

#include "format/clr_events/event_ids.h"
#include "format/clr_events/payloads.h"

/* To add a provider, add it here and give its name in event_pipe.c. */
enum event_provider {
    PROVIDER_RUNTIME,
    PROVIDER_PRIVATE,
    PROVIDER_OWN, /* see outside_callbacks.h */
    PROVIDER_COUNT
};

#define OWN_PROVIDER_NAME u"logprof"
#define OWN_KEYWORD UINT64_C(1)

/* The keywords that are wanted from each provider, at each of two levels. */
struct event_keywords {
    uint64_t informational[PROVIDER_COUNT];
    uint64_t verbose[PROVIDER_COUNT];
};

/* The runtime's session has one level for all keywords of a provider, and at the verbose level the
 * collector says far too much. So each level gets its own session. An id of 0 stands for none. */
struct event_sessions {
    uint64_t informational;
    uint64_t verbose;
};

/* EventPipe writes little-endian numbers on every CPU. */
static inline struct clr_payload event_pipe_payload(const uint8_t *bytes, size_t size)
{
    return (struct clr_payload){{bytes, size}, {.pointer_size = sizeof(void *)}};
}

typedef void event_listener(struct clr_payload payload);

/* From now on, LISTENER gets the event whenever a session asks for its keyword. An event may have
 * several listeners. If two sessions ask for one keyword, its events come twice. */
void event_pipe_listen(enum event_provider provider, uint32_t event, event_listener *listener);

/* Events may arrive before this returns. After a failure some may still come, until the stop. */
bool event_pipe_start(struct event_sessions *sessions, const struct event_keywords *keywords);

/* Waits for the listeners that are running, so the caller must hold no lock that they take. */
void event_pipe_stop(struct event_sessions *sessions);

#endif
