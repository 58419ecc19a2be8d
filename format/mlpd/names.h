/* A number for each distinct name. MLPD's pointers are these numbers, so that a method or class is
 * one row in a report however often the log defines it. */
#ifndef FORMAT_MLPD_NAMES_H
#define FORMAT_MLPD_NAMES_H

#include "format/mlpd/pages.h"

#include <stdint.h>

enum name_kind {
    NAME_TEXT,
    NAME_METHOD,
    NAME_NATIVE,
    NAME_CLASS,
    NAME_COUNTER,
    NAME_ROOT, /* plus an enum root_kind */
};

struct name {
    uint32_t next; /* the next name in its hash bucket, or 0 */
    uint32_t kind;
    uint64_t scope; /* tells equal texts apart, such as a class's image */
    size_t text_offset;
    bool is_written;
    bool has_fraction;   /* of a counter: its values are written as doubles */
    uint64_t last_value; /* of a counter */
    uint64_t code_size;  /* of a method */
};

struct name_table {
    struct pages names;
    struct pages texts;
    struct pages buckets;
    uint32_t count; /* numbers are from 1 to this */
    size_t text_size;
};

/* Returns the name's number, adding it if it is new, or 0 if memory has run out. TEXT must not
 * point into the table, which may move. */
uint32_t name_number(struct name_table *table, uint32_t kind, uint64_t scope, const char *text);
void name_table_free(struct name_table *table);

/* NUMBER must not be 0. The pointer is valid until the next name is added. */
static inline struct name *name_at(const struct name_table *table, uint32_t number)
{
    return (struct name *)table->names.start + number;
}

/* Returns "" for the number 0. The pointer is valid until the next name is added. */
static inline const char *name_text(const struct name_table *table, uint32_t number)
{
    return number ? (const char *)table->texts.start + name_at(table, number)->text_offset : "";
}

#endif
