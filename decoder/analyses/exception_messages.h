/* The commonest messages of exceptions, counted in bounded memory.
 *
 * Messages can hold private data. So they stay out of the catalog and the tallies, from which the
 * page, the exports and `diff` are made. */
#ifndef DECODER_ANALYSES_EXCEPTION_MESSAGES_H
#define DECODER_ANALYSES_EXCEPTION_MESSAGES_H

#include "decoder/analyses/stack_filter.h"
#include "decoder/model/dispatcher.h"

struct exception_message {
    const struct symbol *class;
    const struct thread *thread; /* null unless the filter has yet to judge it */
    char *text;                  /* valid UTF-8 */
    guint64 count;
};

struct exception_messages {
    GPtrArray *list;
    gboolean has_dropped; /* rare ones made room for others, so counts can be too low */

    GHashTable *set;
    const struct filter *filter;
    struct stack_filter *stack_filter;
};

void exception_messages_init(struct exception_messages *messages, struct dispatcher *events,
                             const struct filter *filter);
void exception_messages_clear(struct exception_messages *messages);

/* Applies the filter on threads, and puts the commonest messages first. */
void exception_messages_finish(struct exception_messages *messages);

/* Returns an array of messages for each class, in the order of their commonest ones. The caller
 * frees the outer array. */
GPtrArray *exception_messages_by_class(const struct exception_messages *messages);

#endif
