/* The successive names of a thread. Work belongs to the name that the thread had at the time, so
 * each of its names has a struct thread of its own, with the same id. A name that comes back gets
 * the same one again. */
#ifndef DECODER_MODEL_THREAD_NAMES_H
#define DECODER_MODEL_THREAD_NAMES_H

#include "decoder/model/recording.h"

/* THREAD is called NAME from TIME_NS on. Renames must come in the order of their times. */
void thread_rename(struct thread *thread, struct recording *recording, struct catalog *catalog,
                   const char *name, guint64 time_ns);

/* Replaces the thread's latest name, also for the time that has passed under it. */
void thread_correct_name(struct thread *thread, struct catalog *catalog, const char *name);

/* Returns THREAD under the name that it had at TIME_NS. */
struct thread *thread_at(const struct thread *thread, guint64 time_ns);

/* Returns the time of the first rename after TIME_NS, or G_MAXUINT64 if there is none. */
guint64 thread_next_rename(const struct thread *thread, guint64 time_ns);

/* Appends THREAD to LIST under each of its names, in the order of their first use. */
void thread_list_names(const struct thread *thread, GPtrArray *list);

#endif
