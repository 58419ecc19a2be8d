#include "decoder/outputs/escape.h"

#include <string.h>

/* Whether a terminal or viewer would obey the character rather than show it. */
static gboolean is_control(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    gboolean reorders = (character >= 0x202A && character <= 0x202E) ||
                        (character >= 0x2066 && character <= 0x2069);
    return reorders || type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

void append_escaped(GString *out, const char *text, const char *also)
{
    while (*text) {
        if (g_ascii_isprint(*text) && !strchr(also, *text)) {
            g_string_append_c(out, *text++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (character < 0x80 || !g_unichar_validate(character)) {
            g_string_append_printf(out, "\\x%02x", (guchar)*text++);
            continue;
        }
        if (is_control(character))
            g_string_append_printf(out, "\\u%04x", character);
        else
            g_string_append_unichar(out, character);
        text = g_utf8_next_char(text);
    }
}

void print_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) line = g_string_new(NULL);
    append_escaped(line, text, "");
    fprintf(out, "%s\n", line->str);
}

void print_sentences(FILE *out, const char *lead, GPtrArray *sentences)
{
    for (guint i = 0; i < sentences->len; i++)
        print_line(out, "%s%s", lead, (const char *)g_ptr_array_index(sentences, i));
    g_ptr_array_unref(sentences);
}
