/* What the parts of the encoder share. */
#ifndef FORMAT_MLPD_STATE_H
#define FORMAT_MLPD_STATE_H

#include "format/mlpd/bytes.h"
#include "format/mlpd/names.h"
#include "format/rows.h"

/* The thread ids in an MLPD file that stand for no thread of the program. Its threads follow
 * these. */
enum {
    THREAD_OF_PROCESS,
    THREAD_OF_COLLECTOR
};

/* What one of the log's ids stands for. Names are numbers in the encoder's name table. An id that
 * is not defined reads as all zero. The largest member is first, so that {0} clears every byte. */
union definition {
    struct {
        uint32_t class_name;
        uint32_t stack; /* an id */
        uint64_t size;
    } site;
    struct {
        uint32_t frame_name; /* of the innermost frame */
        uint32_t parent;     /* an id */
    } stack;
    struct {
        uint32_t name;
        uint32_t path;
        uint32_t mvid;
    } image;
    uint32_t name; /* of a frame or a class */
};

enum definition_kind {
    OF_IMAGE,
    OF_FRAME,
    OF_CLASS,
    OF_STACK,
    OF_SITE,
    DEFINITION_KIND_COUNT
};

struct epoch_definitions {
    uint32_t epoch;
    struct pages of[DEFINITION_KIND_COUNT]; /* union definition, by id */
};

struct thread_state {
    bool is_announced; /* its MLPD_LOADED event has been written */
    bool is_restating; /* from a calls_reset to the first event that is no call_open */
    uint32_t name;
    uint32_t depth;        /* how many calls are open in the file */
    uint32_t restated;     /* how many of those a call_open has confirmed */
    struct pages calls;    /* the method of each, as a uint32_t */
    uint64_t time_ns;      /* of its latest event */
    uint64_t lock;         /* the object that it last waited for */
    uint64_t finalizing;   /* the object whose finalizer it runs, or 0 */
    uint64_t unsampled_ns; /* what rounding to whole samples left; it wraps if negative */
};

struct shot_class_entry {
    uint32_t name;
    uint64_t size;
};

struct shot_state {
    bool is_open;
    uint64_t number;
    struct pages classes; /* struct shot_class_entry */
    uint32_t class_count;
    uint64_t heap;
    /* The current object, which is written once its references have been collected. */
    struct {
        bool is_pending;
        uint32_t class;
        uint64_t address;
        uint64_t size; /* 0 in the events that continue an object */
        uint32_t count;
        uint64_t offsets[MLPD_REFERENCE_LIMIT];
        uint64_t targets[MLPD_REFERENCE_LIMIT];
    } object;
};

struct mlpd_encoder {
    struct mlpd_limits limits;
    bool has_failed;
    struct name_table names;
    struct pages epochs; /* struct epoch_definitions; the selected one is the first */
    uint32_t epoch_count;
    struct pages threads; /* struct thread_state */
    uint32_t thread_count;
    bool has_main_thread;

    uint32_t thread; /* of the row that is being encoded */
    uint64_t time_ns;
    uint64_t heap_bytes;
    struct shot_state shot;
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

/* Returns MEMORY, and marks the encoder as failed if it is null. */
static inline void *check_memory(struct mlpd_encoder *encoder, void *memory)
{
    if (!memory)
        encoder->has_failed = true;
    return memory;
}

static inline union definition definition_of(const struct mlpd_encoder *encoder,
                                             enum definition_kind kind, uint64_t id)
{
    const struct epoch_definitions *selected = encoder->epochs.start;
    const struct pages *table = &selected->of[kind];
    if (id >= table->size / sizeof(union definition))
        return (union definition){0};
    return ((const union definition *)table->start)[id];
}

/* Each take_ function below returns false if the row is not of a kind that it handles. */

/* definitions.c */
void select_epoch(struct mlpd_encoder *encoder, uint32_t epoch);
void free_epochs(struct mlpd_encoder *encoder);
bool take_definition(struct mlpd_encoder *encoder, enum event_code code, const union any_row *row);

/* Returns the number of a name, or 0 if memory has run out. */
uint32_t intern(struct mlpd_encoder *encoder, uint32_t kind, uint64_t scope, const char *text);

/* Returns true once for each name: when its definition is to be written. */
bool is_first_use(struct mlpd_encoder *encoder, uint32_t number);

/* Returns the number of a class, and writes its definition on first use. */
uint32_t class_named(struct mlpd_encoder *encoder, const char *name, uint32_t image);

/* Writes a method's name with SIZE bytes of code, which is 0 until it is compiled. */
void write_method(struct mlpd_encoder *encoder, uint32_t method, uint64_t size);

/* Gathers a stack's managed frames in encoder->frames, innermost first, and returns how many. It
 * may write a definition, so it comes before the event begins. */
uint32_t gather_frames(struct mlpd_encoder *encoder, uint64_t stack);

/* Returns a made-up address for a name. No two methods or functions ever share one. */
static inline uint64_t code_address(uint32_t name)
{
    return (uint64_t)name << 24;
}

/* threads.c */
struct thread_state *thread_state_of(struct mlpd_encoder *encoder, uint64_t thread);
void write_thread_event(struct mlpd_bytes *out, uint64_t id, uint64_t time_ns, enum mlpd_code code);
bool take_thread_row(struct mlpd_encoder *encoder, enum event_code code, const union any_row *row);
void close_calls(struct mlpd_encoder *encoder, struct thread_state *state, uint32_t depth);

/* collections.c */
bool take_collection_row(struct mlpd_encoder *encoder, enum event_code code,
                         const union any_row *row);

#endif
