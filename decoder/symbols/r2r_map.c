/* Each line has an RVA and a size in hexadecimal, and then a name. The header is made of lines of
 * the same form, with reserved RVAs. */
#include "decoder/symbols/r2r_map.h"

#include "decoder/model/error.h"
#include "decoder/model/order.h"

#define BLANKS " \t"
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* The header's lines have the RVAs FFFFFFFF, FFFFFFFE and so on, in this order. */
enum header_line {
    HEADER_SIGNATURE,
    HEADER_VERSION,
    HEADER_OS,
    HEADER_ARCHITECTURE,
    HEADER_ABI,
    HEADER_LINE_LIMIT = 256,
};

enum {
    KNOWN_VERSION = 1,
    MAP_SIZE_LIMIT = 512 << 20,
    RECOGNIZED_WITHIN = 1024,
};

/* Returns the text as UTF-8 without a byte order mark, or null if it is empty or invalid UTF-16. */
static char *to_utf8(struct span bytes)
{
    if (span_starts_with(bytes, "\xFF\xFE", 2) || span_starts_with(bytes, "\xFE\xFF", 2))
        return g_convert((const char *)bytes.bytes, (gssize)bytes.size, "UTF-8", "UTF-16",
                         &(gsize){0}, NULL, NULL);
    if (span_starts_with(bytes, "\xEF\xBB\xBF", 3))
        bytes = span_from(bytes, 3);
    return bytes.size ? g_utf8_make_valid((const char *)bytes.bytes, (gssize)bytes.size) : NULL;
}

/* Reads a number and the blanks after it, of which there must be at least one. */
static gboolean take_hex(char **line, guint32 *number)
{
    char *end;
    if (!g_ascii_isxdigit(**line))
        return FALSE;
    guint64 value = g_ascii_strtoull(*line, &end, 16);
    *number = (guint32)value;
    *line = end + strspn(end, BLANKS);
    return value <= G_MAXUINT32 && *line != end;
}

static guint32 header_line_of(guint32 rva)
{
    return G_MAXUINT32 - rva;
}

gboolean r2r_map_recognize(struct span bytes)
{
    g_autofree char *start = to_utf8(span_part(bytes, 0, MIN(bytes.size, RECOGNIZED_WITHIN)));
    char *line = start ? g_strchug(start) : NULL;
    guint32 rva;
    return line && take_hex(&line, &rva) && header_line_of(rva) < HEADER_LINE_LIMIT;
}

static gboolean take_signature(struct r2r_map *map, const char *value)
{
    g_autofree char *upper = g_ascii_strup(value, -1);
    size_t length = strlen(upper);
    gboolean is_valid = length == SIGNATURE_TEXT_SIZE - 1 && strspn(upper, HEX_DIGITS) == length;
    gboolean conflicts = *map->signature && !g_str_equal(map->signature, upper);
    if (!is_valid || conflicts)
        return FALSE;
    g_strlcpy(map->signature, upper, sizeof map->signature);
    return TRUE;
}

static gboolean take_header(struct r2r_map *map, guint32 line, const char *value)
{
    guint32 *numbers[] = {[HEADER_VERSION] = &map->version,
                          [HEADER_OS] = &map->os,
                          [HEADER_ARCHITECTURE] = &map->architecture,
                          [HEADER_ABI] = &map->abi};
    if (line == HEADER_SIGNATURE)
        return take_signature(map, value);
    if (line >= G_N_ELEMENTS(numbers))
        return TRUE;
    guint64 number;
    if (!g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT32, &number, NULL))
        return FALSE;
    *numbers[line] = (guint32)number;
    return TRUE;
}

static gboolean take_line(struct r2r_map *map, char *line, guint number, GError **error)
{
    struct r2r_method method;
    if (!take_hex(&line, &method.rva) || !take_hex(&line, &method.size))
        return FAIL(error, "line %u is not an RVA, a size and a name", number);
    method.name = line;
    guint32 header_line = header_line_of(method.rva);
    if (header_line < HEADER_LINE_LIMIT) {
        if (!take_header(map, header_line, line))
            return FAIL(error, "line %u has the bad or conflicting header value '%.40s'", number,
                        line);
    } else if (method.size > 0) {
        g_array_append_val(map->methods, method);
    }
    return TRUE;
}

/* Terminates LINE at its CR, LF or CR LF, and returns the start of the next line. */
static char *split_line(char *line)
{
    char *end = line + strcspn(line, "\r\n");
    if (*end == '\0')
        return end;
    char *next = end[0] == '\r' && end[1] == '\n' ? end + 2 : end + 1;
    *end = '\0';
    return next;
}

DEFINE_ORDER(by_rva, r2r_method, rva, ASCENDING)

gboolean r2r_map_open(struct r2r_map *map, struct span bytes, GError **error)
{
    if (bytes.size > MAP_SIZE_LIMIT)
        return FAIL(error, "it is over 512 MiB");
    map->methods = g_array_new(FALSE, FALSE, sizeof(struct r2r_method));
    map->text = to_utf8(bytes);
    guint number = 1;
    for (char *next = map->text; next && *next; number++) {
        char *line = next;
        next = split_line(line);
        g_strstrip(line);
        if (*line && !take_line(map, line, number, error))
            return FALSE;
    }
    if (!*map->signature)
        return FAIL(error, "it has no signature line");
    if (map->version != KNOWN_VERSION)
        return FAIL(error, "it is of version %u, and only %d is known", map->version,
                    KNOWN_VERSION);
    g_array_sort(map->methods, by_rva);
    return TRUE;
}

void r2r_map_clear(struct r2r_map *map)
{
    g_clear_pointer(&map->methods, g_array_unref);
    g_clear_pointer(&map->text, g_free);
}

const struct r2r_method *r2r_map_find(const struct r2r_map *map, guint64 rva)
{
    if (map->methods->len == 0)
        return NULL;
    /* A binary search for the last method that starts at or before RVA. */
    const struct r2r_method *method = &g_array_index(map->methods, struct r2r_method, 0);
    for (guint count = map->methods->len; count > 1; count -= count / 2)
        method += method[count / 2].rva <= rva ? count / 2 : 0;
    return rva >= method->rva && rva - method->rva < method->size ? method : NULL;
}

#define NAME_OF(number, names) ((names)[(number) < G_N_ELEMENTS(names) ? (number) : 0])

const char *r2r_map_os(const struct r2r_map *map)
{
    static const char *const names[] = {"unknown", "Windows", "Linux",   "macOS",   "FreeBSD",
                                        "NetBSD",  "SunOS",   "OpenBSD", "browser", "WASI"};
    return NAME_OF(map->os, names);
}

const char *r2r_map_architecture(const struct r2r_map *map)
{
    static const char *const names[] = {"unknown", "ARM",       "ARM64",       "x64",
                                        "x86",     "RISC-V 64", "LoongArch64", "Wasm"};
    return NAME_OF(map->architecture, names);
}

const char *r2r_map_abi(const struct r2r_map *map)
{
    static const char *const names[] = {"unknown", "default", "armel"};
    return NAME_OF(map->abi, names);
}
