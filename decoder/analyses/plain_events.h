/* Reads the event that a topic names, with no code of the topic's own.
 *
 * The types of the event's fields tell where its stack and class are: in a STACK and a CLASS, or in
 * a SITE. A FRAME counts as a stack of one method. A THREAD names the thread that the event is
 * about, where that is not the one that wrote it. The topic's metrics tell which fields hold
 * amounts. In a topic whose rows are methods, a CLASS is the route, which event_operation() reads.
 */
#ifndef DECODER_ANALYSES_PLAIN_EVENTS_H
#define DECODER_ANALYSES_PLAIN_EVENTS_H

#include "decoder/analyses/topics.h"
#include "decoder/model/dispatcher.h"

typedef void topic_handler(const struct topic *topic, const struct event *event, gpointer data);

/* Has HANDLER called for each event that TOPIC names. */
void subscribe_to_topic(struct dispatcher *events, const struct topic *topic,
                        topic_handler *handler, gpointer data);

/* The cell has a count of 1. */
struct cell read_plain_event(const struct topic *topic, const struct event *event,
                             struct catalog *catalog);

#endif
