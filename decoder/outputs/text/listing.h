/* A listing as a table of text. */
#ifndef DECODER_OUTPUTS_TEXT_LISTING_H
#define DECODER_OUTPUTS_TEXT_LISTING_H

#include "decoder/outputs/listing.h"

#include <stdio.h>

/* Prints up to LIMIT rows. */
void print_listing(FILE *out, const char *title, const struct listing *listing, guint limit);

#endif
