/* Pairs .NET's collections with the pauses in which they run.
 *
 * A blocking collection starts and ends within one pause, and is reported as the program resumes.
 * A background collection starts in one pause, has a second for its final marking, and ends while
 * the program runs. It is reported at its end, with the second pause. Younger collections may run
 * in its first pause, and in pauses of their own until it ends:
 *
 *     pause:       [  first  ]      [ young ]      [ second ]
 *     background:    start ....................................... end
 *
 * The caller passes the events in the order in which they happened, with times in any one unit. */
#ifndef FORMAT_CLR_EVENTS_GC_PAIRING_H
#define FORMAT_CLR_EVENTS_GC_PAIRING_H

#include "format/clr_events/payloads.h"
#include "format/rows.h"

enum clr_pause_kind {
    CLR_PAUSE_NONE,
    CLR_PAUSE_FOR_GC,
    CLR_PAUSE_FOR_GC_PREPARATION, /* the runtime's name for a background collection's later pause */
};

/* The state between events. It starts as all zeros. */
struct clr_gc_pairing {
    struct clr_pause {
        enum clr_pause_kind kind;
        uint64_t start;
        uint32_t started_background; /* the number of the one that began in this pause, or 0 */
        bool has_collection;
        struct gc_row collection;
    } pause;
    struct clr_background_gc {
        uint32_t number; /* 0 unless one is under way */
        bool has_second_pause;
        uint64_t pause_length;
        uint64_t pause_end;
    } background;
    uint64_t pinned_survivors; /* of the collection that is about to end */
};

/* What an event has completed. */
struct clr_gc_report {
    enum {
        CLR_REPORT_NOTHING,
        CLR_REPORT_PAUSE, /* one in which no collection ended; only row.pause is set */
        CLR_REPORT_COLLECTION,
    } kind;
    uint64_t time; /* when the pause ended */
    struct gc_row row;
};

/* The runtime begins to stop the program. Returns false if a pause is already open. */
bool clr_gc_begin_pause(struct clr_gc_pairing *pairing, enum clr_pause_kind kind, uint64_t now);

/* The runtime lets the program go on. */
struct clr_gc_report clr_gc_end_pause(struct clr_gc_pairing *pairing, uint64_t now);

void clr_gc_begin_collection(struct clr_gc_pairing *pairing, struct clr_gc_start start);

/* For each GCPerHeapHistory. Under server GC a collection has one for each of its heaps. */
void clr_gc_add_pinned_survivors(struct clr_gc_pairing *pairing, uint64_t bytes);

/* For each GCHeapStats. END is the GCEnd that came just before it on the same thread; a background
 * collection's events may be interleaved with those of another. If that GCEnd was not seen, pass
 * zeros, and the figures are ignored. */
struct clr_gc_report clr_gc_end_collection(struct clr_gc_pairing *pairing, struct clr_gc_end end,
                                           const struct clr_heap_stats *stats);

/* Marks the collection of the open pause as the one in which heap shot number SHOT was taken. */
void clr_gc_note_shot(struct clr_gc_pairing *pairing, uint32_t shot);

/* After a gap in the collections' events, forgets those under way. An open pause stays open. */
void clr_gc_forget_collections(struct clr_gc_pairing *pairing);

#endif
