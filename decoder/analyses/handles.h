/* GC handles that were created and never freed.
 *
 * Events of different threads come in no order, and a handle's number is reused. So the creations
 * and frees of each number are counted. If a creation is left over, it must be the latest one. */
#ifndef DECODER_ANALYSES_HANDLES_H
#define DECODER_ANALYSES_HANDLES_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

extern const char *const handle_type_names[HANDLE_TYPE_COUNT];

struct handles {
    guint64 created[HANDLE_TYPE_COUNT];
    guint64 freed[HANDLE_TYPE_COUNT];
    struct tally *unfreed[HANDLE_TYPE_COUNT]; /* counts, by the class of the target */

    GHashTable *by_number;
    const struct filter *filter;
};

/* The UNFREED tallies stay the caller's. */
void handles_init(struct handles *handles, struct dispatcher *events, const struct filter *filter,
                  struct tally *const unfreed[HANDLE_TYPE_COUNT]);
void handles_clear(struct handles *handles);

/* Counts the handles that the log has left unfreed. */
void handles_end_recording(struct handles *handles);

#endif
