/* What the parts of the encoder share. */
#ifndef FORMAT_MLPD_STATE_H
#define FORMAT_MLPD_STATE_H

#include "format/mlpd/bytes.h"
#include "format/mlpd/names.h"
#include "format/rows.h"

/* MLPD's thread ids. Those of the log's own threads come after. */
enum {
    THREAD_OF_PROCESS,
    THREAD_OF_COLLECTOR
};

/* What an id stands for, in numbers of names. One that is not defined is all zero. */
struct meaning {
    uint32_t name;  /* of an image, a frame or a class; a stack's innermost frame; a site's class */
    uint32_t outer; /* an image's path; the id of a stack's parent, or of a site's stack */
    uint64_t extra; /* an image's mvid; a site's size */
};

enum meaning_kind {
    OF_IMAGE,
    OF_FRAME,
    OF_CLASS,
    OF_STACK,
    OF_SITE,
    MEANING_KIND_COUNT
};

struct epoch_meanings {
    uint32_t epoch;
    struct pages of[MEANING_KIND_COUNT];
};

struct thread_notes {
    bool is_listed;
    bool is_restating; /* from a calls_reset to the first event that is no call_open */
    uint32_t name;
    uint32_t depth;
    uint32_t restated;
    struct pages calls;
    uint64_t time_ns; /* of its latest event */
    uint64_t lock;
    uint64_t finalizing;
    uint64_t unsampled_ns;
};

struct shot_notes {
    bool is_open;
    uint64_t number;
    struct pages classes; /* struct meaning: a name, and a size as its extra */
    uint32_t class_count;
    uint64_t heap;
    struct {
        bool is_due;
        uint32_t class;
        uint64_t address;
        uint64_t size; /* 0 once that is written */
        uint32_t count;
        uint64_t offsets[MLPD_REFERENCE_LIMIT];
        uint64_t targets[MLPD_REFERENCE_LIMIT];
    } object;
};

struct mlpd_encoder {
    struct mlpd_limits limits;
    bool has_failed;
    struct name_table names;
    struct pages epochs; /* the selected one is the first */
    uint32_t epoch_count;
    struct pages threads;
    uint32_t thread_count;
    bool has_main_thread;

    uint32_t thread; /* of the row at hand */
    uint64_t time_ns;
    uint64_t heap_bytes;
    struct shot_notes shot;
    uint32_t frames[MLPD_DEEPEST_TRACE];
    struct mlpd_bytes out;
};

static inline uint64_t mlpd_thread_id(uint64_t thread)
{
    return thread ? thread + THREAD_OF_COLLECTOR : THREAD_OF_PROCESS;
}

/* Begins an event of the row's own thread. */
static inline struct mlpd_bytes *begin_event(struct mlpd_encoder *encoder, enum mlpd_code code)
{
    put_event(&encoder->out, mlpd_thread_id(encoder->thread), encoder->time_ns, code);
    return &encoder->out;
}

/* For a pointer that is null if memory has run out. */
static inline void *unless_failed(struct mlpd_encoder *encoder, void *memory)
{
    encoder->has_failed |= !memory;
    return memory;
}

static inline struct meaning meaning_of(const struct mlpd_encoder *encoder, enum meaning_kind kind,
                                        uint64_t id)
{
    const struct pages *table = &((const struct epoch_meanings *)encoder->epochs.start)->of[kind];
    return id < table->size / sizeof(struct meaning) ? ((const struct meaning *)table->start)[id]
                                                     : (struct meaning){0};
}

/* definitions.c */
void select_epoch(struct mlpd_encoder *encoder, uint32_t epoch);
void free_epochs(struct mlpd_encoder *encoder);
bool take_definition(struct mlpd_encoder *encoder, enum event_code code, const union any_row *row);
uint32_t intern(struct mlpd_encoder *encoder, uint32_t kind, uint64_t scope, const char *text);
uint32_t class_named(struct mlpd_encoder *encoder, const char *name, uint32_t image);
void give_code(struct mlpd_encoder *encoder, uint32_t method, uint64_t size);

/* Gathers a stack's managed frames in encoder->frames, innermost first, and returns how many. It
 * may write a definition, so it comes before the event begins. */
uint32_t gather_frames(struct mlpd_encoder *encoder, uint64_t stack);

/* Made up, so that no two methods or functions ever share an address. */
static inline uint64_t code_address(uint32_t name)
{
    return (uint64_t)name << 24;
}

/* threads.c */
struct thread_notes *notes_of(struct mlpd_encoder *encoder, uint64_t thread);
void write_thread_event(struct mlpd_bytes *out, uint64_t id, uint64_t time_ns, enum mlpd_code code);
bool take_thread_row(struct mlpd_encoder *encoder, enum event_code code, const union any_row *row);
void close_calls(struct mlpd_encoder *encoder, struct thread_notes *notes, uint32_t depth);

/* collections.c */
bool take_collection_row(struct mlpd_encoder *encoder, enum event_code code,
                         const union any_row *row);

#endif
