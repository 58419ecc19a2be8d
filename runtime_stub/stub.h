/* A small runtime that looks like Mono to a profiler module.
 *
 * Its methods are real machine code, each of which calls back into a C function for its body, so a
 * stack alternates between managed and native frames. */
#ifndef RUNTIME_STUB_STUB_H
#define RUNTIME_STUB_STUB_H

#include <glib.h>
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/object.h>
#include <mono/metadata/profiler.h>
#include <pthread.h>
#include <stdatomic.h>

/* Mono's headers leave these structures opaque, so the stub defines them as it likes. */

enum {
    IMAGE_FILE_SIZE = 0x400
};

/* The first four fields are laid out as in Mono, because the module reads raw_data directly. */
struct _MonoImage {
    int references;
    void *storage;
    const guint8 *raw_data;
    guint32 raw_data_size;
    const char *name;
    guint8 file[IMAGE_FILE_SIZE];
};

struct _MonoDomain {
    int id;
    MonoImage image; /* its only one */
    guint8 *code;
    gsize code_used;
    GPtrArray *methods; /* those compiled */
};

/* A class is its own type and its own vtable. */
struct _MonoClass {
    const char *name;
    MonoDomain *domain;
    guint size; /* 0 for an array */
};

/* A method is its own MonoJitInfo. */
struct _MonoMethod {
    const char *name; /* without the class */
    MonoClass *class;
    guint rounds; /* of an empty loop, for each call */
    _Atomic(guint8 *) code;
    gboolean hooked; /* the profiler asked for its enter and leave events */
};

struct object {
    MonoObject header;
    gsize size;
    guint heap; /* an enum logprof_heap */
    gboolean marked;
    struct object *moved_to;
    struct object *next; /* the one reference that an object has */
};

/* image.c */
void image_build(MonoImage *image, const char *name); /* IMAGE is all zero */

/* code.c */
extern MonoDomain root_domain;
void domain_load(MonoDomain *domain, int id, const char *name);
void domain_unload(MonoDomain *domain);
gsize method_code_size(void);
void method_compile(MonoMethod *method);
void method_move(MonoMethod *method); /* while no thread is in it */

/* calls.c */
typedef void body_function(void *data);
void stub_call(MonoMethod *method, body_function *body, void *data); /* BODY may be null */
void stub_try(MonoMethod *method, body_function *body, void *data);  /* catches what BODY throws */
G_NORETURN void stub_throw(MonoClass *class);
void stub_walk(MonoStackWalk visit, void *data);

/* threads.c */
struct monitor {
    MonoClass *class;
    pthread_mutex_t mutex;
    atomic_int waiters;
};
pthread_t stub_thread_start(const char *name, MonoMethod *method, body_function *body, void *data);
void stub_thread_attach(const char *name);
void stub_lock(struct monitor *monitor);
void stub_unlock(struct monitor *monitor);

/* heap.c. A new object is put at the head of the list that a root holds, unless it is GARBAGE. */
enum {
    GARBAGE = -1,
    ROOT_COUNT = 4
};
void stub_new(MonoClass *class, int root);
void stub_new_array(MonoClass *class, gsize bytes, gboolean pinned, int root);
void stub_clear_root(int root);
void stub_collect(guint generation);
void stub_pause(void); /* stops the world, and collects nothing */
gsize heap_size(void);

/* truth.c. The ground truth that tests compare a log with: what the scenario really did, printed as
 * lines of KIND, NAME, COUNT and BYTES with tabs between. */
void truth_add(const char *kind, const char *name, guint64 bytes);
void truth_add_method(const char *kind, MonoMethod *method, guint64 bytes);
void truth_add_here(const char *kind, const MonoClass *class,
                    guint64 bytes); /* NAME is the stack */
void truth_merge_thread(void);
void truth_print(void);

/* scenarios.c */
struct scenario {
    const char *name;
    void (*run)(void);
    const char *summary;
};
extern const struct scenario scenarios[]; /* ends with a null name */

#endif
