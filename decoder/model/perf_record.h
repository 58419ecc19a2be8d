/* What the readers of perf's files yield: records, and the mistakes found in them. */
#ifndef DECODER_MODEL_PERF_RECORD_H
#define DECODER_MODEL_PERF_RECORD_H

#include <glib.h>

struct perf_field {
    const char *name; /* null after the last */
    guint64 number;
    gboolean is_address;
    const char *text; /* if not null, this is the value */
};

#define PERF_NUMBER(name, number) \
    {                             \
        name, number, FALSE, NULL \
    }
#define PERF_ADDRESS(name, address) \
    {                               \
        name, address, TRUE, NULL   \
    }
#define PERF_TEXT(name, text) \
    {                         \
        name, 0, FALSE, text  \
    }

struct perf_record {
    const char *kind;
    struct perf_field fields[10];
};

struct perf_reading {
    void (*take)(const struct perf_record *record, gpointer data); /* may be null */
    gpointer data;
    const char *unit; /* what places are counted in */
    guint64 code_count;
    gboolean damaged;
    GArray *mistakes;
};

enum severity {
    MISTAKE_MINOR,  /* the content is whole, and perf gets the names right */
    MISTAKE_DAMAGE, /* names or code are lost or wrong */
};

struct perf_reading perf_reading_new(void (*take)(const struct perf_record *, gpointer),
                                     gpointer data);
void perf_reading_clear(struct perf_reading *reading);

#define PERF_YIELD(reading, kind, ...)                                                  \
    ((reading)->take                                                                    \
         ? (reading)->take(&(struct perf_record){kind, {__VA_ARGS__}}, (reading)->data) \
         : (void)0)

/* TEXT is a literal. Repeats are counted. */
void perf_mistake(struct perf_reading *reading, enum severity severity, guint64 place,
                  const char *text);

/* A sentence for each kind of mistake, in an array that frees them. */
GPtrArray *perf_reading_mistakes(const struct perf_reading *reading);

#endif
