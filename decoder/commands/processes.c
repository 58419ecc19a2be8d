#include "decoder/commands/processes.h"

#include <string.h>

gboolean process_is_record(int pid)
{
    static const char words[] = "logprof\0record";
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
    g_autofree char *arguments = NULL;
    gsize size;
    return g_file_get_contents(path, &arguments, &size, NULL) &&
           memmem(arguments, size, words, sizeof words);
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
