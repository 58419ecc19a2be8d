/* The HTML file: the page's markup, style and script around its data. */
#ifndef DECODER_PAGE_DOCUMENT_H
#define DECODER_PAGE_DOCUMENT_H

#include "decoder/outputs/json/json.h"

void write_document(FILE *out, JsonObject *data);

#endif
