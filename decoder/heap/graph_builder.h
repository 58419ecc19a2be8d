/* Makes a graph from objects and references that are known by their addresses. */
#ifndef DECODER_HEAP_GRAPH_BUILDER_H
#define DECODER_HEAP_GRAPH_BUILDER_H

#include "decoder/heap/graph.h"

struct graph_builder *graph_builder_new(struct catalog *catalog);
void graph_builder_free(struct graph_builder *builder);

/* Returns the number that stands for FIELD in graph_builder_reference(). */
guint32 graph_builder_link(struct graph_builder *builder, const char *field);

/* As graph_builder_link(), for the place where a static FIELD of a collectible class is stored. */
guint32 graph_builder_static_link(struct graph_builder *builder, struct heap_root field);

/* Records that ROOT holds the object at the address OBJECT. */
void graph_builder_root(struct graph_builder *builder, struct heap_root root, guint64 object);

/* Adds an object. ORIGIN is the stack that allocated it, or null. Fails at GRAPH_SIZE_LIMIT. */
gboolean graph_builder_object(struct graph_builder *builder, guint64 address,
                              const struct symbol *class, guint64 size, const struct stack *origin);

/* Adds a reference from the last object added. Fails if there is none, or at GRAPH_SIZE_LIMIT. */
gboolean graph_builder_reference(struct graph_builder *builder, guint32 link, guint64 target);

/* Records that the object at KEY keeps the one at VALUE alive. With IN_TABLE, the pair is an entry
 * of the weak table whose array was added last. Otherwise it is a dependent handle. */
void graph_builder_entry(struct graph_builder *builder, guint64 key, guint64 value,
                         gboolean in_table);

/* Returns the graph, and frees BUILDER. An address that leads to no object is dropped, because a
 * conservative root may be any number. */
struct heap_graph *graph_builder_finish(struct graph_builder *builder);

#endif
