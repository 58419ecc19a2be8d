/* The table of events as data, and the form in which every log carries it. */
#ifndef FORMAT_SCHEMA_H
#define FORMAT_SCHEMA_H

#include "format/events.h"
#include "format/wire.h"

struct field_schema {
    enum field_type type;
    const char *name; /* null after an event's last field */
};

struct event_schema {
    const char *name; /* null for a code that this release does not know */
    const struct field_schema *fields;
};

extern const struct event_schema log_schema[EVENT_CODE_LIMIT];

enum {
    SCHEMA_MAX_SIZE = 8192
};

/* Writes this release's schema, at most SCHEMA_MAX_SIZE bytes, and returns its size. */
size_t schema_encode(uint8_t *out);

/* The field types of one event, as some log declares them. */
struct stored_event {
    bool declared;
    uint8_t field_count;
    uint8_t types[EVENT_FIELD_LIMIT];
};

/* Fills EVENTS, indexed by code. Fails if the bytes are malformed or contradict log_schema. */
bool schema_decode(struct wire_input in, struct stored_event events[EVENT_CODE_LIMIT]);

#endif
