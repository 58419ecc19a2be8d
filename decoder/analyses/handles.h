/* GC handles that were created and never freed.
 *
 * Threads come in no order and a handle's number is reused, so each number's creations and frees
 * are counted; if one is left over, it is the latest. */
#ifndef DECODER_ANALYSES_HANDLES_H
#define DECODER_ANALYSES_HANDLES_H

#include "decoder/analyses/filter.h"
#include "decoder/model/event.h"

extern const char *const handle_type_names[HANDLE_TYPE_COUNT];

struct handles {
    guint64 created[HANDLE_TYPE_COUNT];
    guint64 freed[HANDLE_TYPE_COUNT];
    GHashTable *by_number;
};

void handles_init(struct handles *handles);
void handles_clear(struct handles *handles);
void handles_take(struct handles *handles, const struct event *event, const struct filter *filter);

/* For the end of a process. Counts its unfreed handles in the tally for their type. */
void handles_settle(struct handles *handles, struct tally *const by_type[HANDLE_TYPE_COUNT],
                    const struct filter *filter);

#endif
