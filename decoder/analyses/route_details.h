/* What the requests of one route did, by how long they took. Each request is added to a narrow band
 * of durations, so that slow and typical ones can be told apart afterwards without keeping any. */
#ifndef DECODER_ANALYSES_ROUTE_DETAILS_H
#define DECODER_ANALYSES_ROUTE_DETAILS_H

#include "decoder/analyses/request.h"
#include "decoder/analyses/stack_filter.h"

enum {
    LEAST_SERIES_LENGTH = 5
};

/* The sums of some steps. Those of awaits are estimates if awaits were sampled. */
struct step_sums {
    double count;
    double ns;
    double covered_ns; /* the requests' time in which they waited for at least one such step */

    /* A series is the spans of one name in one request, where at least LEAST_SERIES_LENGTH follow
     * each other without overlap. Its time includes what lies between them. */
    double series; /* counted with its first span */
    double series_count;
    double series_ns;
};

/* The steps of one kind and name at one place in the program. */
struct route_activity {
    enum step_kind kind;
    enum span_kind span_kind;
    const struct symbol *name;   /* null for CPU time */
    const char *peer;            /* may be null, and is private */
    const struct symbol *method; /* as in struct blame; null if places are not told apart */
    const struct location *line; /* may be null */
    struct step_sums sums;
};

/* Some of a route's requests, such as the slowest. */
struct request_group {
    double count;
    double duration_ns; /* this and the next two are means */
    double parts_ns[PART_COUNT];
    double allocated;
    gboolean lacks_awaits; /* they spent time awaiting, but none had its awaits recorded */
    GPtrArray *activities; /* struct route_activity, with sums for one request; most time first */
};

enum activity_key {
    BY_PEER = 1 << 0,
    BY_METHOD = 1 << 1,
    BY_LINE = 1 << 2, /* of spans, awaits and waits; the samples of a method stay together */
};

/* Which requests to take, by their places in the order of rising duration, and how to sum them. */
struct group_query {
    guint64 first;
    guint64 count;
    guint keys;                  /* enum activity_key; the kind and the name always count */
    struct stack_filter *wanted; /* may be null */
};

struct route_details *route_details_new(void);
void route_details_free(struct route_details *details);

/* ROOM is how many more sums all routes together may have. Without any, stacks are left out. */
void route_details_add(struct route_details *details, const struct request *request,
                       const GArray *samples, gint64 *room);

/* It needs the roles. The caller unrefs the activities. */
struct request_group route_details_group(const struct route_details *details,
                                         struct group_query query, struct catalog *catalog);

/* Precompiled code has no lines. This adds each activity without one to the same activity of the
 * same method, if that is known at just one line. */
void merge_unknown_lines(struct request_group *group);

/* What STEP is, and its place in the program, without any sums. It needs the roles. */
struct route_activity activity_of_step(const struct request_step *step);

/* For tables of struct route_activity. They ignore the sums. */
guint route_activity_hash(gconstpointer activity);
gboolean route_activities_equal(gconstpointer a, gconstpointer b);

#endif
