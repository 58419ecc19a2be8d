/* The bytes of a file or pipe, gzipped or not, read once from front to back. Long reads show their
 * progress if standard error is a terminal. */
#ifndef DECODER_MODEL_INPUT_H
#define DECODER_MODEL_INPUT_H

#include <glib.h>
#include <zlib.h>

struct input {
    const char *name;
    const char *path;  /* null for standard input */
    guint64 offset;    /* of the next byte */
    const char *error; /* why a read failed; the input ends there */

    int fd;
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

/* As input_open(), for a file that is open already. It is read from its start. FD stays the
 * caller's. */
gboolean input_open_held(struct input *input, const char *path, int fd, gboolean show_progress,
                         GError **error);

/* Takes in what a file has gained since it was opened. If it STILL_GROWS, perhaps as fast as it is
 * read, the input ends about where the file does now. */
void input_catch_up(struct input *input, gboolean still_grows);

/* Returns the next bytes, valid until the next peek. AVAILABLE is below WANTED only at the end. */
const guint8 *input_peek(struct input *input, gsize wanted, gsize *available);

/* Passes over bytes that were peeked. */
void input_skip(struct input *input, gsize count);

#endif
