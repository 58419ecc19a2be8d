/* A tsearch() tree of structures that each begin with one of the runtime's ids. */
#ifndef PROFILER_ADAPTERS_CORECLR_ID_TREE_H
#define PROFILER_ADAPTERS_CORECLR_ID_TREE_H

#include "profiler/adapters/coreclr/api.h"

#include <search.h>
#include <stdlib.h>

/* A new structure has SIZE bytes, all zero but for its id. Returns null if memory has run out. */
static inline void *id_tree_find_or_add(void **tree, clr_id id, size_t size)
{
    void **node = tfind(&id, tree, clr_compare_ids);
    if (node)
        return *node;
    clr_id *added = calloc(1, size);
    if (added)
        *added = id;
    if (added && tsearch(added, tree, clr_compare_ids))
        return added;
    free(added);
    return NULL;
}

#endif
