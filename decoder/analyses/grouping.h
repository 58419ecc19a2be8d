/* Sums methods and classes by their assembly or namespace, for --group. A group is a symbol that
 * takes the place of its members, so every ranking and output works on groups unchanged. */
#ifndef DECODER_ANALYSES_GROUPING_H
#define DECODER_ANALYSES_GROUPING_H

#include "decoder/analyses/filter.h"
#include "decoder/analyses/topics.h"

/* As --group spells them. GROUP_NOTHING has none. */
extern const char *const grouping_names[GROUPING_COUNT];

/* Call it once the symbols have their roles. */
struct code_groups *code_groups_new(struct catalog *catalog, enum grouping grouping);
void code_groups_free(struct code_groups *groups);

/* Native code is grouped by its library, and a mark such as [GC] stands for itself. */
const struct symbol *group_of_method(struct code_groups *groups, const struct symbol *method);

/* Differs from the group of the same name for methods, so that no viewer adds the two up. */
const struct symbol *group_of_class(struct code_groups *groups, const struct symbol *class);

/* Spans have neither an assembly nor a namespace, and pauses are named by the decoder. */
static inline gboolean topic_can_be_grouped(const struct topic *topic)
{
    return topic->id != TOPIC_SPANS && topic_metric_count(topic) > 0;
}

/* What a frame of the topic's stacks is, such as "method", "span" or "assembly". */
static inline const char *frame_noun(const struct topic *topic, enum grouping grouping)
{
    if (grouping && topic_can_be_grouped(topic))
        return grouping_names[grouping];
    return topic_has(topic, TOPIC_BY_CLASS) ? "method" : topic->subject;
}

static inline gboolean topic_has_stacks_of_classes(const struct topic *topic)
{
    return topic_has(topic, TOPIC_BY_CLASS) && topic_has(topic, TOPIC_SHOWS_STACKS);
}

/* For such a topic, the layout of a table that ranks the groups of its frames, with their totals.
 */
struct topic layout_by_frame(const struct topic *topic, enum grouping grouping);

/* Replaces the frames of an array of tallies. Neighbouring frames of one group become one. */
void group_frames(struct code_groups *groups, const GPtrArray *tallies);
void group_classes(struct code_groups *groups, const GPtrArray *tallies);

#endif
