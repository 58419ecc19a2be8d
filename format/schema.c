#include "format/schema.h"

#include "format/rows.h"

#include <string.h>

#define FIELD_ENTRY(type, name) {FIELD_##type, #name},
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the fields are initializers. */
#define EVENT_ENTRY(code, name, fields) [code] = {#name, (const struct field_schema[]){fields{0}}},
const struct event_schema log_schema[EVENT_CODE_LIMIT] = {LOG_EVENTS(EVENT_ENTRY, FIELD_ENTRY)};

/* NOLINTBEGIN(bugprone-macro-parentheses): these expand to the terms of a sum. */
#define FIELD_SIZE(type, name) +1 + sizeof #name
#define EVENT_SIZE(code, name, fields) +2 + sizeof #name fields
/* NOLINTEND(bugprone-macro-parentheses) */
_Static_assert(LOG_EVENTS(EVENT_SIZE, FIELD_SIZE) <= SCHEMA_MAX_SIZE, "raise SCHEMA_MAX_SIZE");

static size_t field_count(const struct event_schema *event)
{
    size_t count = 0;
    while (event->name && event->fields[count].name)
        count++;
    return count;
}

size_t schema_encode(uint8_t *out)
{
    uint8_t *at = out;
    for (size_t code = 0; code < EVENT_CODE_LIMIT; code++) {
        const struct event_schema *event = &log_schema[code];
        if (!event->name)
            continue;
        at = row_put_text(wire_put_varint(at, code), event->name);
        at = wire_put_varint(at, field_count(event));
        for (const struct field_schema *field = event->fields; field->name; field++) {
            *at++ = (uint8_t)field->type;
            at = row_put_text(at, field->name);
        }
    }
    return (size_t)(at - out);
}

static bool decode_event(struct wire_input *in, struct stored_event *events)
{
    uint64_t code;
    uint64_t count;
    struct wire_input name;
    if (!wire_get_varint(in, &code) || code >= EVENT_CODE_LIMIT || !wire_get_counted(in, &name) ||
        !wire_get_varint(in, &count) || count > EVENT_FIELD_LIMIT)
        return false;

    struct stored_event *event = &events[code];
    *event = (struct stored_event){.declared = true, .field_count = (uint8_t)count};
    size_t known_count = field_count(&log_schema[code]);
    for (size_t i = 0; i < count; i++) {
        if (in->at == in->end)
            return false;
        event->types[i] = *in->at++;
        if (!wire_get_counted(in, &name) ||
            (i < known_count && event->types[i] != log_schema[code].fields[i].type))
            return false;
    }
    return true;
}

bool schema_decode(struct wire_input in, struct stored_event events[EVENT_CODE_LIMIT])
{
    memset(events, 0, EVENT_CODE_LIMIT * sizeof *events);
    while (in.at < in.end)
        if (!decode_event(&in, events))
            return false;
    return true;
}
