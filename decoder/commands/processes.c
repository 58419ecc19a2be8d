#include "decoder/commands/processes.h"

#include <string.h>

/* FILE is one of the process's files in /proc, whose words each end with a zero byte. */
static gboolean has_words(int pid, const char *file, const char *words, gsize words_size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, file);
    g_autofree char *contents = NULL;
    gsize size;
    return g_file_get_contents(path, &contents, &size, NULL) &&
           memmem(contents, size, words, words_size);
}

gboolean process_is_record(int pid)
{
    static const char words[] = "logprof\0record";
    return has_words(pid, "cmdline", words, sizeof words);
}

int process_with_variable(const char *name, const char *value)
{
    g_autofree char *setting = g_strconcat(name, "=", value, NULL);
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    for (const char *entry; proc && (entry = g_dir_read_name(proc));) {
        int pid = (int)g_ascii_strtoll(entry, NULL, 10);
        if (pid > 0 && has_words(pid, "environ", setting, strlen(setting) + 1))
            return pid;
    }
    return 0;
}

/* Returns 0 if NAME is no process. The parent follows the state, which follows the process's name.
 */
static int parent_of(const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%s/stat", name);
    g_autofree char *text = NULL;
    const char *name_end = g_ascii_isdigit(*name) && g_file_get_contents(path, &text, NULL, NULL)
                               ? strrchr(text, ')')
                               : NULL;
    return name_end && strlen(name_end) > strlen(") S")
               ? (int)g_ascii_strtoll(name_end + strlen(") S"), NULL, 10)
               : 0;
}

GArray *process_descendants(int pid)
{
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    for (const char *name; proc && (name = g_dir_read_name(proc));)
        g_hash_table_insert(parents, GINT_TO_POINTER(g_ascii_strtoll(name, NULL, 10)),
                            GINT_TO_POINTER(parent_of(name)));

    GArray *found = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint searched = 0;; pid = g_array_index(found, int, searched++)) {
        GHashTableIter each;
        gpointer child;
        gpointer parent;
        for (g_hash_table_iter_init(&each, parents);
             g_hash_table_iter_next(&each, &child, &parent);) {
            if (GPOINTER_TO_INT(parent) == pid) {
                g_array_append_vals(found, &(int){GPOINTER_TO_INT(child)}, 1);
                g_hash_table_iter_remove(&each);
            }
        }
        if (searched == found->len)
            return found;
    }
}
