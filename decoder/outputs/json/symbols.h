/* What `logprof symbols --json` prints: one object for each file. */
#ifndef DECODER_OUTPUTS_JSON_SYMBOLS_H
#define DECODER_OUTPUTS_JSON_SYMBOLS_H

#include "decoder/model/recording.h"
#include "decoder/outputs/json/json.h"
#include "decoder/symbols/search.h"

JsonObject *symbol_file_as_json(const struct symbol_file *file);
JsonObject *log_images_as_json(const struct recording *recording, const GPtrArray *images,
                               struct symbol_search *search);

/* The entries that name its symbol files. */
void json_add_identity(JsonObject *object, const struct image_identity *identity);

/* What was found for the image, and what was refused. */
void json_add_symbol_findings(JsonObject *object, const struct image *image,
                              struct symbol_search *search);

#endif
