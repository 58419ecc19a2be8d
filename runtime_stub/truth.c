/* Each thread counts on its own and merges at its end. A shared lock would order the threads, and
 * hide the module's data races from ThreadSanitizer. */
#include "runtime_stub/stub.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct sum {
    guint64 count;
    guint64 bytes;
};

static _Thread_local GTree *own_sums;
static GTree *all_sums;
static pthread_mutex_t all_sums_lock = PTHREAD_MUTEX_INITIALIZER;

static int compare_keys(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return strcmp(a, b);
}

static gboolean add_sum(gpointer key, gpointer more, gpointer tree_pointer)
{
    GTree **tree = tree_pointer;
    if (!*tree)
        *tree = g_tree_new_full(compare_keys, NULL, g_free, g_free);
    struct sum *sum = g_tree_lookup(*tree, key);
    if (!sum) {
        sum = g_new0(struct sum, 1);
        g_tree_insert(*tree, g_strdup(key), sum);
    }
    sum->count += ((struct sum *)more)->count;
    sum->bytes += ((struct sum *)more)->bytes;
    return FALSE;
}

void truth_add(const char *kind, const char *name, guint64 bytes)
{
    g_autofree char *key = g_strjoin("\t", kind, name, NULL);
    add_sum(key, &(struct sum){1, bytes}, &own_sums);
}

void truth_add_method(const char *kind, MonoMethod *method, guint64 bytes)
{
    g_autofree char *name = mono_method_full_name(method, TRUE);
    truth_add(kind, name, bytes);
}

static mono_bool prepend_frame(MonoMethod *method, G_GNUC_UNUSED int32_t offset,
                               G_GNUC_UNUSED int32_t il_offset, G_GNUC_UNUSED mono_bool managed,
                               void *stack)
{
    g_autofree char *name = mono_method_full_name(method, TRUE);
    g_string_prepend(g_string_prepend_c(stack, ';'), name);
    return FALSE;
}

void truth_add_here(const char *kind, const MonoClass *class, guint64 bytes)
{
    g_autoptr(GString) stack = g_string_new(class->name);
    stub_walk(prepend_frame, stack);
    truth_add(kind, stack->str, bytes);
}

void truth_merge_thread(void)
{
    pthread_mutex_lock(&all_sums_lock);
    g_tree_foreach(own_sums, add_sum, &all_sums);
    pthread_mutex_unlock(&all_sums_lock);
    g_clear_pointer(&own_sums, g_tree_unref);
}

static gboolean print_sum(gpointer key, gpointer value, G_GNUC_UNUSED gpointer data)
{
    const struct sum *sum = value;
    printf("%s\t%" PRIu64 "\t%" PRIu64 "\n", (const char *)key, sum->count, sum->bytes);
    return FALSE;
}

void truth_print(void)
{
    truth_merge_thread();
    g_tree_foreach(all_sums, print_sum, NULL);
}
