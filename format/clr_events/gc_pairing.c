#include "format/clr_events/gc_pairing.h"

bool clr_gc_begin_pause(struct clr_gc_pairing *pairing, enum clr_pause_kind kind, uint64_t now)
{
    if (pairing->pause.kind != CLR_PAUSE_NONE)
        return false;
    /* A request may have waited for an earlier pause, whose time must not count twice. */
    uint64_t start = now > pairing->last_pause_end ? now : pairing->last_pause_end;
    pairing->pause = (struct clr_pause){.kind = kind, .start = start};
    return true;
}

void clr_gc_note_work_end(struct clr_gc_pairing *pairing, uint64_t now)
{
    pairing->pause.work_end = now;
}

/* While a background collection is under way, the runtime counts every pause until it resumes. A
 * heap shot is finished after the collection's work. */
static bool ends_with_work(const struct clr_pause *pause,
                           const struct clr_background_gc *background)
{
    return pause->has_collection && pause->work_end && background->number == 0 &&
           !pause->collection.shot;
}

struct clr_gc_report clr_gc_end_pause(struct clr_gc_pairing *pairing, uint64_t now)
{
    struct clr_pause pause = pairing->pause;
    struct clr_background_gc *background = &pairing->background;
    pairing->pause = (struct clr_pause){0};
    if (pause.kind == CLR_PAUSE_NONE)
        return (struct clr_gc_report){.kind = CLR_REPORT_NOTHING};

    uint64_t end = ends_with_work(&pause, background) ? pause.work_end : now;
    uint64_t length = end > pause.start ? end - pause.start : 0;
    pairing->last_pause_end = end;
    if (pause.has_start)
        pairing->cause = (struct clr_gc_cause){0};
    if (pause.has_collection) {
        pause.collection.pause = length;
        return (struct clr_gc_report){CLR_REPORT_COLLECTION, end, pause.collection};
    }
    if (pause.kind == CLR_PAUSE_FOR_GC_PREPARATION) {
        if (background->number == 0 || background->has_second_pause)
            return (struct clr_gc_report){CLR_REPORT_UPKEEP, end, {.pause = length}};
        background->has_second_pause = true;
        background->pause_length = length;
        background->pause_end = end;
        return (struct clr_gc_report){.kind = CLR_REPORT_NOTHING};
    }
    return (struct clr_gc_report){
        CLR_REPORT_PAUSE, end, {.pause = length, .trigger = pause.collection.trigger}};
}

static struct clr_gc_report take_waiting(struct clr_gc_pairing *pairing)
{
    struct clr_gc_report report = pairing->waiting;
    pairing->waiting = (struct clr_gc_report){.kind = CLR_REPORT_NOTHING};
    return report;
}

struct clr_gc_report clr_gc_flush(struct clr_gc_pairing *pairing)
{
    struct clr_background_gc *background = &pairing->background;
    if (background->pause_length == 0)
        return take_waiting(pairing);
    struct clr_gc_report report = {
        CLR_REPORT_PAUSE, background->pause_end, {.pause = background->pause_length}};
    background->pause_length = 0;
    return report;
}

void clr_gc_note_cause(struct clr_gc_pairing *pairing, struct clr_gc_cause cause)
{
    pairing->cause = cause;
}

struct clr_gc_report clr_gc_begin_collection(struct clr_gc_pairing *pairing,
                                             struct clr_gc_start start)
{
    pairing->blocking_history = (struct clr_gc_history){0};
    pairing->knows_bytes_left |= start.number == 1;
    pairing->pause.has_start = true;
    pairing->pause.collection.reason = pairing->cause.reason;
    pairing->pause.collection.trigger = pairing->cause.trigger;
    if (start.is_background) {
        pairing->background =
            (struct clr_background_gc){.number = start.number, .cause = pairing->cause};
        pairing->is_background_overtaken = false;
        pairing->background_history = (struct clr_gc_history){0};
        pairing->pause.started_background = start.number;
    }
    return take_waiting(pairing);
}

/* A row holds an optional figure as its value plus one, and an absent one as 0. */
static uint64_t optional(bool is_present, uint64_t value)
{
    return is_present ? value + 1 : 0;
}

static struct clr_gc_history *history_of(struct clr_gc_pairing *pairing, bool is_background)
{
    return is_background ? &pairing->background_history : &pairing->blocking_history;
}

static bool is_complete(const struct clr_gc_history *history)
{
    return history->heap_count > 0 && history->heaps_seen == history->heap_count;
}

void clr_gc_begin_history(struct clr_gc_pairing *pairing, bool is_background, uint32_t heap_count)
{
    *history_of(pairing, is_background) = (struct clr_gc_history){.heap_count = heap_count};
}

static void add_bytes(struct clr_bytes_by_heap *sum, struct clr_bytes_by_heap more)
{
    sum->gen0 += more.gen0;
    sum->large += more.large;
}

void clr_gc_add_object_bytes(struct clr_gc_pairing *pairing, bool is_background,
                             struct clr_object_bytes bytes)
{
    struct clr_gc_history *history = history_of(pairing, is_background);
    add_bytes(&history->bytes.before, bytes.before);
    add_bytes(&history->bytes.after, bytes.after);
}

static uint64_t growth(uint64_t from, uint64_t to)
{
    return to > from ? to - from : 0;
}

/* A background collection does not empty gen0, whose growth is left to the next blocking one. */
static void count_allocated(struct clr_gc_pairing *pairing, bool is_background)
{
    struct clr_gc_history *history = history_of(pairing, is_background);
    struct clr_bytes_by_heap *left = &pairing->bytes_left;
    uint64_t bytes = is_background && pairing->is_background_overtaken
                         ? 0
                         : growth(left->large, history->bytes.before.large);
    left->large = history->bytes.after.large;
    if (!is_background) {
        bytes += growth(left->gen0, history->bytes.before.gen0);
        left->gen0 = history->bytes.after.gen0;
        pairing->is_background_overtaken = true;
    }
    history->allocated = optional(pairing->knows_bytes_left, bytes);
    pairing->knows_bytes_left = true;
}

struct clr_gc_report clr_gc_add_pinned_survivors(struct clr_gc_pairing *pairing, bool is_background,
                                                 uint64_t bytes)
{
    struct clr_gc_history *history = history_of(pairing, is_background);
    history->heaps_seen++;
    history->pinned_survivors += bytes;
    if (is_complete(history))
        count_allocated(pairing, is_background);
    if (!is_background || !is_complete(history) || pairing->waiting.kind == CLR_REPORT_NOTHING)
        return (struct clr_gc_report){.kind = CLR_REPORT_NOTHING};
    pairing->waiting.row.allocated = history->allocated;
    pairing->waiting.row.poh_promoted = optional(true, history->pinned_survivors);
    return take_waiting(pairing);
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

/* Only a full collection collects the pinned heap. For the others, GCHeapStats is right to say 0.
 */
static struct clr_heap_stats with_pinned_survivors(struct clr_heap_stats stats, uint32_t generation,
                                                   const struct clr_gc_history *history)
{
    struct clr_heap_figures *pinned = &stats.heaps[HEAP_PINNED];
    if (generation == HEAP_GEN2) {
        pinned->has_promoted = pinned->has_promoted && is_complete(history);
        pinned->promoted = history->pinned_survivors;
    }
    return stats;
}

static struct clr_gc_report end_background(struct clr_gc_pairing *pairing, uint32_t generation,
                                           const struct clr_heap_stats *stats)
{
    const struct clr_gc_history *history = &pairing->background_history;
    struct clr_gc_report report = {CLR_REPORT_COLLECTION,
                                   pairing->background.pause_end,
                                   {.generation = generation,
                                    .pause = pairing->background.pause_length,
                                    .reason = pairing->background.cause.reason,
                                    .trigger = pairing->background.cause.trigger,
                                    .allocated = history->allocated}};
    struct clr_heap_stats corrected = with_pinned_survivors(*stats, generation, history);
    set_sizes(&report.row, &corrected);
    if (is_complete(history) || !stats->heaps[HEAP_PINNED].has_promoted)
        return report;
    pairing->waiting = report;
    return (struct clr_gc_report){.kind = CLR_REPORT_NOTHING};
}

struct clr_gc_report clr_gc_end_collection(struct clr_gc_pairing *pairing, struct clr_gc_end end,
                                           const struct clr_heap_stats *stats)
{
    struct clr_gc_report report = {.kind = CLR_REPORT_NOTHING};
    if (end.number == 0)
        return report;

    /* The runtime may announce a background collection and then run it as a blocking one. */
    bool began_as_background = end.number == pairing->background.number;
    bool ends_in_its_first_pause = end.number == pairing->pause.started_background;
    if (began_as_background && !ends_in_its_first_pause) {
        report = end_background(pairing, end.generation, stats);
    } else {
        struct clr_heap_stats corrected =
            with_pinned_survivors(*stats, end.generation, &pairing->blocking_history);
        add_to_pause(&pairing->pause, end.generation, &corrected);
        if (!pairing->pause.collection.allocated) /* nothing is allocated within a pause */
            pairing->pause.collection.allocated = pairing->blocking_history.allocated;
        pairing->blocking_history = (struct clr_gc_history){0};
    }
    if (began_as_background)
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
