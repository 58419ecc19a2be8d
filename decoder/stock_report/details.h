/* The figures of mprof-report that a profile lacks.  */
#ifndef DECODER_STOCK_REPORT_DETAILS_H
#define DECODER_STOCK_REPORT_DETAILS_H

#include "decoder/analyses/profile.h"

enum {
    CLAUSE_TYPE_LIMIT = 5
};

struct context {
    guint64 number;
    guint64 domain;
};

struct shot_details {
    guint64 roots;
    GArray *referrers; /* null unless its graph was asked for */
};

struct details {
    struct profile *profile;
    struct amounts compiled;
    struct amounts code_buffers;
    guint64 resizes; /* these two are 0 unless the log has such events */
    guint64 largest_heap_bytes;
    guint64 other_collections[2]; /* minor and major ones that shared a pause with another */
    guint64 clauses[CLAUSE_TYPE_LIMIT];
    GPtrArray *images; /* paths, one for each load */
    GPtrArray *assemblies;
    GArray *contexts;
    GArray *shots; /* struct shot_details, as in the profile's list */

    struct tally *locks;       /* with the object's address for a class, where that is known */
    GHashTable *longest_waits; /* a guint64, by the same */
    guint64 locks_acquired;
    guint64 locks_given_up;

    GHashTable *waits;
    GArray *handle_changes[HANDLE_TYPE_COUNT];
};

/* Subscribes to the profile's events. */
struct details *details_new(struct profile *profile);
void details_free(struct details *details);

guint64 details_most_handles(struct details *details, enum handle_type type);

#endif
