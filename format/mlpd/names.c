#include "format/mlpd/names.h"

#include <string.h>
#include <zlib.h>

static uint32_t *bucket_of(const struct name_table *table, uint64_t scope, const char *text)
{
    size_t hash = crc32_z((uint32_t)scope, (const Bytef *)text, strlen(text));
    return (uint32_t *)table->buckets.start + hash % (table->buckets.size / sizeof(uint32_t));
}

static void link_name(struct name_table *table, uint32_t number)
{
    struct name *name = name_at(table, number);
    uint32_t *bucket = bucket_of(table, name->scope, name_text(table, number));
    name->next = *bucket;
    *bucket = number;
}

static bool make_room(struct name_table *table, size_t text_size)
{
    size_t buckets_size = table->buckets.size;
    if (!pages_item(&table->names, table->count + 1, sizeof(struct name)) ||
        !pages_item(&table->texts, table->text_size + text_size, 1) ||
        !pages_item(&table->buckets, table->count, sizeof(uint32_t)))
        return false;
    if (table->buckets.size != buckets_size) {
        memset(table->buckets.start, 0, buckets_size);
        for (uint32_t number = 1; number <= table->count; number++)
            link_name(table, number);
    }
    return true;
}

uint32_t name_number(struct name_table *table, uint32_t kind, uint64_t scope, const char *text)
{
    uint32_t number = table->count > 0 ? *bucket_of(table, scope, text) : 0;
    for (; number; number = name_at(table, number)->next)
        if (name_at(table, number)->kind == kind && name_at(table, number)->scope == scope &&
            strcmp(name_text(table, number), text) == 0)
            return number;

    size_t size = strlen(text) + 1;
    if (!make_room(table, size))
        return 0;
    number = ++table->count;
    *name_at(table, number) =
        (struct name){.kind = kind, .scope = scope, .text_offset = table->text_size};
    memcpy((char *)table->texts.start + table->text_size, text, size);
    table->text_size += size;
    link_name(table, number);
    return number;
}

void name_table_free(struct name_table *table)
{
    pages_free(&table->names);
    pages_free(&table->texts);
    pages_free(&table->buckets);
}
