/* What the JSON outputs have in common. */
#ifndef DECODER_OUTPUTS_JSON_PARTS_H
#define DECODER_OUTPUTS_JSON_PARTS_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

/* `complete`, `problems` and `notes`. */
void json_add_caveats(JsonObject *root, const struct profile *profile);

/* KEY and `assembly`. */
void json_set_symbol(JsonObject *object, const char *key, const struct symbol *symbol);

/* Bytes by heap, without those that have OMITTED. */
void json_add_heaps(JsonObject *object, const char *key, const guint64 heaps[HEAP_COUNT],
                    guint64 omitted);

/* `frames`, innermost first. */
void json_add_frames(JsonObject *object, const struct stack *stack);

/* Sets nothing for a null LOCATION. */
void json_set_location(JsonObject *object, const struct location *location);

/* Rows with `count` and `stacks`, and `bytes` if that is what they are ranked BY. */
void json_append_classes_with_stacks(JsonArray *list, const struct tally *tally,
                                     const struct catalog *catalog, enum measure by, guint limit);

#endif
