/* Memory that stays in use. */
#include "decoder/analyses/gc_summary.h"
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"
#include "decoder/heap/growth.h"

/* SHOTS are the whole ones of one process. A heap that has stopped growing has only filled up. */
static void find_growth_in(struct survey *survey, const GPtrArray *shots)
{
    if (shots->len < 2)
        return;
    const struct heap_shot *first = g_ptr_array_index(shots, 0);
    const struct heap_shot *middle = g_ptr_array_index(shots, (shots->len - 1) / 2);
    const struct heap_shot *last = g_ptr_array_index(shots, shots->len - 1);
    guint64 grown = last->bytes - MIN(last->bytes, first->bytes);
    if (grown < MEGABYTES(1) || grown < first->bytes / 20 ||
        last->bytes < middle->bytes + grown / 20)
        return;
    g_autoptr(GArray) classes = compare_shots(first, last);
    const struct class_row *most = &g_array_index(classes, struct class_row, 0);
    g_autofree char *class = class_phrase(most->class, "");
    g_autofree char *process = process_phrase(survey->profile->recordings, last->recording);
    add_finding(
        survey,
        (struct finding){.problem = "heap-growth",
                         .gain = ratio(grown, last->bytes),
                         .cure = "Let go of them where they are held.",
                         .command = heap_command(survey, "--diff=first,last", last->recording),
                         .topic = TOPIC_HEAPSHOTS},
        "Live objects grew from %s to %s over %u heap shots%s, most of all %s (%s).",
        as_bytes(first->bytes).text, as_bytes(last->bytes).text, shots->len, process, class,
        as_change(as_bytes, most->bytes_change).text);
}

/* The shots of a process follow each other. */
void find_heap_growth(struct survey *survey)
{
    const GPtrArray *all = survey->profile->shots->list;
    g_autoptr(GPtrArray) of_process = g_ptr_array_new();
    for (guint i = 0; i < all->len && !survey->is_narrowed; i++) {
        struct heap_shot *shot = g_ptr_array_index(all, i);
        const struct heap_shot *next = i + 1 < all->len ? g_ptr_array_index(all, i + 1) : NULL;
        if (shot->whole)
            g_ptr_array_add(of_process, shot);
        if (next && next->recording == shot->recording)
            continue;
        find_growth_in(survey, of_process);
        g_ptr_array_set_size(of_process, 0);
    }
}

/* A few buffers are what that heap is for. */
static void find_pinner(struct survey *survey, const struct culprit *culprit)
{
    guint64 count = culprit->amounts.of[MEASURE_COUNT];
    if (culprit->weight < MEGABYTES(1) || count < 100)
        return;
    guint64 whole = tally_total(survey->profile->tallies[TOPIC_PINNED]).of[MEASURE_BYTES];
    guint64 heap_bytes = gc_summarize(survey->profile).largest_heap_bytes;
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    add_finding(
        survey,
        (struct finding){.problem = "pinned-allocation",
                         .standing = STANDING_REMARK,
                         .gain = ratio(culprit->weight, MAX(whole, heap_bytes)),
                         .cure = "Only full collections free those, so pool them.",
                         .command = report_command(survey, "--section=pinned", culprit->method),
                         .method = culprit->method,
                         .line = culprit->line,
                         .topic = TOPIC_PINNED},
        "%s allocates %s in %s objects on the pinned object heap.", place,
        as_bytes(culprit->weight).text, as_count(count).text);
}

void find_pinned_allocation(struct survey *survey)
{
    find_for_each(survey, survey->profile->tallies[TOPIC_PINNED]->cells, MEASURE_BYTES,
                  find_pinner);
}
