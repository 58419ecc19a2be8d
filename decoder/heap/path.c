#include "decoder/heap/path.h"

#include "decoder/model/order.h"

static void clear_step(gpointer step)
{
    g_free(((struct step *)step)->field);
}

struct path *path_new(const struct heap_root *root)
{
    struct path *path = g_new(struct path, 1);
    *path = (struct path){.root = root, .steps = g_array_new(FALSE, FALSE, sizeof(struct step))};
    g_array_set_clear_func(path->steps, clear_step);
    return path;
}

void path_add_step(struct path *path, const struct symbol *class, const struct link *link)
{
    struct step step = {.class = class, .field = g_strdup(link ? link->field : ""), .link = link};
    g_array_append_val(path->steps, step);
}

static void free_path(gpointer data)
{
    struct path *path = data;
    if (!path)
        return;
    g_array_unref(path->steps);
    g_free(path);
}

GPtrArray *path_array_new(void)
{
    return g_ptr_array_new_with_free_func(free_path);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    const struct path *first = *(struct path *const *)a;
    const struct path *second = *(struct path *const *)b;
    if (first->is_alternative != second->is_alternative)
        return ASCENDING(first->is_alternative, second->is_alternative);
    if (first->bytes_change != second->bytes_change)
        return DESCENDING(first->bytes_change, second->bytes_change);
    return DESCENDING(first->bytes, second->bytes);
}

void sort_paths(GPtrArray *paths)
{
    g_ptr_array_sort(paths, compare_paths);
}
