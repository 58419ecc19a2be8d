/* The report's plain lists, as typed columns. Each is built once, and text/listing.c and
 * json/listing.c render it. */
#ifndef DECODER_OUTPUTS_LISTING_H
#define DECODER_OUTPUTS_LISTING_H

#include "decoder/analyses/profile.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_ID, /* a number that is shown without separators */
    COLUMN_COUNT,
    COLUMN_TIME,     /* in nanoseconds; G_MAXUINT64 for an end that never came */
    COLUMN_BOOLEAN,  /* only in JSON */
    COLUMN_IDENTITY, /* only in JSON, where it has keys of its own */
};

struct column {
    enum column_type type;
    int text_width; /* the least, for COLUMN_TEXT */
    const char *json_key;
    const char *heading; /* null for a column that the text leaves out */
};

union value {
    guint64 number;
    const char *text;
    const struct image_identity *identity; /* may be null */
};

struct listing {
    const struct column *columns;
    guint column_count;
    GArray *values; /* union value, row after row */
};

/* Returns FALSE if the topic is not a plain list. Otherwise the caller clears LISTING. */
gboolean listing_build(struct listing *listing, const struct profile *profile, enum topic_id topic);
void listing_clear(struct listing *listing);

static inline guint listing_row_count(const struct listing *listing)
{
    return listing->values->len / listing->column_count;
}

/* Returns a value for each column. */
static inline const union value *listing_row(const struct listing *listing, guint row)
{
    return &g_array_index(listing->values, union value, (gsize)row * listing->column_count);
}

#endif
