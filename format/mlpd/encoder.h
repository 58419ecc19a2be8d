/* Turns a log's rows into an MLPD file of version 17, for the export and for the module that
 * replaces Mono's log profiler. Only mlpd_encoder_new() and mlpd_encoder_free() call malloc, and no
 * function takes a lock. */
#ifndef FORMAT_MLPD_ENCODER_H
#define FORMAT_MLPD_ENCODER_H

#include "format/mlpd/choices.h"
#include "format/rows.h"

/* Returns null if memory has run out. */
struct mlpd_encoder *mlpd_encoder_new(const struct mlpd_header_fields *preface,
                                      struct mlpd_output outlet);
void mlpd_encoder_free(struct mlpd_encoder *encoder);
void mlpd_encoder_limit(struct mlpd_encoder *encoder, struct mlpd_limits limits);

/* Sets the thread of the rows that follow, and the epoch that their ids belong to. */
void mlpd_encoder_select(struct mlpd_encoder *encoder, uint32_t epoch, uint32_t thread);

/* Encodes one row. Its addresses must be absolute (see format/steps.h), its durations in
 * nanoseconds, and its texts not null. */
void mlpd_encoder_take(struct mlpd_encoder *encoder, enum event_code code, uint64_t time_ns,
                       const union any_row *row);

/* Writes out everything so far, with an event that promises readers that nothing earlier than
 * TIME_NS follows. The phases of a pause that is under way are the one exception. */
void mlpd_encoder_sync(struct mlpd_encoder *encoder, uint64_t time_ns);

/* Ends the file. Unless WHOLE is set, the event that marks a clean shutdown is left out. */
void mlpd_encoder_finish(struct mlpd_encoder *encoder, uint64_t time_ns, bool whole);

/* Once memory has run out, no more rows are written. */
bool mlpd_encoder_has_failed(const struct mlpd_encoder *encoder);

#endif
