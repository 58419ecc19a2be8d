/* One log, or one piece of a rotated one, and what is done when it cannot be written.
 * Only log_files_init() calls malloc. For one thread at a time, with failure signals held back. */
#ifndef PROFILER_LOG_LOG_FILE_H
#define PROFILER_LOG_LOG_FILE_H

#include "format/chunk.h"
#include "format/ending.h"
#include "format/facts.h"
#include "profiler/base/checked_fd.h"

struct log_file {
    struct checked_fd output; /* it has a path if it can be rewritten in place */
    struct log_facts facts;
    struct clock_pair origin;
    uint64_t lost_events; /* the caller keeps this up to date */
    bool is_piece;
    bool is_draft; /* a piece that is not in place yet; a failure prints no message */

    const char *cause; /* of the failure */
    uint64_t size;     /* of the whole chunks written */
    uint64_t produced; /* what the size would be if nothing had failed; an estimate */
    uint64_t opening_size;
    uint64_t committed;       /* events given to it */
    uint64_t unwritten;       /* those of them that came after a failure */
    uint64_t last_chunk_size; /* after a failure, of the one that did not fit */
    uint32_t sequence;
    bool ended;
};

/* Call the init before a recording's first log file, and the release after its last. */
bool log_files_init(void);
void log_files_release(void);

/* Writes the opening of a file whose first group of members is set. */
void log_file_begin(struct log_file *file);

/* After a failure this only counts the EVENTS. A file that has ended is ended again after the
 * chunk. Returns false, having done nothing, if the rows went with a tail file that was truncated.
 */
bool log_file_write(struct log_file *file, struct chunk chunk, const uint8_t *rows,
                    const uint8_t *marks, uint32_t events);

/* Notices what has been done to the file, and brings its facts up to date if FORCE or it has
 * failed. */
void log_file_refresh(struct log_file *file, bool force);

/* ENDING is null for a piece that another one follows. */
void log_file_end(struct log_file *file, struct clock_pair now, const struct ending *ending);

/* Whether it stopped for want of room, and there is now enough for the chunk that did not fit and
 * to go on for a while. */
bool log_file_can_resume(const struct log_file *file);

/* Takes chunks again. Returns the events that it has missed, which the caller is to count as lost.
 */
uint64_t log_file_resume(struct log_file *file);

/* Whether it has failed, and cannot even say how much is lost. */
bool log_file_cannot_count(const struct log_file *file);

/* Tells the user, unless that has been done for some trouble with the log before. Any thread. */
void log_complain(const char *name, const char *cause, const char *outcome);
void log_forget_complaint(void); /* for a new recording */

#endif
