#include "decoder/stock_report/lines.h"

#include "decoder/outputs/escape.h"

void print_indented(FILE *out, int tabs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(out, "%.*s", tabs, "\t\t\t");
    print_line(out, "%s", line);
}

void print_heading(const struct stock_view *view, const char *heading)
{
    fprintf(view->out, "\n%s\n", heading);
}

struct pointer_text as_pointer(guint64 value)
{
    struct pointer_text pointer = {"(nil)"};
    if (value)
        g_snprintf(pointer.text, sizeof pointer.text, "0x%" PRIx64, value);
    return pointer;
}

void print_frames(FILE *out, int tabs, const struct stack *stack, guint count)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const struct stack_group group = {.depth = count, .keeps_plumbing = TRUE};
    for (; stack->method && names->len < count; stack = group_caller(&group, stack))
        g_ptr_array_add(names, (gpointer)stack->method->name);
    for (guint i = names->len; i-- > 0;)
        print_indented(out, tabs, "%s", (const char *)g_ptr_array_index(names, i));
}

void print_traces(const struct stock_view *view, const struct row *row, enum measure by,
                  const char *unit, guint skipped)
{
    if (!view->traces || view->frames == 0)
        return;
    g_autoptr(GPtrArray) groups = rank_stacks(
        row, (struct stack_group){.depth = view->frames + skipped, .keeps_plumbing = TRUE}, by);
    for (guint i = 0; i < groups->len; i++) {
        const struct stack_group *group = g_ptr_array_index(groups, i);
        const struct stack *stack = group->stack;
        for (guint j = 0; j < skipped && stack->method; j++)
            stack = group_caller(group, stack);
        if (!stack->method || group->weight == 0)
            continue;
        LINE(view, 1, "%" PRIu64 " %s from:", group->weight, unit);
        print_frames(view->out, 2, stack, view->frames);
    }
}
