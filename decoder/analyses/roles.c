#include "decoder/analyses/roles.h"

#include "decoder/analyses/filter.h"
#include "decoder/analyses/own_assemblies.h"
#include "decoder/model/order.h"
#include "format/assembly_names.h"

#include <string.h>

/* The arguments of a generic class may hold anything but the colon before the method's name. */
#define GENERIC "(`\\d[^:]*)?"

static const char resumer_pattern[] =
    "^System\\.Runtime\\.CompilerServices\\.\\w*Async\\w*MethodBuilder[^:]*/"
    "((Async)?StateMachineBox|MoveNextRunner)[^:]*:(MoveNext|Run|Execut|InvokeMoveNext)";

static const char plumbing_pattern[] =
    "^System\\.(Threading\\.("
    "ExecutionContext:Run|ThreadHelper:|Thread/StartHelper:|Thread:StartCallback|"
    "ThreadPoolWorkQueue:Dispatch|PortableThreadPool/WorkerThread:WorkerThreadStart|"
    "_ThreadPoolWaitCallback:|QueueUserWorkItemCallback|ThreadPoolTypedWorkItemQueue|"
    "Tasks\\.Task" GENERIC "(/<>c[^:]*:|:(System\\.Threading\\.IThreadPoolWorkItem\\.)?"
    "(Execut|InnerInvoke|Finish|RunContinuations|TrySet))|"
    "Tasks\\.AwaitTaskContinuation[:/])|"
    "Runtime\\.ExceptionServices\\.ExceptionDispatchInfo:Throw|"
    "Runtime\\.CompilerServices\\.((Pooling)?Async\\w*MethodBuilder|TaskAwaiter|ValueTaskAwaiter|"
    "Configured\\w*TaskAwaitable|YieldAwaitable))";

/* The runtimes' libraries and the C library's, wherever they are installed. */
static const char system_library_pattern[] =
    "^(lib(coreclr|clr|host|System\\.|mono|Mono)|ld[-6.]|linux-vdso|"
    "lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)[-.])";

static gboolean is_recorder(const struct symbol *symbol)
{
    return is_in_family(symbol->assembly, "liblogprof.so") ||
           is_in_family(symbol->assembly, "libmono-profiler-logprof.so") ||
           g_str_equal(symbol->assembly, "logprof-hook");
}

/* A dynamic method is spelled like a wrapper, but it is code that somebody generated. */
static gboolean is_glue(const struct symbol *symbol)
{
    const char *name = symbol->name;
    return symbol->is_unnamed || g_str_has_prefix(name, "(trampoline)") ||
           (g_str_has_prefix(name, "(wrapper ") &&
            !g_str_has_prefix(name, "(wrapper dynamic-method)"));
}

static gboolean starts_threads(const struct symbol *symbol)
{
    static const char *const functions[] = {"_start",
                                            "__libc_start_main",
                                            "__libc_start_main_impl",
                                            "__libc_start_call_main",
                                            "start_thread",
                                            "thread_start",
                                            "clone",
                                            "__clone",
                                            "clone3",
                                            "__clone3",
                                            NULL};
    return symbol->kind == SYMBOL_NATIVE && g_strv_contains(functions, symbol->name);
}

/* A class may be named with or without its namespace, and brings its nested classes along. */
static gboolean is_chosen(char **patterns, const struct symbol *symbol)
{
    g_autofree char *class = g_strndup(symbol->name, strcspn(symbol->name, ":`<"));
    g_autofree char *outer = g_strndup(class, strcspn(class, "/"));
    const char *dot = strrchr(outer, '.');
    for (char **pattern = patterns; *pattern; pattern++) {
        g_autofree char *inside = g_strconcat(*pattern, ".*", NULL);
        if (**pattern &&
            (pattern_matches(*pattern, symbol->assembly) || pattern_matches(*pattern, class) ||
             pattern_matches(*pattern, outer) || pattern_matches(inside, outer) ||
             (dot && pattern_matches(*pattern, dot + 1))))
            return TRUE;
    }
    return FALSE;
}

struct role_patterns {
    GRegex *resumer;
    GRegex *plumbing;
};

struct role_patterns *role_patterns_new(void)
{
    struct role_patterns patterns = {g_regex_new(resumer_pattern, 0, 0, NULL),
                                     g_regex_new(plumbing_pattern, 0, 0, NULL)};
    return g_memdup2(&patterns, sizeof patterns);
}

void role_patterns_free(struct role_patterns *patterns)
{
    g_regex_unref(patterns->resumer);
    g_regex_unref(patterns->plumbing);
    g_free(patterns);
}

enum role role_by_name(const struct role_patterns *patterns, const struct symbol *symbol)
{
    const char *name = symbol->name;
    if (is_recorder(symbol))
        return ROLE_RECORDER;
    if (is_glue(symbol))
        return ROLE_GLUE;
    if (g_str_equal(name, "[GC]") || g_str_equal(name, "[JIT]"))
        return ROLE_ACTIVITY;
    if (starts_threads(symbol))
        return ROLE_PLUMBING;
    if (g_str_has_prefix(name, "System.Threading.") || g_str_has_prefix(name, "System.Runtime.")) {
        if (g_regex_match(patterns->resumer, name, 0, NULL))
            return ROLE_RESUMER;
        if (g_regex_match(patterns->plumbing, name, 0, NULL))
            return ROLE_PLUMBING;
    }
    return ROLE_LIBRARY;
}

struct judge {
    struct role_patterns *roles;
    char **patterns;        /* null without --program */
    GHashTable *assemblies; /* null with it */
};

static enum role role_of(const struct judge *judge, const struct symbol *symbol)
{
    enum role role = role_by_name(judge->roles, symbol);
    if (role != ROLE_LIBRARY ||
        symbol->name[0] == '[') /* no method, but a mark such as [stack cut] */
        return role;
    gboolean is_own = judge->patterns ? is_chosen(judge->patterns, symbol)
                                      : g_hash_table_contains(judge->assemblies, symbol->assembly);
    return is_own ? ROLE_PROGRAM : ROLE_LIBRARY;
}

/* The file names of the libraries that neither the distribution nor the runtime brings. */
static GHashTable *private_libraries(const struct catalog *catalog)
{
    g_autoptr(GRegex) system = g_regex_new(system_library_pattern, 0, 0, NULL);
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < catalog->images->len; i++) {
        const struct image *image = g_ptr_array_index(catalog->images, i);
        g_autofree char *file = g_path_get_basename(image->path);
        if (!*image->name && strstr(file, ".so") && !g_regex_match(system, file, 0, NULL) &&
            !g_str_has_prefix(image->path, "/usr/lib") && !g_str_has_prefix(image->path, "/lib"))
            g_hash_table_add(files, g_steal_pointer(&file));
    }
    return files;
}

/* A private library is the program's if one of the program's methods calls it directly. */
static void adopt_native_libraries(struct catalog *catalog)
{
    g_autoptr(GHashTable) private = private_libraries(catalog);
    g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);
    for (guint i = 1; g_hash_table_size(private) > 0 && i < catalog->stacks->len; i++) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        if (stack->method->kind != SYMBOL_NATIVE || stack->method->role == ROLE_RECORDER)
            continue;
        const struct stack *caller = stack->parent;
        while (caller->method && caller->method->role == ROLE_GLUE &&
               caller->method->kind == SYMBOL_MANAGED)
            caller = caller->parent;
        if (caller->method && caller->method->role == ROLE_PROGRAM &&
            g_hash_table_contains(private, stack->method->assembly))
            g_hash_table_add(called, (gpointer)stack->method->assembly);
    }
    for (guint i = 0; i < catalog->symbols->len; i++) {
        struct symbol *symbol = g_ptr_array_index(catalog->symbols, i);
        if (symbol->role == ROLE_LIBRARY && g_hash_table_contains(called, symbol->assembly))
            symbol->role = ROLE_PROGRAM;
    }
    for (guint i = 0; i < catalog->unusable_libraries->len; i++) {
        struct unusable_library *library =
            &g_array_index(catalog->unusable_libraries, struct unusable_library, i);
        library->is_own = g_hash_table_contains(called, library->file_name);
    }
}

static char **split_patterns(const char *text)
{
    char **patterns = g_strsplit(text, ",", -1);
    for (char **pattern = patterns; *pattern; pattern++)
        drop_assembly_extension(g_strstrip(*pattern));
    return patterns;
}

void assign_roles(struct catalog *catalog, const GPtrArray *recordings, const char *patterns)
{
    g_auto(GStrv) chosen = patterns ? split_patterns(patterns) : NULL;
    g_autoptr(GHashTable) assemblies = patterns ? NULL : own_assemblies(catalog, recordings);
    struct judge judge = {role_patterns_new(), chosen, assemblies};
    for (guint i = 0; i < catalog->symbols->len; i++) {
        struct symbol *symbol = g_ptr_array_index(catalog->symbols, i);
        symbol->role = role_of(&judge, symbol);
    }
    role_patterns_free(judge.roles);
    if (!patterns)
        adopt_native_libraries(catalog);
}

static int larger_first(gconstpointer a, gconstpointer b, gpointer sizes)
{
    const char *first = *(const char *const *)a;
    const char *second = *(const char *const *)b;
    int order = DESCENDING(GPOINTER_TO_UINT(g_hash_table_lookup(sizes, first)),
                           GPOINTER_TO_UINT(g_hash_table_lookup(sizes, second)));
    return order ? order : strcmp(first, second);
}

GPtrArray *program_parts(const struct catalog *catalog)
{
    GPtrArray *parts = g_ptr_array_new();
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < catalog->symbols->len; i++) {
        const struct symbol *symbol = g_ptr_array_index(catalog->symbols, i);
        if (symbol->role != ROLE_PROGRAM || !*symbol->assembly)
            continue;
        guint size = GPOINTER_TO_UINT(g_hash_table_lookup(sizes, symbol->assembly));
        if (g_hash_table_insert(sizes, (gpointer)symbol->assembly, GUINT_TO_POINTER(size + 1)))
            g_ptr_array_add(parts, (gpointer)symbol->assembly);
    }
    g_ptr_array_sort_with_data(parts, larger_first, sizes);
    return parts;
}
