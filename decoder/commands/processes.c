#include "decoder/commands/processes.h"

#include <string.h>

/* Returns the id of each process, in the order in which /proc lists them. */
static GArray *list_processes(void)
{
    GArray *pids = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    if (!proc)
        return pids;
    for (const char *name = g_dir_read_name(proc); name; name = g_dir_read_name(proc)) {
        int pid = (int)g_ascii_strtoll(name, NULL, 10);
        if (pid > 0)
            g_array_append_val(pids, pid);
    }
    return pids;
}

/* Whether /proc/PID/FILE contains WORDS. In such a file, each word ends with a zero byte. */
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
    g_autoptr(GArray) pids = list_processes();
    for (guint i = 0; i < pids->len; i++) {
        int pid = g_array_index(pids, int, i);
        if (has_words(pid, "environ", setting, strlen(setting) + 1))
            return pid;
    }
    return 0;
}

/* Returns 0 if the process is gone. Its stat file reads "PID (NAME) STATE PARENT ...", where NAME
 * may itself contain parentheses and STATE is one letter. */
static int parent_of(int pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    const char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) <= strlen(") S"))
        return 0;
    return (int)g_ascii_strtoll(name_end + strlen(") S"), NULL, 10);
}

/* Moves the children of PID from PARENTS, which maps each process to its parent, to FOUND. */
static void take_children(GHashTable *parents, int pid, GArray *found)
{
    GHashTableIter each;
    gpointer child;
    gpointer parent;
    g_hash_table_iter_init(&each, parents);
    while (g_hash_table_iter_next(&each, &child, &parent)) {
        if (GPOINTER_TO_INT(parent) == pid) {
            g_array_append_vals(found, &(int){GPOINTER_TO_INT(child)}, 1);
            g_hash_table_iter_remove(&each);
        }
    }
}

GArray *process_descendants(int pid)
{
    g_autoptr(GArray) pids = list_processes();
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pids->len; i++) {
        int process = g_array_index(pids, int, i);
        g_hash_table_insert(parents, GINT_TO_POINTER(process), GINT_TO_POINTER(parent_of(process)));
    }

    GArray *found = g_array_new(FALSE, FALSE, sizeof(int));
    take_children(parents, pid, found);
    for (guint i = 0; i < found->len; i++)
        take_children(parents, g_array_index(found, int, i), found);
    return found;
}
