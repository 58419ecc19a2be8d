#include "decoder/outputs/text/findings.h"

#include "decoder/findings/finding.h"
#include "decoder/outputs/escape.h"

enum {
    WIDTH = 100,
    INDENT = 5,
    LINE_LIMIT = 3
};

/* Returns the lines. A word that is too long for a line
 * stays whole. The caller frees them. */
static GPtrArray *wrap(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(NULL);
    append_escaped(escaped, text, "");
    g_auto(GStrv) words = g_strsplit(escaped->str, " ", -1);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word; word++) {
        gpointer *last = lines->len > 0 ? &lines->pdata[lines->len - 1] : NULL;
        char *longer = last ? g_strconcat(*last, " ", *word, NULL) : NULL;
        if (last && g_utf8_strlen(longer, -1) + INDENT <= WIDTH) {
            g_free(*last);
            *last = longer;
        } else {
            g_free(longer);
            g_ptr_array_add(lines, g_strdup(*word));
        }
    }
    return lines;
}

/* Where there is no room for both the cure and the command, the command stays. It is never wrapped,
 * as it must work when pasted. */
static void print_finding(FILE *out, guint number, const struct finding *finding)
{
    g_autofree char *with_cure = g_strconcat(finding->text, " ", finding->cure, NULL);
    GPtrArray *lines = wrap(with_cure);
    if (finding->command && lines->len >= LINE_LIMIT) {
        g_ptr_array_unref(lines);
        lines = wrap(finding->text);
    }
    fprintf(out, "  %u. ", number);
    for (guint i = 0; i < lines->len; i++)
        fprintf(out, "%*s%s\n", i > 0 ? INDENT : 0, "", (const char *)lines->pdata[i]);
    g_ptr_array_unref(lines);
    if (finding->command)
        print_line(out, "%*sNext: %s", INDENT, "", finding->command);
}

void print_findings(FILE *out, const struct profile *profile, const struct report_view *view)
{
    const GPtrArray *findings = profile->findings;
    fprintf(out, "Findings%s%s\n",
            filter_is_active(profile->filter) ? " in what the filter keeps" : "",
            findings->len == 0  ? ": nothing stands out"
            : findings->len > 1 ? ", worst first"
                                : "");
    for (guint i = 0; i < findings->len; i++)
        print_finding(out, i + 1, g_ptr_array_index(findings, i));
    if (view->topics & TOPIC_BIT(TOPIC_SUMMARY))
        fputc('\n', out);
}
