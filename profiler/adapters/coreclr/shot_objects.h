/* Writes the objects of a heap shot, with the static fields that hold them. */
#ifndef PROFILER_ADAPTERS_CORECLR_SHOT_OBJECTS_H
#define PROFILER_ADAPTERS_CORECLR_SHOT_OBJECTS_H

#include "profiler/adapters/coreclr/heap_ranges.h"

/* Live objects that follow each other without a gap. */
struct object_run {
    const uint8_t *start;
    const uint8_t *end;
};

/* A dependent handle keeps its value alive for as long as its key lives. */
struct dependent {
    clr_id handle;
    clr_id key;
    clr_id value;
    bool is_written;
};

/* What the runtime's walk has shown. */
struct walk_notes {
    struct object_run *runs;
    uint32_t run_count;
    uint32_t run_capacity;
    struct dependent *dependents;
    uint32_t dependent_count;
    uint32_t dependent_capacity;
};

/* Call this at the end of the collection, with the program still stopped. Returns whether it wrote
 * every object. */
bool write_shot_objects(struct walk_notes *notes, const struct heap_ranges *ranges);

#endif
