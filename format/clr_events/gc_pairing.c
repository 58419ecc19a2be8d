#include "format/clr_events/gc_pairing.h"

bool clr_gc_begin_pause(struct clr_gc_pairing *pairing, enum clr_pause_kind kind, uint64_t now)
{
    if (pairing->pause.kind != CLR_PAUSE_NONE)
        return false;
    pairing->pause = (struct clr_pause){.kind = kind, .start = now};
    return true;
}

struct clr_gc_report clr_gc_end_pause(struct clr_gc_pairing *pairing, uint64_t now)
{
    struct clr_pause pause = pairing->pause;
    struct clr_background_gc *background = &pairing->background;
    pairing->pause = (struct clr_pause){0};
    if (pause.kind == CLR_PAUSE_NONE)
        return (struct clr_gc_report){.kind = CLR_REPORT_NOTHING};

    uint64_t length = now > pause.start ? now - pause.start : 0;
    if (pause.has_collection) {
        pause.collection.pause = length;
        return (struct clr_gc_report){CLR_REPORT_COLLECTION, now, pause.collection};
    }
    if (pause.kind == CLR_PAUSE_FOR_GC_PREPARATION && background->number != 0 &&
        !background->has_second_pause) {
        background->has_second_pause = true;
        background->pause_length = length;
        background->pause_end = now;
        return (struct clr_gc_report){.kind = CLR_REPORT_NOTHING};
    }
    return (struct clr_gc_report){CLR_REPORT_PAUSE, now, {.pause = length}};
}

void clr_gc_begin_collection(struct clr_gc_pairing *pairing, struct clr_gc_start start)
{
    if (!start.is_background)
        return;
    pairing->background = (struct clr_background_gc){.number = start.number};
    pairing->pause.started_background = start.number;
}

void clr_gc_add_pinned_survivors(struct clr_gc_pairing *pairing, uint64_t bytes)
{
    pairing->pinned_survivors += bytes;
}

/* A row holds an optional figure as its value plus one, and an absent one as 0. */
static uint64_t optional(bool is_present, uint64_t value)
{
    return is_present ? value + 1 : 0;
}

static void set_sizes(struct gc_row *row, const struct clr_heap_stats *stats)
{
    uint64_t *sizes[HEAP_COUNT] = {&row->gen0, &row->gen1, &row->gen2, &row->loh, &row->poh};
    uint64_t *promoted[HEAP_COUNT] = {&row->gen0_promoted, &row->gen1_promoted, &row->gen2_promoted,
                                      &row->loh_promoted, &row->poh_promoted};
    row->heap_bytes = 0;
    for (int heap = 0; heap < HEAP_COUNT; heap++) {
        const struct clr_heap_figures *figures = &stats->heaps[heap];
        *sizes[heap] = optional(figures->has_size, figures->size);
        *promoted[heap] = optional(figures->has_promoted, figures->promoted);
        row->heap_bytes += figures->size;
    }
}

/* A pause has one row, which names the oldest generation collected and has the latest sizes. */
static void add_to_pause(struct clr_pause *pause, uint32_t generation,
                         const struct clr_heap_stats *stats)
{
    if (pause->has_collection)
        pause->collection.other_minors++;
    if (generation > pause->collection.generation)
        pause->collection.generation = generation;
    set_sizes(&pause->collection, stats);
    pause->has_collection = true;
}

struct clr_gc_report clr_gc_end_collection(struct clr_gc_pairing *pairing, struct clr_gc_end end,
                                           const struct clr_heap_stats *stats)
{
    struct clr_gc_report report = {.kind = CLR_REPORT_NOTHING};
    struct clr_heap_stats corrected = *stats;
    if (end.generation == HEAP_GEN2) /* only then is the pinned heap collected */
        corrected.heaps[HEAP_PINNED].promoted = pairing->pinned_survivors;
    pairing->pinned_survivors = 0;
    if (end.number == 0)
        return report;

    bool is_background = end.number == pairing->background.number;
    bool ends_in_its_first_pause = end.number == pairing->pause.started_background;
    if (is_background && !ends_in_its_first_pause) {
        report.kind = CLR_REPORT_COLLECTION;
        report.time = pairing->background.pause_end;
        report.row.generation = end.generation;
        report.row.pause = pairing->background.pause_length;
        set_sizes(&report.row, &corrected);
    } else {
        add_to_pause(&pairing->pause, end.generation, &corrected);
    }
    if (is_background)
        pairing->background = (struct clr_background_gc){0};
    return report;
}

void clr_gc_note_shot(struct clr_gc_pairing *pairing, uint32_t shot)
{
    pairing->pause.collection.shot = shot;
}

void clr_gc_forget_collections(struct clr_gc_pairing *pairing)
{
    *pairing = (struct clr_gc_pairing){
        .pause = {.kind = pairing->pause.kind, .start = pairing->pause.start}};
}
