/* logprof's recorder, for runtimes and programs that report their own events.
 * Build with `pkg-config --cflags --libs logprof`; docs/embedding.md has an example.
 *
 * Contexts. Unless a function says otherwise it needs an *ordinary* context: any thread, but not a
 * signal handler, and not while other threads are frozen at arbitrary instructions, as by a
 * collector that stops the world with signals. Such functions may call malloc, take a short lock,
 * and wait up to three seconds for a slow output. Starting and stopping may wait longer, for an
 * output's command or a heap shot, but never without a limit. None calls back into the program.
 *
 * While nothing is recorded, and for events that the options leave out, reports do nothing.
 * Threads, images and code are the exception: from the first start on they are kept track of
 * between recordings too, so go on reporting them.
 *
 * Compatibility. Each structure starts with its own size, which the caller sets. Later releases
 * only append fields, and read those that the caller's structure lacks as zero. Strings are UTF-8,
 * and are copied. */
#ifndef LOGPROF_H
#define LOGPROF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Starting and stopping */

enum logprof_status {
    LOGPROF_OK = 0,
    LOGPROF_BAD_OPTIONS = 1, /* or `help`, whose list went to standard output */
    LOGPROF_FAILED = 2, /* the output cannot be opened, or the last log is still being written */
};

/* OPTIONS are those of --profile=logprof:OPTIONS, or null. RUNTIME names the caller in reports.
 * On failure a line on standard error says why. If the recorder already runs, whether through this
 * function or through a runtime, the caller joins it, and the first options stay. Ordinary context.
 */
enum logprof_status logprof_start(const char *runtime, const char *options);

/* Like logprof_start(), but a failure prints nothing. Its reason is put into MESSAGE instead, cut
 * to MESSAGE_SIZE bytes with its zero byte. MESSAGE may be null if that size is 0. Ordinary
 * context. */
enum logprof_status logprof_try_start(const char *runtime, const char *options, char *message,
                                      size_t message_size);

/* Undoes one successful start. The last stop closes the log, and so does exit(). A start after that
 * begins a new log, with new options; definitions stay valid, but calls that were open are
 * forgotten. Ordinary context; other threads may still be reporting. */
void logprof_stop(void);

enum logprof_event {
    LOGPROF_ALLOCATIONS = 1 << 0,
    LOGPROF_CALLS = 1 << 1,
    LOGPROF_COLLECTIONS = 1 << 2,
    LOGPROF_OPERATIONS = 1 << 3,
};

/* The events now being recorded, so that a runtime can leave the other hooks out. Any context. */
unsigned logprof_recording(void);

/* The recorder's clock, in units of its own, for the `start` fields below. Any context. */
uint64_t logprof_clock(void);

/* Definitions */

typedef struct logprof_method logprof_method;
typedef struct logprof_class logprof_class;

struct logprof_definition {
    size_t size;
    const char *name;
    const char *assembly; /* this and the rest are optional */
    const char *path;
    const char *mvid;
    uint32_t token;
};

/* These return null only if memory runs out; reporting with null counts as a lost event.
 * Ordinary context, before or after the start. */
logprof_method *logprof_define_method(const struct logprof_definition *definition);
logprof_class *logprof_define_class(const struct logprof_definition *definition);

/* For when no thread will report it again and no call of it is open. Ordinary context. */
void logprof_release_method(logprof_method *method);
void logprof_release_class(logprof_class *type);

/* Names the calling thread. Threads need no other definition, and end by themselves.
 * Ordinary context. */
void logprof_define_thread(const char *name);

/* Images */

enum logprof_layout {
    LOGPROF_LAYOUT_CODE,   /* not to be read; the RVAs of its PerfMap count from the address */
    LOGPROF_LAYOUT_FLAT,   /* a PE image, as in its file */
    LOGPROF_LAYOUT_MAPPED, /* a PE image with each section at its RVA */
};

enum logprof_pdb {
    LOGPROF_PDB_NONE,
    LOGPROF_PDB_PORTABLE,
    LOGPROF_PDB_WINDOWS,
};

/* A method finds its symbols if its definition has a token, and these same three texts. */
struct logprof_image {
    size_t size;
    const char *assembly; /* this or the path is needed; the rest is optional */
    const char *path;
    const char *mvid;

    const void *address;
    size_t image_size; /* for a PE image, 0 means that its headers can be trusted */
    uint32_t layout;   /* an enum logprof_layout */

    /* The recorder reads these, and a missing MVID, from a PE image. Give them otherwise. */
    uint32_t pdb_format;  /* an enum logprof_pdb */
    const char *pdb_guid; /* with dashes */
    uint32_t pdb_age;
    uint32_t pdb_stamp;
    const char *pdb_path;
    const char *map_signature; /* 32 hexadecimal digits */
    uint32_t map_version;
    const char *map_path;
};

/* Report an image before its methods, and unload it, with the same texts and address, before its
 * memory is reused. Ordinary context. */
void logprof_image_load(const struct logprof_image *image);
void logprof_image_unload(const struct logprof_image *image);

/* Generated code */

/* Holds from that offset in the code up to the next one's. This structure never grows. */
struct logprof_line {
    uint32_t offset;
    uint32_t line;
    const char *file; /* not null */
};

/* Holds from that offset up to the next one's. From these the decoder finds lines, in symbol files
 * that the process need not have. */
struct logprof_il_offset {
    uint32_t offset;
    uint32_t il_offset;
};

struct logprof_code {
    size_t size;
    const logprof_method *method;
    const void *address; /* the finished code, readable until it is unloaded or moved */
    size_t code_size;
    uint64_t start;                   /* when compiling began; 0 if unknown */
    const struct logprof_line *lines; /* by rising offset */
    size_t line_count;
    const struct logprof_il_offset *il_offsets; /* by rising offset */
    size_t il_offset_count;
};

/* Stacks then lead through the code, if it starts with one of the prologues that docs/embedding.md
 * lists. It replaces any code that it overlaps. Ordinary context. */
void logprof_code_load(const struct logprof_code *code);

/* Call it once the code that was loaded at FROM has been copied, and before either place is run or
 * reused. Ordinary context. */
void logprof_code_move(const void *from, const void *to);

/* Call it before the memory is freed or reused. Ordinary context. */
void logprof_code_unload(const void *address, size_t size);

/* Events */

enum logprof_heap {
    LOGPROF_HEAP_GEN0,
    LOGPROF_HEAP_GEN1,
    LOGPROF_HEAP_GEN2,
    LOGPROF_HEAP_LARGE,
    LOGPROF_HEAP_PINNED,
};

struct logprof_collection {
    size_t size;
    uint32_t generation; /* the oldest one collected */
    uint64_t start;      /* when the pause began */
    uint64_t heap_bytes;
    uint32_t known_heaps; /* bit N is set if heaps[N] is known */
    uint64_t heaps[5];    /* bytes after the collection, by enum logprof_heap */
};

/* The pause ends with this call: take `start` when the world stops, and report once it runs again.
 * Ordinary context. */
void logprof_collection(const struct logprof_collection *collection);

/* The stack is that of the loaded code on the calling thread or, if there is none, its open calls.
 * Ordinary context, on the thread that allocates. */
void logprof_allocation(const logprof_class *type, uint64_t bytes);

/* Leaving a method also leaves those entered since; leaving one that is not open is ignored.
 * Ordinary context, on the thread that calls. */
void logprof_enter(const logprof_method *method);
void logprof_leave(const logprof_method *method);

/* A named stretch of time on the calling thread. Spans nest, and are always recorded.
 * Ordinary context. */
void logprof_span_begin(const char *name);
void logprof_span_end(void);

/* Operations: requests and jobs that may move between threads. They need the option `requests`.
 * C# code has a call that follows awaits by itself; see docs/requests.md. */

typedef uint64_t logprof_operation; /* 0 stands for none. One that has ended is harmless. */

/* Begins one, on which the calling thread then works. ROUTE names its kind, and must not hold ids.
 * TRACE_ID is the 16 bytes of a W3C trace id, or null for one that is made up. Returns 0 if it is
 * not recorded. Ordinary context. */
logprof_operation logprof_operation_begin(const char *route, const uint8_t *trace_id);

/* Makes the calling thread work on OPERATION from now on, and returns the one that it worked on.
 * Time in which no thread works on an operation counts as awaiting. Ordinary context. */
logprof_operation logprof_operation_switch(logprof_operation operation);

/* STATUS is as in HTTP, or negative for none. Ordinary context, on any thread. */
void logprof_operation_end(logprof_operation operation, int status);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
