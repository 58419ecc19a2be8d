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
 * last piece of a rotated run, or the new run is rotated and so keeps what came before. */
bool earlier_log_is_kept(struct earlier_log log);

/* Renames that log and its tail file, to the next piece or to PATH.earlier-N. Sets errno on
 * failure. */
bool earlier_log_move_aside(const char *path, struct earlier_log log);

/* Where a log that did not end cleanly was moved to, or null. */
const char *earlier_log_new_name(void);

/* The numbers in the names of the finished pieces; both are 0 if there is none. */
struct piece_range {
    uint64_t oldest;
    uint64_t newest;
};
struct piece_range earlier_pieces(const char *path);

/* These two call no malloc. The second also removes the piece's tail file. */
void piece_name(char *name, size_t size, const char *path, uint64_t number);
void piece_remove(const char *path, uint64_t number);

#endif
