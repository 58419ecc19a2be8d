#include "decoder/symbols/source_text.h"

#include "decoder/symbols/symbol_file.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    SOURCE_SIZE_LIMIT = 16 << 20
};

#define UTF8_MARK "\xEF\xBB\xBF"

/* Reads no more than the size that the file states. That is 0 for the files in /proc, some of
 * which never end. */
static GString *read_whole(int descriptor, gsize size)
{
    GString *content = g_string_set_size(g_string_new(NULL), size);
    gsize done = 0;
    while (done < size) {
        ssize_t count = read(descriptor, content->str + done, size - done);
        if (count <= 0)
            break;
        done += (gsize)count;
    }
    return g_string_truncate(content, done);
}

static gboolean has_checksum(const char *mark, const char *bytes, gsize size,
                             struct source_checksum wanted)
{
    static const GChecksumType types[] = {[CHECKSUM_MD5] = G_CHECKSUM_MD5,
                                          [CHECKSUM_SHA1] = G_CHECKSUM_SHA1,
                                          [CHECKSUM_SHA256] = G_CHECKSUM_SHA256};
    g_autoptr(GChecksum) checksum = g_checksum_new(types[wanted.algorithm]);
    g_checksum_update(checksum, (const guchar *)mark, -1);
    g_checksum_update(checksum, (const guchar *)bytes, (gssize)size);
    guint8 digest[32];
    gsize digest_size = sizeof digest;
    g_checksum_get_digest(checksum, digest, &digest_size);
    return digest_size == wanted.digest.size &&
           memcmp(digest, wanted.digest.bytes, digest_size) == 0;
}

static gboolean matches_with_either_mark(const GString *content, struct source_checksum wanted)
{
    gsize skipped = g_str_has_prefix(content->str, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    return has_checksum("", content->str + skipped, content->len - skipped, wanted) ||
           has_checksum(UTF8_MARK, content->str + skipped, content->len - skipped, wanted);
}

static gboolean matches_with_endings(const GString *content, const char *ending,
                                     struct source_checksum wanted)
{
    g_autoptr(GString) changed = g_string_sized_new(content->len);
    for (const char *at = content->str; at < content->str + content->len; at++) {
        if (*at == '\n')
            g_string_append(changed, ending);
        else if (*at != '\r' || at[1] != '\n')
            g_string_append_c(changed, *at);
    }
    return matches_with_either_mark(changed, wanted);
}

/* Like the compilers, it goes by the byte order mark, and else tries UTF-8 and then a code page. */
static char *decode(const GString *content)
{
    const char *bytes = content->str;
    gboolean has_mark = g_str_has_prefix(bytes, UTF8_MARK);
    const char *encoding = NULL;
    if (g_str_has_prefix(bytes, "\xFF\xFE") || g_str_has_prefix(bytes, "\xFE\xFF"))
        encoding = "UTF-16";
    else if (!has_mark && !g_utf8_validate_len(bytes, content->len, NULL))
        encoding = "WINDOWS-1252";
    gsize size = 0;
    g_autofree char *converted =
        encoding ? g_convert(bytes, (gssize)content->len, "UTF-8", encoding, NULL, &size, NULL)
                 : NULL;
    if (converted)
        return g_utf8_make_valid(converted, (gssize)size);
    gsize skipped = has_mark ? strlen(UTF8_MARK) : 0;
    return g_utf8_make_valid(bytes + skipped, (gssize)(content->len - skipped));
}

/* C# also ends a line at a lone CR, and at Unicode's next line, line and paragraph separators. */
static GPtrArray *split_lines(const char *text)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const char *start = text;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character != '\n' && character != '\r' && character != 0x85 && character != 0x2028 &&
            character != 0x2029)
            continue;
        g_ptr_array_add(lines, g_strndup(start, (gsize)(at - start)));
        at += character == '\r' && at[1] == '\n';
        start = g_utf8_next_char(at);
    }
    if (*start)
        g_ptr_array_add(lines, g_strdup(start));
    return lines;
}

/* A log may come with its own symbol files. These could name any file, and guess the checksum of a
 * short one, such as a file with a password. */
static gboolean is_named_like_source(const char *path)
{
    return g_regex_match_simple(
        "\\.(cs|csx|vb|fs|fsi|fsx|cshtml|vbhtml|razor|as[acp]x|a?xaml|tt|il|boo|jay|fs[ly])\\z",
        path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

enum source_state read_source_text(const char *path, struct source_checksum checksum,
                                   GPtrArray **lines)
{
    if (checksum.algorithm == CHECKSUM_NONE)
        return SOURCE_NO_CHECKSUM;
    g_autofree char *real_path = realpath(path, NULL);
    if (!real_path)
        return SOURCE_MISSING;
    if (!is_named_like_source(real_path))
        return SOURCE_NOT_SOURCE;
    struct stat status;
    int descriptor = open_regular_file(real_path, &status);
    if (descriptor < 0)
        return SOURCE_UNREADABLE;
    g_autoptr(GString) content =
        status.st_size <= SOURCE_SIZE_LIMIT ? read_whole(descriptor, (gsize)status.st_size) : NULL;
    close(descriptor);
    if (!content)
        return SOURCE_UNREADABLE;
    if (!matches_with_either_mark(content, checksum) &&
        !matches_with_endings(content, "\n", checksum) &&
        !matches_with_endings(content, "\r\n", checksum))
        return SOURCE_DIFFERS;
    g_autofree char *text = decode(content);
    *lines = split_lines(text);
    return SOURCE_MATCHES;
}
