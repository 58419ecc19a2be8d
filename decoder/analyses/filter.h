/* Which part of a profile the user wants to see. */
#ifndef DECODER_ANALYSES_FILTER_H
#define DECODER_ANALYSES_FILTER_H

#include "decoder/model/tally.h"

/* What methods and classes are summed by; see grouping.h. */
enum grouping {
    GROUP_NOTHING,
    GROUP_BY_ASSEMBLY,
    GROUP_BY_NAMESPACE,
    GROUPING_COUNT
};

/* Each pattern is null, or has * and ? as wildcards and ignores letter case. */
struct filter {
    char *process;  /* see filter_wants_process(); other processes are not read at all */
    char *thread;   /* a whole label, id or kernel id */
    char *assembly; /* a whole name */
    char *name;     /* any part of a method's or class's name */
    char *program;  /* patterns with commas between; it leaves nothing out, see roles.h */
    char *route;    /* a whole route, or what follows its method */
    char *request;  /* no pattern, but 32 hexadecimal digits, which the next two hold as numbers */
    guint64 trace_high;
    guint64 trace;
    guint64 tid; /* 0 for any */
    guint64 from_ns;
    guint64 to_ns;
    gboolean managed_only;   /* native frames' time goes to the method that called them */
    gboolean managed_waits;  /* does that only for the topics that include waiting */
    gboolean keeps_glue;     /* stubs, unnamed native frames and the recorder's are not folded */
    gboolean keeps_idle;     /* see idle.h */
    gboolean shows_no_lines; /* the output has none, so nothing need be said about them */
    enum grouping grouping;
};

#define FILTER_NONE ((struct filter){.to_ns = G_MAXUINT64})

gboolean filter_is_active(const struct filter *filter);
gboolean pattern_matches(const char *pattern, const char *text);

/* Cuts ".dll" or ".exe" off NAME. */
void drop_assembly_extension(char *name);

static inline gboolean filter_wants_time(const struct filter *filter, guint64 ns)
{
    return ns >= filter->from_ns && ns < filter->to_ns;
}

static inline gboolean filter_picks_requests(const struct filter *filter)
{
    return filter->route || filter->request;
}

static inline gboolean filter_limits_time(const struct filter *filter)
{
    return filter->from_ns > 0 || filter->to_ns != G_MAXUINT64;
}

/* How much of that span lies within the time range. */
static inline guint64 filter_overlap(const struct filter *filter, guint64 from_ns, guint64 to_ns)
{
    from_ns = MAX(from_ns, filter->from_ns);
    to_ns = MIN(to_ns, filter->to_ns);
    return to_ns > from_ns ? to_ns - from_ns : 0;
}

/* Whoever chooses threads wants to see them, idle or not. */
static inline gboolean filter_wants_idle_time(const struct filter *filter)
{
    return filter->keeps_idle || filter->thread || filter->tid;
}

gboolean filter_wants_thread(const struct filter *filter, const struct thread *thread);

/* The pattern may match the pid, the program as in "dotnet app.dll", or its last word with or
 * without the extension. One with a space may also match the whole command line. */
gboolean filter_wants_process(const struct filter *filter, const struct recording *recording);

#endif
