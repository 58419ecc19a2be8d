/* The recorder's side of format/tail.h. While there is no tail file, these functions do nothing or
 * fail, except for tail_create(). */
#ifndef PROFILER_BUFFERS_TAIL_H
#define PROFILER_BUFFERS_TAIL_H

#include "format/tail.h"

/* LOG_PATH is absolute. Returns whether there is a tail file now. */
bool tail_create(const char *log_path, uint64_t run, bool is_sampling);
bool tail_exists(void);

/* Returns zeroed memory for a buffer, or null. It leaves much of the file system to others, and
 * more if SPARINGLY. Takes no lock and does not call malloc. The caller unmaps the memory, but not
 * before tail_release(). */
void *tail_map(size_t size, bool sparingly);

/* Counts a buffer from tail_map() that has been given its header. */
void tail_note_buffer(void);

/* Notes that some buffer is not in the tail file, so that a kill would lose its events. */
void tail_note_partial(void);

/* For the writer, after it has read from a buffer. Once the file has been truncated, the buffers
 * are ordinary memory, and hold nothing that was put there before this returned true. */
bool tail_was_truncated(void);

/* Also for the writer. */
void tail_note_checkpoint(struct tail_checkpoint checkpoint);
void tail_note_written(uint64_t piece, uint32_t chunks);
void tail_remove(void);

/* Closes the file, once no other thread can call the functions above. Its buffers become ordinary
 * memory, and tail_create() may be called again. */
void tail_release(void);

#endif
