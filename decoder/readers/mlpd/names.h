/* What the pointers in an MLPD file stand for. Mono's profiler may use one before it defines it,
 * and reuses them after unloads. */
#ifndef DECODER_READERS_MLPD_NAMES_H
#define DECODER_READERS_MLPD_NAMES_H

#include "decoder/model/catalog.h"
#include "decoder/readers/mlpd/records.h"

struct mlpd_names *mlpd_names_new(struct catalog *catalog, guint version);
void mlpd_names_free(struct mlpd_names *names);

/* Call this twice for each record. When the record is read ahead, it defines only a pointer that
 * has no meaning yet. When it IS_IN_ORDER of time, it replaces any earlier meaning. */
void mlpd_names_define(struct mlpd_names *names, const struct record *record, gboolean is_in_order);

/* An image may be null. The others are the catalog's unknown if they are not defined. */
const struct image *mlpd_image(const struct mlpd_names *names, guint64 image);
const struct symbol *mlpd_class(struct mlpd_names *names, guint64 vtable);
const struct symbol *mlpd_method(struct mlpd_names *names, guint64 method);

/* METHODS are outermost first. The allocator's wrappers are left out, as logprof's own stacks leave
 * them. */
const struct stack *mlpd_stack(struct mlpd_names *names, const guint64 *methods, guint count,
                               gboolean is_cut);

gboolean mlpd_names_any_undefined(const struct mlpd_names *names);

#endif
