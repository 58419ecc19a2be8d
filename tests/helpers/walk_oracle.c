/* A second profiler module, which asks Mono's own walker for the stack of every allocation. At exit
 * it writes them as folded stacks, to the file named after the colon in --profile=oracle:FILE. */
#include <glib.h>
#include <mono/metadata/class.h>
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/loader.h>
#include <mono/metadata/profiler.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
    char *path;
    GMutex lock;
    GHashTable *counts;
    GHashTable *names; /* by method; naming takes far longer than walking */
} oracle;

static const char *name_of(MonoMethod *method)
{
    g_mutex_lock(&oracle.lock);
    const char *name = g_hash_table_lookup(oracle.names, method);
    g_mutex_unlock(&oracle.lock);
    if (name)
        return name;

    char *spelled = mono_method_full_name(method, FALSE);
    g_mutex_lock(&oracle.lock);
    name = g_intern_string(spelled);
    g_hash_table_insert(oracle.names, method, (gpointer)(uintptr_t)name);
    g_mutex_unlock(&oracle.lock);
    mono_free(spelled);
    return name;
}

/* Whatever is compiled may have the address of a method that was freed. */
static void on_compile(G_GNUC_UNUSED MonoProfiler *profiler, MonoMethod *method)
{
    g_mutex_lock(&oracle.lock);
    g_hash_table_remove(oracle.names, method);
    g_mutex_unlock(&oracle.lock);
}

static mono_bool add_frame(MonoMethod *method, G_GNUC_UNUSED int32_t offset,
                           G_GNUC_UNUSED int32_t il_offset, G_GNUC_UNUSED mono_bool managed,
                           void *stack)
{
    g_string_prepend(g_string_prepend_c(stack, ';'), name_of(method));
    return FALSE;
}

static void on_allocation(G_GNUC_UNUSED MonoProfiler *profiler, MonoObject *object)
{
    char *class = mono_type_get_name(mono_class_get_type(mono_object_get_class(object)));
    GString *stack = g_string_new(class);
    mono_free(class);
    mono_stack_walk_no_il(add_frame, stack);

    g_mutex_lock(&oracle.lock);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(oracle.counts, stack->str));
    g_hash_table_insert(oracle.counts, g_string_free(stack, FALSE), GUINT_TO_POINTER(count + 1));
    g_mutex_unlock(&oracle.lock);
}

static void print_stack(gpointer stack, gpointer count, gpointer out)
{
    fprintf(out, "%s %u\n", (const char *)stack, GPOINTER_TO_UINT(count));
}

static void on_shutdown(G_GNUC_UNUSED MonoProfiler *profiler)
{
    FILE *out = fopen(oracle.path, "w");
    g_assert_nonnull(out);
    g_hash_table_foreach(oracle.counts, print_stack, out);
    fclose(out);
}

__attribute__((visibility("default"))) void mono_profiler_init_oracle(const char *description);

void mono_profiler_init_oracle(const char *description)
{
    oracle.path = g_strdup(description + sizeof "oracle");
    oracle.counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    oracle.names = g_hash_table_new(NULL, NULL);
    MonoProfilerHandle handle = mono_profiler_create(NULL);
    mono_profiler_enable_allocations();
    mono_profiler_set_gc_allocation_callback(handle, on_allocation);
    mono_profiler_set_jit_begin_callback(handle, on_compile);
    mono_profiler_set_runtime_shutdown_end_callback(handle, on_shutdown);
}
