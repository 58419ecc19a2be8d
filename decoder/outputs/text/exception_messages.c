#include "decoder/outputs/text/exception_messages.h"

#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/table.h"

enum {
    BRIEF_CLASSES = 3,
    BRIEF_MESSAGES = 2 /* of each class */
};

static void print_class(FILE *out, const GPtrArray *messages, guint limit)
{
    const struct exception_message *const *all = (const void *)messages->pdata;
    if (messages->len > limit)
        print_line(out, "  %s, %u of %s messages", all[0]->class->source_name, limit,
                   as_count(messages->len).text);
    else
        print_line(out, "  %s", all[0]->class->source_name);
    for (guint i = 0; i < MIN(messages->len, limit); i++)
        print_line(out, " %11s  \"%s\"", as_count(all[i]->count).text, all[i]->text);
}

void print_exception_messages(FILE *out, const struct profile *profile,
                              const struct report_view *view)
{
    g_autoptr(GPtrArray) classes = exception_messages_by_class(&profile->exception_messages);
    if (classes->len == 0)
        return;
    guint shown = view->is_brief ? BRIEF_CLASSES : view->rows;
    fputs("\nCommonest messages of exceptions\n", out);
    for (guint i = 0; i < MIN(classes->len, shown); i++)
        print_class(out, g_ptr_array_index(classes, i),
                    view->is_brief ? BRIEF_MESSAGES : view->rows);
    print_remainder(out, shown, classes->len);
}
