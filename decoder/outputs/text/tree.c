#include "decoder/outputs/text/tree.h"

#include "decoder/analyses/call_tree.h"
#include "decoder/analyses/grouping.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"
#include "decoder/outputs/text/table.h"

enum {
    INDENT_LIMIT = 60,
    CALLER_LEVELS = 40,
};

static const struct metric *choose_metric(const struct profile *profile,
                                          const struct report_view *view)
{
    const struct metric *cpu = &topics[TOPIC_CPU].metrics[0];
    if (view->tree_metric)
        return view->tree_metric;
    return profile_has_data(profile, cpu) ? cpu : profile_main_metric(profile);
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

static void print_tree(FILE *out, const struct profile *profile, const struct report_view *view,
                       gboolean inverted)
{
    const struct metric *metric = choose_metric(profile, view);
    if (!metric)
        return;
    const struct tally *tally = profile_tally(profile, metric);
    guint64 whole = tally_total(tally).of[metric->measure];
    gboolean all = view->rows == G_MAXUINT;
    g_autoptr(GArray) nodes =
        call_tree(tally, profile->catalog,
                  (struct tree_shape){metric->measure, inverted, all ? 1 : whole / 100 + 1,
                                      all ? G_MAXUINT : CALLER_LEVELS});

    fprintf(out, "\n%s (%s%s)\n %11s %6s %11s  %s\n",
            inverted ? "Callers, bottom-up" : "Call tree, top-down", metric->name,
            all ? "" : "; --top=all adds light and distant branches", "total", "share",
            inverted ? "" : "self", frame_noun(metric_topic(metric), profile->filter->grouping));
    g_autoptr(GArray) indents = g_array_new(FALSE, TRUE, sizeof(guint)); /* by depth */
    for (guint i = 0; i < nodes->len; i++) {
        const struct tree_node *node = &g_array_index(nodes, struct tree_node, i);
        g_array_set_size(indents, node->depth + 2);
        guint indent = g_array_index(indents, guint, node->depth);
        gboolean folded = !all && is_folded(nodes, i, inverted);
        g_array_index(indents, guint, node->depth + 1) = folded ? indent : indent + 1;
        if (folded)
            continue;
        g_autoptr(GString) text = g_string_new(node->method->source_name);
        append_start(text, node->method);
        print_line(out, " %11s %6s %11s  %*s%s", as_measure(metric->measure, node->total).text,
                   as_share(node->total, whole).text,
                   inverted || !node->self ? "" : as_measure(metric->measure, node->self).text,
                   (int)MIN(indent, INDENT_LIMIT), "", text->str);
    }
}

void print_call_tree(FILE *out, const struct profile *profile, const struct report_view *view)
{
    print_tree(out, profile, view, FALSE);
}

void print_inverted_tree(FILE *out, const struct profile *profile, const struct report_view *view)
{
    print_tree(out, profile, view, TRUE);
}
