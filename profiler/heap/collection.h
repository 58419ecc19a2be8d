/* What a collection has to tell: its roots, its moves, and for a heap shot the objects that it
 * left.
 *
 * All of this is for the collecting thread while the world is stopped. It goes to a stream of its
 * own that uses no ids, so it needs no lock and no malloc, and texts are written as given. */
#ifndef PROFILER_HEAP_COLLECTION_H
#define PROFILER_HEAP_COLLECTION_H

#include "format/events.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct root_info {
    enum root_kind kind;
    uint32_t thread;   /* 0 for none */
    const char *owner; /* the class of a field */
    const char *name;
};

struct field_info {
    uint32_t offset; /* in the object, or in an array's element */
    char *name;
};

struct class_layout {
    char *name;
    char *assembly;
    char *mvid;    /* of the assembly; may be null */
    uint32_t size; /* 0 if that varies */
    uint32_t first_element;
    uint32_t element_size;     /* 0 unless it is an array */
    struct field_info *fields; /* those that hold references */
    uint32_t field_count;

    uint32_t last_shot; /* the last one that has written this class */
    uint32_t number_in_shot;
};

/* SHOT is the number of the shot that is to follow, or 0. A pause may hold several collections; the
 * shot's roots are those of the last that has its number. */
void collection_begin(uint32_t generation, uint32_t shot, bool with_roots);
void collection_confirm(void); /* nothing is written until this, or a root or a move, follows */
void collection_root(const void *object, const struct root_info *root);
void collection_move(const void *from, const void *to);
void collection_free_handle(uint64_t handle, enum handle_type type);

/* Names a static field that is no root, because it lives only as long as its class's loader. PLACE
 * is the element of an array that stores the field, or the box that such an element holds. Call
 * this before the first object. */
void shot_loader_static(const void *place, const struct root_info *field);

/* Each object is followed by its references, and by its entries if it is a weak table. */
void shot_object(const void *object, struct class_layout *class, uint64_t size, enum heap heap);
void shot_references(size_t count, const void *const *targets, const uintptr_t *offsets);
void shot_loader_reference(const void *loader); /* the object keeps its class's loader alive */
void shot_dependent(const void *key, const void *value);
void shot_dependent_without_table(const void *key, const void *value);

/* Ends the shot, and sets the bytes of the objects in each heap. */
void shot_end(bool whole, uint64_t heap_bytes[HEAP_COUNT]);

#endif
