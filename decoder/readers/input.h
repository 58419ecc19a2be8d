/* The bytes of a file or pipe, gzipped or not, read once from front to back. Long reads show their
 * progress if standard error is a terminal. */
#ifndef DECODER_READERS_INPUT_H
#define DECODER_READERS_INPUT_H

#include <glib.h>
#include <zlib.h>

struct input {
    const char *name;
    const char *path;  /* null for standard input */
    guint64 offset;    /* of the next byte */
    const char *error; /* why a read failed; the input ends there */

    gzFile file;
    GByteArray *buffer;
    gsize start;
    gboolean at_end;
    guint64 size; /* 0 if unknown */
    gboolean ends_at_size;
    gint64 next_progress_us;
    gboolean progress_shown;
};

/* "-" is standard input. */
gboolean input_open(struct input *input, const char *path, gboolean show_progress, GError **error);
void input_close(struct input *input);

/* Ends a file about where it ended when it was opened, for one that may grow as fast as it is read.
 */
void input_ignore_growth(struct input *input);

/* Returns the next bytes, valid until the next peek. AVAILABLE is below WANTED only at the end. */
const guint8 *input_peek(struct input *input, gsize wanted, gsize *available);

/* Passes over bytes that were peeked. */
void input_skip(struct input *input, gsize count);

#endif
