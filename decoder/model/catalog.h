/* The names and stacks of one or more logs. Each exists once, so pointers compare as equality, and
 * each has a dense index for arrays that analyses keep beside it. The catalog owns them all. */
#ifndef DECODER_MODEL_CATALOG_H
#define DECODER_MODEL_CATALOG_H

#include "decoder/model/source_names.h"
#include "format/pe/identity.h"

#include <glib.h>

/* Every text in the catalog is valid UTF-8, but may hold any character. */

struct image {
    const char *name;
    const char *path;
    const char *mvid;
    const struct image_identity *identity; /* null if the log has none; its paths are never null */
};

/* Returns the image's identity with its MVID filled in, even if nothing else is known. */
struct image_identity identity_of_image(const struct image *image);

struct location {
    const char *file;
    guint64 line;
};

#define UNNAMED_CODE "[native code]"

enum symbol_kind {
    SYMBOL_MANAGED,
    SYMBOL_NATIVE, /* its assembly is the library's file name */
};

/* Whose a symbol is, and how much it tells. analyses/roles.c sets it once all logs are read. */
enum role {
    ROLE_LIBRARY,  /* the framework's or a package's, or a named function of a native library */
    ROLE_PROGRAM,  /* the user's own, managed or native */
    ROLE_PLUMBING, /* only passes control on, as ExecutionContext:Run does */
    ROLE_RESUMER,  /* plumbing that resumes an async method, which is not its callers' work */
    ROLE_ACTIVITY, /* stands for what the runtime was doing: [GC] or [JIT] */
    ROLE_GLUE,     /* a stub, a wrapper, or native code without a name */
    ROLE_RECORDER, /* logprof's own code */
};

/* What tells a symbol from its namesakes; see namesakes.h. All 0 if no image defines it. */
struct origin {
    const struct build *build;
    const char *mvid;
    const char *result; /* null except for a conversion operator */
    guint32 token;
    guint overload;
};

/* A method, a function or a class. */
struct symbol {
    const char *name;     /* as the runtime spells it, followed by any label */
    const char *assembly; /* empty if unknown */
    guint index;
    enum symbol_kind kind;
    enum role role;
    gboolean is_unnamed; /* native code that is known only by its offset */
    gboolean is_group;   /* stands for an assembly or a namespace; see analyses/grouping.h */
    const struct location *start; /* null if unknown */
    const char *source_name;      /* as NAME, except for generated code; see source_names.h */
    gboolean shares_source_name;  /* with a different method, as async overloads do */
    const char *distinct_name; /* for outputs whose viewers merge the frames that have one name */
    enum state_machine state_machine;
    const char *bare_name; /* NAME without the label */
    struct origin origin;
};

/* The end of the name that tells it from its namesakes, with a space in front. Mostly empty. */
static inline const char *symbol_label(const struct symbol *symbol)
{
    return symbol->name + strlen(symbol->bare_name);
}

struct frame {
    const struct symbol *method;
    const struct location *location; /* within the method; null if unknown */
};

struct stack {
    const struct stack *parent;  /* null for the root; its index is always lower */
    const struct symbol *method; /* the innermost; null for the root */
    const struct location *location;
    guint index;
    guint depth;
    gboolean cut;              /* lacks its outer frames */
    const struct stack *plain; /* the same methods without locations, which may be this stack */
    const struct stack *recent_child; /* spares most calls a lookup in the set of stacks */
    gpointer recent_cell;             /* where calls were last counted; see analyses/activity.h */
};

/* A native library whose file could not be used to name its functions. */
struct unusable_library {
    const char *file_name;
    const char *path;
    const char *build_id; /* empty if it has none */
    gboolean is_own;      /* the program's; see analyses/roles.c */
};

struct catalog {
    GPtrArray *images;
    GPtrArray *symbols;
    GPtrArray *stacks;
    GArray *unusable_libraries;
    const struct stack *root; /* the empty stack */
    const struct stack *cut;  /* a frame that stands for outer frames that are missing */
    const struct symbol *unknown;
    guint thread_count;
    guint greatest_depth;

    GStringChunk *texts;
    struct namesakes *namesakes; /* null until namesakes.c first needs it */
    void (*free_namesakes)(struct namesakes *namesakes);
    GHashTable *by_source_name; /* the first generated method with each */
    GHashTable *identities;
    GHashTable *image_set;
    GHashTable *location_set;
    GHashTable *symbol_set;
    GHashTable *stack_set;
};

struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);

const char *catalog_text(struct catalog *catalog, const char *text);
const struct image *catalog_image(struct catalog *catalog, struct image image);
struct symbol *catalog_symbol(struct catalog *catalog, const char *name, const char *assembly);

/* The next two take texts of the catalog. catalog_find_symbol() returns null rather than add one.
 */
struct symbol *catalog_symbol_of_texts(struct catalog *catalog, const char *name,
                                       const char *assembly);
struct symbol *catalog_find_symbol(const struct catalog *catalog, const char *name,
                                   const char *assembly);

/* Adds a symbol that no name finds, from texts of the catalog. */
struct symbol *catalog_add_symbol(struct catalog *catalog, const char *name, const char *assembly);

/* Adds another symbol with the bare name and assembly of FIRST, for the caller to label. */
struct symbol *catalog_add_namesake(struct catalog *catalog, const struct symbol *first);

/* Puts LABEL after the symbol's names, in place of any other. A symbol with a label is no longer
 * found by its name. */
void catalog_set_label(struct catalog *catalog, struct symbol *symbol, const char *label);

/* Tells async methods from iterators in their source names, by the stacks that exist now. */
void catalog_name_state_machines(struct catalog *catalog);

/* Gives each symbol that exists now the runtime's name as its source name. */
void catalog_drop_source_names(struct catalog *catalog);

/* Null without both a file and a line. */
const struct location *catalog_location(struct catalog *catalog, const char *file, guint64 line);
const struct stack *catalog_stack_at(struct catalog *catalog, const struct stack *parent,
                                     struct frame frame);

/* Returns the child of PARENT that was last looked up, if that is the one for METHOD; else null. */
static inline const struct stack *stack_recent_child(const struct stack *parent,
                                                     const struct symbol *method)
{
    const struct stack *recent = parent->recent_child;
    return recent && recent->method == method && !recent->location ? recent : NULL;
}

static inline const struct stack *catalog_stack(struct catalog *catalog, const struct stack *parent,
                                                const struct symbol *method)
{
    const struct stack *recent = stack_recent_child(parent, method);
    return recent ? recent : catalog_stack_at(catalog, parent, (struct frame){method, NULL});
}

/* Returns the replacement for STACK. PARENT is the replacement for its parent. */
typedef const struct stack *stack_mapper(struct catalog *catalog, const struct stack *parent,
                                         const struct stack *stack);

/* Returns the replacement of each stack that exists now, by index. The caller frees the array. */
const struct stack **catalog_map_stacks(struct catalog *catalog, stack_mapper *map);

/* The innermost frame's line or, failing that, its method's first. May be null. */
static inline const struct location *stack_place(const struct stack *stack)
{
    return stack->location ? stack->location : stack->method->start;
}

/* Orders by file, then line. A null location comes first. */
int location_compare(const struct location *a, const struct location *b);

/* Orders by name, then assembly. */
int symbol_compare(const struct symbol *a, const struct symbol *b);

static inline guint hash_pointers(gconstpointer a, gconstpointer b, gconstpointer c)
{
    const guint64 odd = G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
    return (guint)((((guintptr)a * odd + (guintptr)b) * odd + (guintptr)c) * odd >> 32);
}

/* For a table of structs whose key is their first two members, both of which are pointers. */
guint hash_pointer_pair(gconstpointer key);
gboolean pointer_pairs_equal(gconstpointer a, gconstpointer b);

#endif
