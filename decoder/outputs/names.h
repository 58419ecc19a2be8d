/* Methods and places as a reader of the source knows them. */
#ifndef DECODER_OUTPUTS_NAMES_H
#define DECODER_OUTPUTS_NAMES_H

#include "decoder/model/catalog.h"

/* Gives what C# compilers generate the name of the method it came from:
 * `App/<Fetch>c__async0:MoveNext ()` becomes `App:Fetch [async]`. The caller frees the result. */
char *readable_name(const struct symbol *method, gboolean with_parameters);

/* Appends " at FILE:LINE", without the file's folder, unless LOCATION is null. ALSO is as for
 * append_escaped(). */
void append_location(GString *out, const struct location *location, const char *also);

/* The same for METHOD's first line, in words that cannot be taken for the line of an event. */
void append_start(GString *out, const struct symbol *method);

#endif
