/* Keeps names from the profiled program from acting on whatever shows them. */
#ifndef DECODER_OUTPUTS_ESCAPE_H
#define DECODER_OUTPUTS_ESCAPE_H

#include <glib.h>
#include <stdio.h>

/* Appends TEXT with \xNN or \uNNNN in place of invalid bytes, control characters, characters that
 * break or reorder a line, and the ASCII characters in ALSO. */
void append_escaped(GString *out, const char *text, const char *also);

/* Prints one line, escaping all of it. */
void print_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints a line for each, after LEAD, and drops a reference to SENTENCES. */
void print_sentences(FILE *out, const char *lead, GPtrArray *sentences);

#endif
