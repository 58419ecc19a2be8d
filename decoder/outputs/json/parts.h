/* What the JSON outputs have in common. */
#ifndef DECODER_OUTPUTS_JSON_PARTS_H
#define DECODER_OUTPUTS_JSON_PARTS_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

extern const char *const json_measure_names[MEASURE_LIMIT];

/* Adds `complete`, `problems`, `notes` and `symbol_mismatches`. */
void json_add_caveats(JsonObject *root, const struct profile *profile);

/* Sets KEY to the symbol's name, and sets `assembly`. */
void json_set_symbol(JsonObject *object, const char *key, const struct symbol *symbol);

/* Adds an object of bytes by heap. It leaves out the heaps whose value is OMITTED. */
void json_add_heaps(JsonObject *object, const char *key, const guint64 heaps[HEAP_COUNT],
                    guint64 omitted);

/* Adds `frames`, innermost first, and `locations` if any frame has one. */
void json_add_frames(JsonObject *object, const struct stack *stack);

/* Sets nothing for a null LOCATION. */
void json_set_location(JsonObject *object, const struct location *location);

/* Adds an object with a key for each struct named_value. The values of a repeated name are joined
 * with commas. */
void json_add_named_values(JsonObject *parent, const char *key, const GArray *values);

#endif
