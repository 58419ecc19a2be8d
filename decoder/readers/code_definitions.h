/* Takes the rows that define images and frames, and finds their names and lines in symbol files. */
#ifndef DECODER_READERS_CODE_DEFINITIONS_H
#define DECODER_READERS_CODE_DEFINITIONS_H

#include "decoder/readers/id_tables.h"

/* What the id of a frame stands for. Events point to its first member. */
struct defined_frame {
    struct frame frame;
    const struct image *image; /* with the token, finds a method's lines; may be null */
    guint64 token;
};

struct code_definitions {
    struct catalog *catalog;
    struct id_tables *ids;
    struct native_symbols *natives;
    struct managed_symbols *managed;
};

struct code_definitions code_definitions_new(const struct reading *reading,
                                             struct recording *recording, struct id_tables *ids);

/* Call this at the end of the log. */
void code_definitions_clear(struct code_definitions *code);

/* Each fails as id_tables_define() does. */
gboolean apply_image_row(struct code_definitions *code, const struct event *event);
gboolean apply_method_row(struct code_definitions *code, const struct event *event);
gboolean apply_line_frame_row(struct code_definitions *code, const struct event *event);
gboolean apply_native_frame_row(struct code_definitions *code, const struct event *event);

#endif
