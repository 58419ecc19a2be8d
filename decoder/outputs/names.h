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

/* As name_without_parameters(), and also without the namespace and generic arguments. */
char *name_without_namespace(const struct symbol *method);

/* Appends a short name and where to look, as in "Invoices:Render (Invoices.cs:12)". Without LINE,
 * that is where the method starts or, for a native function, its library. */
void append_method_at(GString *out, const struct symbol *method, const struct location *line);

/* The part of that after the name. */
void append_whereabouts(GString *out, const struct symbol *method, const struct location *line);

#endif
