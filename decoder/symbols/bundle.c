/* The executable holds a marker, and before it the offset of the list, or 0 if it is no bundle.
 * Numbers are little-endian, and a text has its length in front as a varint.
 *
 *     list:   u32 major, u32 minor, u32 count, text id, from version 2 on 40 more bytes, entries
 *     entry:  u64 offset, u64 size, from version 6 on u64 packed size (0 if stored), u8 type,
 *             text path
 */
#include "decoder/symbols/bundle.h"

#include "decoder/model/error.h"
#include "format/pe/inflate.h"

enum {
    VERSION_WITH_SETTINGS = 2,
    VERSION_WITH_PACKING = 6,
    SETTINGS_SIZE = 40,
};

static const guint8 marker[] = {0x8B, 0x12, 0x02, 0xB9, 0x6A, 0x61, 0x20, 0x38, 0x72, 0x7B, 0x93,
                                0x02, 0x14, 0xD7, 0xA0, 0x32, 0x13, 0xF5, 0xB9, 0xE6, 0xEF, 0xAE,
                                0x33, 0x18, 0xEE, 0x3B, 0x2D, 0xCE, 0x24, 0xB3, 0x6A, 0xAE};

struct entry {
    guint64 offset;
    guint64 size;
    guint64 packed_size;
    struct span path;
};

/* Once a read has passed the end of LIST, it has null bytes. */
static guint64 take_number(struct span *list, size_t size)
{
    guint64 number = span_number(*list, 0, size);
    *list = span_from(*list, size);
    return number;
}

static struct span take_text(struct span *list)
{
    if (!list->bytes)
        return *list;
    struct wire_input rest = {list->bytes, list->bytes + list->size};
    struct wire_input text;
    if (!wire_get_counted(&rest, &text))
        return *list = (struct span){0};
    *list = span_from(*list, (guint64)(rest.at - list->bytes));
    return (struct span){text.at, (size_t)(text.end - text.at)};
}

static struct entry take_entry(struct span *list, guint64 version)
{
    struct entry entry = {0};
    entry.offset = take_number(list, 8);
    entry.size = take_number(list, 8);
    if (version >= VERSION_WITH_PACKING)
        entry.packed_size = take_number(list, 8);
    take_number(list, 1);
    entry.path = take_text(list);
    return entry;
}

static guint64 offset_of_list(struct span file)
{
    const guint8 *found = file.bytes ? memmem(file.bytes, file.size, marker, sizeof marker) : NULL;
    return found ? span_number(file, (guint64)(found - file.bytes) - 8, 8) : 0;
}

static GBytes *content_of(GBytes *executable, struct span file, struct entry entry)
{
    if (entry.packed_size) {
        guint8 *bytes =
            inflate_exactly(span_part(file, entry.offset, entry.packed_size), entry.size);
        return bytes ? g_bytes_new_take(bytes, entry.size) : NULL;
    }
    return span_part(file, entry.offset, entry.size).bytes
               ? g_bytes_new_from_bytes(executable, entry.offset, entry.size)
               : NULL;
}

GBytes *bundle_extract(GBytes *executable, const char *name, GError **error)
{
    struct span file = {g_bytes_get_data(executable, NULL), g_bytes_get_size(executable)};
    guint64 offset = offset_of_list(file);
    if (offset == 0)
        return NULL;
    struct span list = span_from(file, offset);
    guint64 version = take_number(&list, 4);
    take_number(&list, 4);
    guint64 count = take_number(&list, 4);
    take_text(&list);
    list = span_from(list, version >= VERSION_WITH_SETTINGS ? SETTINGS_SIZE : 0);
    for (; count > 0 && list.bytes; count--) {
        struct entry entry = take_entry(&list, version);
        if (entry.path.size != strlen(name) || !span_starts_with(entry.path, name, strlen(name)))
            continue;
        GBytes *content = content_of(executable, file, entry);
        if (!content)
            (void)FAIL(error, "its %s is cut short or damaged", name);
        return content;
    }
    if (!list.bytes)
        (void)FAIL(error, "its list of files is cut short or damaged");
    return NULL;
}
