/* What `logprof symbols` prints as text. */
#ifndef DECODER_OUTPUTS_TEXT_SYMBOLS_H
#define DECODER_OUTPUTS_TEXT_SYMBOLS_H

#include "decoder/symbols/search.h"

#include <stdio.h>

void print_symbol_file(FILE *out, const struct symbol_file *file);
void print_logged_image(FILE *out, const struct image *image);
void print_symbol_findings(FILE *out, const struct image *image, struct symbol_search *search);

/* A line for each sequence point. Goes on past a damaged method, and then fails. */
gboolean print_points(FILE *out, const struct symbol_file *file, GError **error);

/* The lines of a perf map, for an image of SIZE bytes, or of any size if that is 0, at ADDRESS. */
void print_perf_map(FILE *out, const struct r2r_map *map, guint64 address, guint64 size);

#endif
