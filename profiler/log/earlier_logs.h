/* What earlier runs have left under a log's name. Each PATH is that of the file, not of a link. */
#ifndef PROFILER_LOG_EARLIER_LOGS_H
#define PROFILER_LOG_EARLIER_LOGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct earlier_log {
    bool is_piece; /* others came before it */
    bool ended_cleanly;
};

/* Reads the start and the end of the log at PATH. */
struct earlier_log earlier_log_inspect(const char *path);

/* Whether LOG must not be replaced: it is the evidence of a crash or a kill, or the
 * last piece of a rotated run, or the new run ROTATES and so keeps what came before. */
bool earlier_log_is_kept(struct earlier_log log, bool rotates);

/* Renames that log and its tail file, to the next piece or to PATH.earlier-N. Sets errno on
 * failure. */
bool earlier_log_move_aside(const char *path, struct earlier_log log, bool rotates);

/* Where a log that did not end cleanly was moved to, or null. */
const char *earlier_log_new_name(void);
void earlier_log_forget(void); /* at the end of a recording */

/* The numbers in the names of the finished pieces; both are 0 if there is none. */
struct piece_range {
    uint64_t oldest;
    uint64_t newest;
};
struct piece_range earlier_pieces(const char *path);

/* Calls no malloc. */
void piece_name(char *name, size_t size, const char *path, uint64_t number);

/* Removes the piece and its tail file, unless it is no log. Calls no malloc. */
void piece_remove(const char *path, uint64_t number);

#endif
