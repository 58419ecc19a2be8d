/* Turns a log's rows into an MLPD file of version 17, for the export and for the stand-in of Mono's
 * profiler. Only mlpd_encoder_new() and mlpd_encoder_free() call malloc, and none takes a lock. */
#ifndef FORMAT_MLPD_ENCODER_H
#define FORMAT_MLPD_ENCODER_H

#include "format/mlpd/choices.h"
#include "format/rows.h"

/* Null if memory has run out. */
struct mlpd_encoder *mlpd_encoder_new(const struct mlpd_preface *preface,
                                      struct mlpd_outlet outlet);
void mlpd_encoder_free(struct mlpd_encoder *encoder);
void mlpd_encoder_limit(struct mlpd_encoder *encoder, struct mlpd_limits limits);

/* Says whose rows follow, and in which epoch their ids hold. */
void mlpd_encoder_select(struct mlpd_encoder *encoder, uint32_t epoch, uint32_t thread);

/* Steps must be resolved, durations in nanoseconds, and texts not null. */
void mlpd_encoder_take(struct mlpd_encoder *encoder, enum event_code code, uint64_t time_ns,
                       const union any_row *row);

/* Tells readers that no earlier event follows, bar the phases of a pause that is under way, and
 * writes out all so far. */
void mlpd_encoder_sync(struct mlpd_encoder *encoder, uint64_t time_ns);

/* A file that is not WHOLE lacks the last event of a clean shutdown. */
void mlpd_encoder_finish(struct mlpd_encoder *encoder, uint64_t time_ns, bool whole);

/* Once memory has run out, no more rows are written. */
bool mlpd_encoder_has_failed(const struct mlpd_encoder *encoder);

#endif
