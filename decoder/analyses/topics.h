/* What a profile can be about. topic_table.h has the topics themselves.
 *
 * Users meet a topic as a section of the report (--section) and as a category in a trace. What they
 * choose with --kind is one of a topic's metrics. */
#ifndef DECODER_ANALYSES_TOPICS_H
#define DECODER_ANALYSES_TOPICS_H

#include "decoder/model/event.h"
#include "decoder/model/tally.h"

enum topic_id {
#define TOPIC(id, ...) TOPIC_##id,
#include "decoder/analyses/topic_table.h"
#undef TOPIC
    TOPIC_COUNT
};

/* A set of topics, with a bit for each. */
typedef guint64 topic_set;
G_STATIC_ASSERT(TOPIC_COUNT < 64);
#define TOPIC_BIT(id) ((topic_set)1 << (id))
#define ALL_TOPICS (TOPIC_BIT(TOPIC_COUNT) - 1)

enum topic_flag {
    /* Its rows are classes. Without this they are methods. */
    TOPIC_BY_CLASS = 1 << 0,
    /* The text report shows the heaviest stacks under each row. */
    TOPIC_SHOWS_STACKS = 1 << 1,
    /* Each row in JSON has its `stacks`. */
    TOPIC_STACKS_IN_JSON = 1 << 2,
    /* The text report has it only if --section names it. */
    TOPIC_ONLY_ON_REQUEST = 1 << 3,
    /* A run may have none of it. Without this, `diff` takes no data to mean "not recorded". */
    TOPIC_MAY_BE_EMPTY = 1 << 4,
    /* Its events are samples of threads' time, whose stacks have native frames. */
    TOPIC_SAMPLES_TIME = 1 << 5,
    /* Most of its stacks end in the same native wait, so views hide native frames by default. */
    TOPIC_INCLUDES_WAITING = 1 << 6,
    /* The page's timeline has a lane for it, whichever metric is chosen. */
    TOPIC_ALWAYS_ON_TIMELINE = 1 << 7,
    /* The page's overview ranks its methods as well as its classes. */
    TOPIC_LEADS_BY_METHOD_TOO = 1 << 8,
    /* The other runtime cannot record it. */
    TOPIC_ONLY_ON_MONO = 1 << 9,
    TOPIC_ONLY_ON_DOTNET = 1 << 10,
};

/* One figure of a topic's rows, with its name in each output. An output leaves out the metrics that
 * have no name for it. One with a NAME needs all the other names too. */
struct metric {
    enum measure measure;
    gboolean with_callees;
    const char *heading; /* in the text report */
    const char *json_key;
    const char *pprof_type;
    const char *name;  /* for --kind, by which exports, trees, `diff` and the page weigh stacks */
    const char *label; /* on the page */
    gsize field;       /* where the topic's event has the amount. A count needs none. */
    gsize fallback_field; /* where it has the amount if FIELD is absent */
};

/* The members that every metric gives, as in {METRIC(BYTES, "size", "size_bytes")}. */
#define METRIC(what, text_heading, key) \
    .measure = MEASURE_##what, .heading = (text_heading), .json_key = (key)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are the names of members. */
#define EVENT_FIELD(name, field) offsetof(struct event, as.name.field)

enum {
    METRIC_LIMIT = 4
};

/* How a topic's events become slices, which are the bars of a trace. */
enum slice_shape {
    SLICES_NONE,         /* the topic has no place in a trace */
    SLICES_SINGLE,       /* one for each event or interval. An event comes at its slice's end. */
    SLICES_INSTANT,      /* a mark without a length for each event */
    SLICES_NESTED,       /* one for each frame, for as long as consecutive intervals share it */
    SLICES_FROM_SAMPLES, /* one for each frame, for as long as consecutive samples share it */
};

struct trace_style {
    const char *name; /* the trace's category */
    enum slice_shape shape;
    guint limit; /* of slices. Together the limits keep a trace under 100 MB, which viewers open. */
    const char *prefix; /* of the slices' names; may be null */
};

struct topic {
    enum topic_id id;
    guint flags;
    const char *name; /* for --section */
    const char *title;
    const char *options[3]; /* each of them records it; the first is the one to advise */
    const char *function;   /* of logprof.h, which records it if no option does */
    const char *json_key;

    /* The rest is for a topic that sums events up by thread, stack and class. */
    const char *subject;      /* what a row is, as the heading over the names */
    const char *json_subject; /* the key of a row's name, if it is not SUBJECT */
    const char *noun;         /* what is counted, in the singular */
    guint priority; /* without --kind, the topic with data that has the highest is taken */
    /* If given, each such event is counted once; see plain_events.h. If not, an analysis of its own
     * fills the tally. */
    enum event_code event;
    struct metric metrics[METRIC_LIMIT]; /* the first ranks the rows */
    struct trace_style trace;
};

extern const struct topic topics[TOPIC_COUNT];

static inline gboolean topic_has(const struct topic *topic, enum topic_flag flag)
{
    return (topic->flags & flag) != 0;
}

static inline gboolean is_topic_of_waits(enum topic_id id)
{
    return id == TOPIC_LOCKS || id == TOPIC_WAITS;
}

/* A topic without metrics has no tally to show, and each output has its own code for it. */
guint topic_metric_count(const struct topic *topic);

gboolean topic_has_metric(const struct topic *topic, const struct metric *metric);

/* METRIC must be in the table. */
const struct topic *metric_topic(const struct metric *metric);

/* Whether it is not its topic's first metric, but another way to weigh the same stacks. */
gboolean metric_is_secondary(const struct metric *metric);

/* The metrics that --kind can name, by falling priority. The caller frees the array. */
GPtrArray *named_metrics(void);

/* Ignores letter case. Returns null if there is none. */
const struct metric *metric_named(const char *name);

#endif
