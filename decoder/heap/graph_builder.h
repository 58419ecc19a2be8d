/* Makes a graph from objects and references that are known by their addresses. */
#ifndef DECODER_HEAP_GRAPH_BUILDER_H
#define DECODER_HEAP_GRAPH_BUILDER_H

#include "decoder/heap/graph.h"

struct graph_builder *graph_builder_new(struct catalog *catalog);
void graph_builder_free(struct graph_builder *builder);

/* The number by which references name that field. */
guint32 graph_builder_link(struct graph_builder *builder, const char *field);

void graph_builder_root(struct graph_builder *builder, struct heap_root root, guint64 object);

/* References and entries belong to the last object. These fail beyond GRAPH_SIZE_LIMIT. */
gboolean graph_builder_object(struct graph_builder *builder, guint64 address,
                              const struct symbol *class, guint64 size, const struct stack *origin);
gboolean graph_builder_reference(struct graph_builder *builder, guint32 link, guint64 target);
void graph_builder_entry(struct graph_builder *builder, guint64 key, guint64 value,
                         gboolean in_table);

/* Frees BUILDER. Addresses that lead to no object are dropped: conservative roots may be any
 * number. */
struct heap_graph *graph_builder_finish(struct graph_builder *builder);

#endif
