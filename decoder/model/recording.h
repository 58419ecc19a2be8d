/* One log as a whole: the process that wrote it, its threads, and what is missing from it. */
#ifndef DECODER_MODEL_RECORDING_H
#define DECODER_MODEL_RECORDING_H

#include "decoder/model/catalog.h"
#include "format/ending.h"

/* thread_names.c fills it in. */
struct thread_names {
    GArray *renames;   /* the first stands for the name that the thread started with */
    GPtrArray *others; /* the thread under each of its later names */
    GHashTable *by_name;
};

/* A thread under one of its names; see thread_names.h. Times are in nanoseconds since the start of
 * the recording. */
struct thread {
    const struct recording *recording;
    guint index; /* dense among all threads of the catalog */
    guint64 id;  /* the log's own, never reused */
    guint64 tid; /* the kernel's id or, in a format without that, the file's id for the thread */
    const char *name;
    gboolean listed; /* is among its recording's `threads` */
    guint64 start_ns;
    guint64 end_ns;             /* G_MAXUINT64 if it lived to the end */
    struct thread *first;       /* the same thread under its first name, which is mostly this one */
    struct thread_names *names; /* only in the first, and only if it has been renamed */
};

/* From this moment until the next stop, the events of these options were not recorded. */
struct stop {
    guint64 time_ns;
    const char *events; /* with commas between; may be empty */
};

/* A symbol file that has the name of the image's, but is from another build. */
struct mismatch {
    const struct image *image;
    const char *file;
    const char *image_identity;
    const char *file_identity;
};

/* A label, or a setting. */
struct named_value {
    const char *name;
    const char *value;
};

/* Texts belong to the catalog, and are empty when unknown. */
struct recording {
    const char *path;
    const char *piece_path; /* while one of several pieces is being read */
    const char *arch;
    const char *runtime;
    const char *host;    /* must stay out of the outputs that are made for sharing */
    const char *id;      /* the same in all logs of one `logprof record` */
    const char *options; /* as they were typed, for display only; see `settings` */
    const char *command;
    const char *program;    /* empty in some logs; see recording_program() */
    const char *executable; /* for finding symbols; must stay out of shared outputs too */
    guint64 pid;
    guint64 start_unix_ns;   /* 0 if unknown */
    guint64 start_stated_ns; /* the moment of the log at which the clock said START_UNIX_NS */
    guint64 duration_ns;
    guint64 resolution_ns;
    guint64 event_count;
    guint64 lost_events;
    guint64 unknown_events; /* of kinds that a later release added */
    gboolean is_cut_short;
    struct ending ending;
    GArray *labels;   /* struct named_value */
    GArray *settings; /* struct named_value: the options in force, by their canonical names */
    gboolean states_settings; /* if not, the reader has derived just a few from `options` */
    GPtrArray *threads;       /* each once, under its first name */
    GArray *stops;
    GArray *mismatches;
    GPtrArray *problems; /* sentences on what is missing; none in a complete log */
    GPtrArray *notes;    /* sentences on limits of a log that may be complete */
    guint64 unlisted_problems;
    GHashTable *threads_by_id;
};

struct recording *recording_new(struct catalog *catalog, const char *path);
void recording_free(struct recording *recording);

/* Finds the thread with that id, or adds it as starting at TIME_NS.
 * It is among `threads` only once listed: the process as a whole (id 0) and the recorder's own
 * threads never are. */
struct thread *recording_thread(struct recording *recording, struct catalog *catalog, guint64 id,
                                guint64 time_ns);

void recording_list_thread(struct recording *recording, struct thread *thread);

/* How long, between the two times, the events of the option EVENT were stopped. */
guint64 recording_time_stopped(const struct recording *recording, const char *event,
                               guint64 from_ns, guint64 to_ns);

/* Whether they were stopped from the start, as by the option paused, and never started. */
gboolean recording_was_always_stopped(const struct recording *recording, const char *event);

/* The first moment from FROM_NS on at which those events were stopped, or else TO_NS. */
guint64 recording_next_stop(const struct recording *recording, const char *event, guint64 from_ns,
                            guint64 to_ns);

/* Adds copies of the two texts to LIST, which is a recording's `labels` or `settings`. */
void named_values_add(GArray *list, struct catalog *catalog, const char *name, const char *value);

/* The value of the option NAME, which is empty for a switch. Null if it was not in force. */
const char *recording_setting(const struct recording *recording, const char *name);

/* The value of the option NAME, or FALLBACK if that is not a number. */
guint64 recording_setting_number(const struct recording *recording, const char *name,
                                 guint64 fallback);

guint64 recording_sample_hertz(const struct recording *recording, gboolean by_wall_clock);

/* The command without its arguments and folders, as in "mono app.exe". The caller frees it. */
char *recording_program(const struct recording *recording);

/* "SIGTERM" or the like, if a signal ended the process; else null. The caller frees it. */
char *recording_signal_name(const struct recording *recording);

/* What ended the process, if that was a signal or an exception; else null. The caller frees it. */
char *recording_abnormal_ending(const struct recording *recording);

/* Whether both logs are from one `logprof record`. */
static inline gboolean are_of_one_recording(const struct recording *a, const struct recording *b)
{
    return *a->id && g_str_equal(a->id, b->id);
}

/* Takes over NOTE; a repeat, or one too many, is dropped. */
void recording_add_note(struct recording *recording, char *note);

/* Lists the first few problems and counts the rest. */
void recording_add_problem(struct recording *recording, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

static inline gboolean recording_is_complete(const struct recording *recording)
{
    return recording->problems->len == 0;
}

/* The thread's name, or "main" or "thread-ID" if it has none. The caller frees it. */
char *thread_label(const struct thread *thread);

#endif
