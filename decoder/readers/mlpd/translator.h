/* What the parts that turn MLPD's records into events share. */
#ifndef DECODER_READERS_MLPD_TRANSLATOR_H
#define DECODER_READERS_MLPD_TRANSLATOR_H

#include "decoder/readers/mlpd/names.h"
#include "decoder/readers/mlpd/objects.h"

struct translator {
    struct catalog *catalog;
    struct recording *recording;
    struct event_sink sink;
    guint version;
    struct mlpd_names *names;
    GHashTable *threads; /* struct mlpd_thread, by Mono's id */
    struct object_sites objects;
    struct mlpd_thread *own;  /* that of the record at hand */
    struct event event;       /* its time and thread are those of the record at hand */
    gboolean is_from_logprof; /* logprof wrote the file */
};

/* Mono's ids are those of pthreads, and pass to a new thread once one has ended. */
struct mlpd_thread {
    struct thread *thread;
    gboolean has_ended;
    gboolean is_damaged; /* some of its records about now are missing */
    GArray *calls;       /* methods, outermost first; it never shrinks */
    guint depth;         /* how many of them are open */
};

/* Returns a new one if there is none with that id yet, or if it has ended and WANTS_LIVE. */
struct mlpd_thread *translator_thread(struct translator *translator, guint64 id,
                                      gboolean wants_live);

/* EMIT(translator, throw, .class = class, .stack = stack) */
#define EMIT(translator, kind, ...)                                         \
    ((translator)->event.as.kind =                                          \
         (__typeof__((translator)->event.as.kind)){.none = 0, __VA_ARGS__}, \
     translator_emit(translator, EVENT_##kind))

static inline void translator_emit(struct translator *translator, enum event_code code)
{
    translator->event.code = code;
    translator->recording->event_count++;
    translator->sink.take(&translator->event, translator->sink.data);
}

#endif
