#include "decoder/outputs/text/tree.h"

#include "decoder/analyses/call_tree.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"
#include "decoder/outputs/text/table.h"

enum {
    INDENT_LIMIT = 60,
    CALLER_LEVELS = 40,
};

static const struct kind *choose_kind(const struct profile *profile, const struct report_view *view)
{
    if (view->tree_kind)
        return view->tree_kind;
    return profile->tallies[TOPIC_CPU]->cells->len > 0 ? kind_named("cpu") : main_kind(profile);
}

/* Whether the node hands all of its weight to one child. */
static gboolean only_passes_on(const GArray *nodes, guint index)
{
    const struct tree_node *node = &g_array_index(nodes, struct tree_node, index);
    return index + 1 < nodes->len && node[1].depth > node->depth && node[1].total == node->total;
}

/* Native frames that only pass their time on take no lines of their own. */
static gboolean is_folded(const GArray *nodes, guint index, gboolean inverted)
{
    const struct tree_node *node = &g_array_index(nodes, struct tree_node, index);
    if (inverted && node->depth == 0)
        return FALSE;
    if (inverted && node->method->kind == SYMBOL_NATIVE && only_passes_on(nodes, index - 1))
        return TRUE;
    return node->method->kind == SYMBOL_NATIVE && only_passes_on(nodes, index);
}

void print_tree(FILE *out, const struct profile *profile, const struct report_view *view,
                gboolean inverted)
{
    const struct kind *kind = choose_kind(profile, view);
    if (!kind)
        return;
    const struct tally *tally = profile->tallies[kind->topic];
    guint64 whole = tally_total(tally).of[kind->measure];
    gboolean all = view->rows == G_MAXUINT;
    g_autoptr(GArray) nodes =
        call_tree(tally, profile->catalog,
                  (struct tree_shape){kind->measure, inverted, all ? 1 : whole / 100 + 1,
                                      all ? G_MAXUINT : CALLER_LEVELS});

    fprintf(out, "\n%s (%s%s)\n %11s %6s %11s  %s\n",
            inverted ? "Callers, bottom-up" : "Call tree, top-down", kind->name,
            all ? "" : "; --top=all adds light and distant branches", "total", "share",
            inverted ? "" : "self", "method");
    g_autoptr(GArray) indents = g_array_new(FALSE, TRUE, sizeof(guint)); /* by depth */
    for (guint i = 0; i < nodes->len; i++) {
        const struct tree_node *node = &g_array_index(nodes, struct tree_node, i);
        g_array_set_size(indents, node->depth + 2);
        guint indent = g_array_index(indents, guint, node->depth);
        gboolean folded = !all && is_folded(nodes, i, inverted);
        g_array_index(indents, guint, node->depth + 1) = indent + !folded;
        if (folded)
            continue;
        g_autofree char *name = readable_name(node->method, TRUE);
        g_autoptr(GString) text = g_string_new(name);
        append_start(text, node->method);
        print_line(out, " %11s %6s %11s  %*s%s", as_measure(kind->measure, node->total).text,
                   as_share(node->total, whole).text,
                   inverted || !node->self ? "" : as_measure(kind->measure, node->self).text,
                   (int)MIN(indent, INDENT_LIMIT), "", text->str);
    }
}
