#include "decoder/outputs/export/folded.h"

#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"

#include <inttypes.h>
#include <string.h>

/* flamegraph.pl would take a name that ends in a space and digits for a second weight. */
static char *spell_frame(const char *name)
{
    GString *text = g_string_new(NULL);
    append_escaped(text, name, ";");
    char *space = strrchr(text->str, ' ');
    if (space && space[1 + strspn(space + 1, "0123456789.")] == '\0')
        *space = '_';
    return g_string_free(text, FALSE);
}

static const char *frame_text(GPtrArray *spellings, const struct symbol *symbol)
{
    gpointer *text = &g_ptr_array_index(spellings, symbol->index);
    if (!*text)
        *text = spell_frame(symbol->distinct_name);
    return *text;
}

static void print_cell(FILE *out, const struct cell *cell, guint64 weight, GPtrArray *spellings,
                       gboolean with_lines)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (const struct stack *stack = cell->stack; stack->method; stack = stack->parent)
        g_ptr_array_add(frames, (gpointer)stack);

    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = frames->len; i-- > 0;) {
        const struct stack *frame = g_ptr_array_index(frames, i);
        g_string_append(line, frame_text(spellings, frame->method));
        append_location(line, with_lines ? stack_place(frame) : NULL, ";");
        g_string_append(line, i > 0 || cell->class ? ";" : "");
    }
    if (cell->class || frames->len == 0)
        g_string_append(line, cell->class ? frame_text(spellings, cell->class) : "[unknown]");
    fprintf(out, "%s %" PRIu64 "\n", line->str, weight);
}

/* Lines are printed as they are made, in the order of first appearance: all of them at once would
 * take memory in the square of a recursion's depth. */
void write_folded(FILE *out, struct profile *profile, const struct export *export)
{
    const struct metric *metric = export->metric;
    const GPtrArray *cells = profile_tally(profile, metric)->cells;
    struct tally *merged = tally_new();
    for (guint i = 0; i < cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(cells, i);
        amounts_add(
            tally_at(merged, NULL, export->lines ? cell->stack : cell->stack->plain, cell->class),
            &cell->amounts);
    }

    g_autoptr(GPtrArray) spellings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(spellings, (gint)profile->catalog->symbols->len);
    for (guint i = 0; i < merged->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(merged->cells, i);
        if (cell->amounts.of[metric->measure] > 0)
            print_cell(out, cell, cell->amounts.of[metric->measure], spellings, export->lines);
    }
    tally_free(merged);
}
