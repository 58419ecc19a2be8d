#include "decoder/outputs/path_text.h"

#include "decoder/heap/class_names.h"
#include "decoder/outputs/units.h"

#include <string.h>

const char *const root_kind_names[ROOT_KIND_COUNT] = {[ROOT_RUNTIME] = "runtime",
                                                      [ROOT_STATIC] = "static",
                                                      [ROOT_THREAD_STATIC] = "thread-static",
                                                      [ROOT_STACK] = "stack",
                                                      [ROOT_HANDLE] = "handle",
                                                      [ROOT_FINALIZER_QUEUE] = "finalizer-queue"};

/* CLASS is the runtime's name, as that of a root has no symbol. */
static void append_member(GString *text, const char *class, const char *field)
{
    g_autofree char *source_name = source_name_of(class, MACHINE_UNKNOWN, FALSE);
    g_autofree char *short_name = short_class_name(source_name ? source_name : class);
    g_autofree char *readable = source_name_of_fields(field);
    g_string_append_printf(text, "%s%s%s", short_name, *field ? "." : "", readable);
}

static void append_root(GString *text, const struct heap_root *root)
{
    g_autofree char *thread = root->thread ? thread_label(root->thread) : g_strdup("?");
    if (root->kind == ROOT_STATIC || root->kind == ROOT_THREAD_STATIC) {
        g_string_append_printf(text, "%s ", root_kind_names[root->kind]);
        append_member(text, root->owner, root->name);
        if (root->kind == ROOT_THREAD_STATIC)
            g_string_append_printf(text, " of thread %s", thread);
    } else if (root->kind == ROOT_STACK && !root->thread) {
        g_autofree char *method = source_name_of(root->name, MACHINE_UNKNOWN, FALSE);
        g_string_append_printf(text, "a stack%s%s", *root->name ? ", in " : "",
                               method ? method : root->name);
    } else if (root->kind == ROOT_STACK) {
        g_string_append_printf(text, "stack of thread %s", thread);
    } else if (root->kind == ROOT_HANDLE) {
        g_string_append_printf(text, "%s%sGC handle", root->name, *root->name ? " " : "");
    } else if (root->kind == ROOT_FINALIZER_QUEUE) {
        g_string_append(text, "finalizer queue");
    } else {
        g_string_append_printf(text, "runtime (%s)", root->name);
    }
}

/* LINK may be null. */
static void append_holder(GString *text, const struct symbol *class, const char *field,
                          const struct link *link)
{
    append_member(text, class->name, field);
    if (link && link->static_field) {
        g_string_append(text, " as ");
        append_root(text, link->static_field);
    }
}

static void append_step(GString *text, const struct step *step)
{
    append_holder(text, step->class, step->field, step->link);
    if (!step->link || !step->link->table.class)
        return;
    const struct weak_table *table = &step->link->table;
    g_string_append(text, " as a key in ");
    append_member(text, table->class->name, "");
    if (table->root || table->holder)
        g_string_append(text, " at ");
    if (table->root)
        append_root(text, table->root);
    else if (table->holder)
        append_holder(text, table->holder, table->link->field, table->link);
}

/* Steps that are taken in any order make one word, because arrows would give them an order. The
 * others are the last of WORDS, and are taken out of it. TEXT has LAST. */
static void join_unordered_steps(GString *text, GPtrArray *words, const struct step *last)
{
    for (guint i = 1; i < last->span; i++) {
        g_autofree char *word = g_ptr_array_steal_index(words, words->len - 1);
        g_string_prepend(g_string_prepend(text, ", "), word);
    }
    g_string_prepend_c(text, '{');
    g_string_append_printf(text, "} (in any order, up to %s)",
                           as_many(last->length, "step", "steps").text);
}

GPtrArray *path_words(const struct path *path)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    GString *text = g_string_new(NULL);
    append_root(text, path->root);
    g_ptr_array_add(words, g_string_free(text, FALSE));
    for (guint i = 0; i < path->steps->len; i++) {
        const struct step *step = &g_array_index(path->steps, struct step, i);
        text = g_string_new(NULL);
        append_step(text, step);
        if (step->in_any_order)
            join_unordered_steps(text, words, step);
        else if (step->span == 1)
            g_string_append_printf(text, strchr(step->field, '|') ? " (%s deep)" : " (list of %s)",
                                   as_count(step->length).text);
        else if (step->span > 1)
            g_string_append_printf(text, " (these %u steps up to %s)", step->span,
                                   as_many(step->length, "time", "times").text);
        if (path->is_shared && i + 1 == path->steps->len)
            g_string_append(text, " (shared with other roots)");
        g_ptr_array_add(words, g_string_free(text, FALSE));
    }
    return words;
}

char *path_text(const struct path *path)
{
    g_autoptr(GPtrArray) words = path_words(path);
    g_ptr_array_add(words, NULL);
    return g_strjoinv(" -> ", (char **)words->pdata);
}
