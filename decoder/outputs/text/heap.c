#include "decoder/outputs/text/heap.h"

#include "decoder/analyses/absence.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/path_text.h"
#include "decoder/outputs/text/gc.h"
#include "decoder/outputs/text/summary.h"
#include "decoder/outputs/text/table.h"

#include <string.h>

enum {
    LINE_WIDTH = 120,
    END_STEPS = 7, /* a long path shows so many at each end */
};

static void print_heading(FILE *out, const struct profile *profile,
                          const struct heap_answer *answer)
{
    const struct heap_shot *shot = answer->shot;
    g_autofree char *heaps = spell_heaps(shot->heaps, 0);
    print_line(out, "%s: heap shot %u of %u, at %s: %s in %s (%s)", shot->recording->path,
               shot->number, profile->shots->list->len, as_time(shot->time_ns).text,
               as_bytes(shot->bytes).text, as_many(shot->count, "object", "objects").text, heaps);
    if (answer->earlier)
        print_line(out, "  %s and %s objects since shot %u, at %s",
                   as_change(as_bytes, (gint64)(shot->bytes - answer->earlier->bytes)).text,
                   as_change(as_count, (gint64)(shot->count - answer->earlier->count)).text,
                   answer->earlier->number, as_time(answer->earlier->time_ns).text);
    print_caveats(out, profile);
}

static void print_class(FILE *out, const struct heap_answer *answer, const struct class_row *row)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (answer->question == QUESTION_OVERVIEW)
        g_string_append_printf(
            line, " %11s %6s", row ? as_bytes(row->retained_bytes).text : "retained",
            row ? as_share(row->retained_bytes, answer->shot->bytes).text : "share");
    g_string_append_printf(line, " %11s %11s", row ? as_bytes(row->bytes).text : "own",
                           row ? as_count(row->count).text : "objects");
    if (answer->earlier)
        g_string_append_printf(line, " %11s %11s",
                               row ? as_change(as_bytes, row->bytes_change).text : "own change",
                               row ? as_change(as_count, row->count_change).text : "in objects");
    print_line(out, "%s  %s", line->str, row ? row->class->source_name : "class");
}

static void print_classes(FILE *out, const struct heap_answer *answer, guint limit)
{
    if (answer->classes->len == 0) {
        fputs(answer->question == QUESTION_DIFF ? "\nNo class changed\n" : "", out);
        return;
    }
    fputs(answer->question == QUESTION_DIFF ? "\nClasses, by growth\n" : "\nClasses\n", out);
    print_class(out, answer, NULL);
    for (guint i = 0; i < MIN(answer->classes->len, limit); i++)
        print_class(out, answer, &g_array_index(answer->classes, struct class_row, i));
    print_remainder(out, limit, answer->classes->len);
}

static void print_path(FILE *out, const struct heap_answer *answer, const struct path *path,
                       gboolean whole)
{
    gboolean is_change = answer->question == QUESTION_DIFF;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(
        line, " %11s %11s  ",
        (is_change ? as_change(as_bytes, path->bytes_change) : as_bytes(path->bytes)).text,
        (is_change ? as_change(as_count, path->count_change) : as_count(path->count)).text);
    gsize margin = line->len;

    g_autoptr(GPtrArray) words = path_words(path);
    if (!whole && words->len > 2 * END_STEPS + 2) {
        guint hidden = words->len - 2 * END_STEPS;
        g_ptr_array_remove_range(words, END_STEPS, hidden);
        g_ptr_array_insert(words, END_STEPS, g_strdup_printf("(%u more steps)", hidden));
    }
    for (guint i = 0; i < words->len; i++) {
        const char *word = g_ptr_array_index(words, i);
        if (i > 0 && line->len + strlen(word) > LINE_WIDTH) {
            print_line(out, "%s", line->str);
            g_string_printf(line, "%*s", (int)margin + 1, "");
        }
        g_string_append_printf(line, "%s%s", i > 0 ? " -> " : "", word);
    }
    print_line(out, "%s", line->str);
}

/* With --why, the heaviest path of each kind of root is shown even beyond the limit. */
static void print_paths(FILE *out, const struct heap_answer *answer, guint limit)
{
    static const char *const titles[] = {[QUESTION_OVERVIEW] = "Largest holders",
                                         [QUESTION_WHY] = "Held by",
                                         [QUESTION_DIFF] = "The growth is held by"};
    if (answer->paths->len == 0)
        return;
    fprintf(out, "\n%s\n %11s %11s  %s\n", titles[answer->question],
            answer->question == QUESTION_OVERVIEW ? "retained" : "bytes", "objects", "path");
    gboolean kind_is_shown[ROOT_KIND_COUNT] = {0};
    guint hidden = 0;
    guint i = 0;
    for (const struct path *path;
         i < answer->paths->len && !(path = g_ptr_array_index(answer->paths, i))->is_alternative;
         i++) {
        if (i < limit || (answer->question == QUESTION_WHY && !kind_is_shown[path->root->kind]))
            print_path(out, answer, path, limit == G_MAXUINT);
        else
            hidden++;
        kind_is_shown[path->root->kind] = TRUE;
    }
    print_remainder(out, 0, hidden);
    if (i < answer->paths->len)
        fputs("\nOther kinds of root that reach the same objects\n", out);
    for (; i < answer->paths->len; i++)
        print_path(out, answer, g_ptr_array_index(answer->paths, i), limit == G_MAXUINT);
}

static void print_origins(FILE *out, const struct profile *profile,
                          const struct heap_answer *answer, const struct report_view *view)
{
    struct topic layout = topics[TOPIC_ALLOCATIONS];
    layout.title =
        answer->question == QUESTION_DIFF ? "The growth was allocated by" : "Allocated by";
    print_table(out, &layout, answer->origins, profile->catalog, view);
    if (!answer->shot->graph->origins && answer->paths->len > 0)
        fprintf(out, "\n%s\n", explain_no_origins(answer->shot->recording));
}

void print_shot_list(FILE *out, const struct shots *shots, guint limit)
{
    guint count = shots->list->len;
    fprintf(out, "\nHeap shots\n %11s %11s %11s %11s %11s  %s\n", "shot", "time", "bytes",
            "objects", "change", "grew most");
    print_remainder(out, limit, count);
    for (guint number = count - MIN(count, limit) + 1; number <= count; number++) {
        const struct heap_shot *shot = shots_find(shots, number);
        const struct heap_shot *earlier = previous_shot(shots, shot);
        g_autoptr(GArray) rows = compare_shots(earlier, shot);
        const struct class_row *most =
            rows->len > 0 && earlier ? &g_array_index(rows, struct class_row, 0) : NULL;
        g_autofree char *grown = most && most->bytes_change > 0
                                     ? g_strdup_printf("%s, %s", most->class->source_name,
                                                       as_change(as_bytes, most->bytes_change).text)
                                     : g_strdup("-");
        print_line(out, " %11u %11s %11s %11s %11s  %s", number, as_time(shot->time_ns).text,
                   as_bytes(shot->bytes).text, as_count(shot->count).text,
                   earlier ? as_change(as_bytes, (gint64)(shot->bytes - earlier->bytes)).text : "-",
                   shot->whole ? grown : "INCOMPLETE");
    }
}

static void print_pinned(FILE *out, const GArray *classes, guint limit)
{
    if (classes->len == 0)
        return;
    fprintf(out, "\nOn the pinned object heap\n %11s %11s  %s\n", "own", "objects", "class");
    for (guint i = 0; i < MIN(classes->len, limit); i++) {
        const struct class_total *total = &g_array_index(classes, struct class_total, i);
        print_line(out, " %11s %11s  %s", as_bytes(total->bytes).text, as_count(total->count).text,
                   total->class->source_name);
    }
    print_remainder(out, limit, classes->len);
}

void print_text_heap(FILE *out, const struct profile *profile, const struct heap_answer *answer,
                     const struct report_view *view)
{
    print_heading(out, profile, answer);
    print_classes(out, answer, view->rows);
    print_paths(out, answer, view->rows);
    if (answer->question != QUESTION_OVERVIEW) {
        print_origins(out, profile, answer, view);
        return;
    }
    print_pinned(out, answer->shot->pinned, view->rows);
    if (profile->shots->list->len > 1)
        print_shot_list(out, profile->shots, view->rows);
    fprintf(out, "\n--why=CLASS shows what holds a class's objects%s.\n",
            profile->shots->list->len > 1 ? ", and --diff=A,B what grew between two shots" : "");
}
