/* Methods and places as a reader of the source knows them. */
#ifndef DECODER_OUTPUTS_NAMES_H
#define DECODER_OUTPUTS_NAMES_H

#include "decoder/model/catalog.h"

/* Returns the source name of METHOD without its parameters. The caller frees it. */
char *name_without_parameters(const struct symbol *method);

/* Appends " at FILE:LINE", without the file's folder, unless LOCATION is null. ALSO is as for
 * append_escaped(). */
void append_location(GString *out, const struct location *location, const char *also);

/* Appends " (starts at FILE:LINE)" if that is known. The words keep it from being taken for the
 * line of an event. */
void append_start(GString *out, const struct symbol *method);

#endif
