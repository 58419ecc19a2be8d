#include "decoder/model/thread_names.h"

#include "decoder/model/order.h"

/* These bound the memory for a thread that is named after each request that it serves. Events reach
 * the log within a second or so, and need no older renames than those that are kept. */
enum {
    NAME_LIMIT = 10000,
    KEPT_RENAMES = 1 << 18
};

#define OTHER_THREAD_NAMES "[other names]"

struct rename {
    guint64 time_ns;
    struct thread *named;
};

#define RENAME(names, index) g_array_index((names)->renames, struct rename, index)

static struct thread_names *names_of(struct thread *first)
{
    if (!first->names) {
        first->names = g_new(struct thread_names, 1);
        *first->names = (struct thread_names){g_array_new(FALSE, FALSE, sizeof(struct rename)),
                                              g_ptr_array_new_with_free_func(g_free),
                                              g_hash_table_new(g_str_hash, g_str_equal)};
        g_array_append_vals(first->names->renames, &(struct rename){0, first}, 1);
        g_hash_table_insert(first->names->by_name, (gpointer)first->name, first);
    }
    return first->names;
}

static struct thread *under_name(struct thread *first, struct catalog *catalog, const char *name,
                                 guint64 time_ns)
{
    struct thread_names *names = first->names;
    struct thread *named = g_hash_table_lookup(names->by_name, name);
    if (!named) {
        named = g_memdup2(first, sizeof *first);
        named->index = catalog->thread_count++;
        named->name = catalog_text(catalog, name);
        named->start_ns = time_ns;
        named->names = NULL;
        g_ptr_array_add(names->others, named);
        g_hash_table_insert(names->by_name, (gpointer)named->name, named);
    }
    return named;
}

void thread_rename(struct thread *thread, struct recording *recording, struct catalog *catalog,
                   const char *name, guint64 time_ns)
{
    struct thread_names *names = names_of(thread->first);
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    gboolean has_room =
        names->others->len < NAME_LIMIT || g_hash_table_contains(names->by_name, valid);
    if (!has_room && !g_hash_table_contains(names->by_name, OTHER_THREAD_NAMES))
        recording_add_note(recording, g_strdup("a thread had over 10,000 names; its work under the "
                                               "later ones is shown as " OTHER_THREAD_NAMES));
    struct rename last = RENAME(names, names->renames->len - 1);
    struct rename next = {MAX(time_ns, last.time_ns), NULL};
    next.named =
        under_name(thread->first, catalog, has_room ? valid : OTHER_THREAD_NAMES, next.time_ns);
    if (next.named == last.named)
        return;
    last.named->end_ns = next.time_ns;
    next.named->end_ns = G_MAXUINT64;
    if (names->renames->len == 2 * KEPT_RENAMES)
        g_array_remove_range(names->renames, 1, KEPT_RENAMES);
    g_array_append_val(names->renames, next);
}

void thread_correct_name(struct thread *thread, struct catalog *catalog, const char *name)
{
    struct thread *latest = thread_at(thread, G_MAXUINT64);
    if (!g_str_equal(latest->name, OTHER_THREAD_NAMES))
        latest->name = catalog_text(catalog, name);
}

static guint find_rename(const struct thread_names *names, guint64 time_ns)
{
    return find_last_up_to(time_ns, &RENAME(names, 0).time_ns, sizeof(struct rename),
                           names->renames->len);
}

struct thread *thread_at(const struct thread *thread, guint64 time_ns)
{
    const struct thread_names *names = thread->first->names;
    return names ? RENAME(names, find_rename(names, time_ns)).named : thread->first;
}

guint64 thread_next_rename(const struct thread *thread, guint64 time_ns)
{
    const struct thread_names *names = thread->first->names;
    guint next = names ? find_rename(names, time_ns) + 1 : 0;
    return names && next < names->renames->len ? RENAME(names, next).time_ns : G_MAXUINT64;
}

void thread_list_names(const struct thread *thread, GPtrArray *list)
{
    g_ptr_array_add(list, thread->first);
    if (thread->first->names)
        g_ptr_array_extend(list, thread->first->names->others, NULL, NULL);
}
