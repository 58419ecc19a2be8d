/* Where the files that name a log's code are looked for. */
#ifndef DECODER_MODEL_SEARCH_PATHS_H
#define DECODER_MODEL_SEARCH_PATHS_H

#include <glib.h>

struct search_paths {
    char *sysroot;         /* the profiled machine's files; null for this machine's own */
    char **symbol_folders; /* null-terminated; may be null */
};

static inline void search_paths_clear(struct search_paths *paths)
{
    g_free(paths->sysroot);
    g_strfreev(paths->symbol_folders);
}

typedef struct search_paths SearchPaths; /* for g_auto() */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SearchPaths, search_paths_clear)

#endif
