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
 * A pause is measured as GC.GetTotalPauseDuration() measures it. It begins with the request to stop
 * the program. It ends when its blocking collection has done its work, or else as the program
 * resumes. The runtime also stops the program for upkeep, to unload code or to change the number of
 * heaps. It calls that a preparation too, but leaves it out of its total.
 *
 * The bytes that survive on the pinned heap are only in a collection's history, which is one
 * GCGlobalHeapHistory and then a GCPerHeapHistory for each heap. It bears no collection's number,
 * and its place depends on the kind of collection:
 *
 *     blocking:                    history, GCEnd, GCHeapStats
 *     background, workstation GC:  history, GCEnd, GCHeapStats
 *     background, server GC:       GCEnd, GCHeapStats, history
 *
 * So the report of a background collection waits for its history. A full collection whose history
 * is incomplete states no figure for those bytes.
 *
 * A history also has the sizes of the heaps before and after. What they have grown by since the
 * history before is what the program allocated. That misses large objects which are allocated while
 * a background collection frees others.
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

/* What an event has completed. */
struct clr_gc_report {
    enum {
        CLR_REPORT_NOTHING,
        CLR_REPORT_PAUSE,  /* one in which no collection ended; it has row.pause and row.trigger */
        CLR_REPORT_UPKEEP, /* a pause that belongs to no collection; only row.pause is set */
        CLR_REPORT_COLLECTION,
    } kind;
    uint64_t time; /* when the pause ended */
    struct gc_row row;
};

/* What has arrived of one collection's history. */
struct clr_gc_history {
    uint32_t heap_count; /* 0 until it begins */
    uint32_t heaps_seen;
    uint64_t pinned_survivors;
    struct clr_object_bytes bytes;
    uint64_t allocated; /* as in a row; known only once the history is complete */
};

struct clr_gc_cause {
    enum gc_reason reason;
    uint32_t trigger; /* any number that the caller wants in the rows, or 0 */
};

/* The state between events. It starts as all zeros. */
struct clr_gc_pairing {
    struct clr_pause {
        enum clr_pause_kind kind;
        uint64_t start;
        uint64_t work_end;           /* when its latest collection had done its work, or 0 */
        uint32_t started_background; /* the number of the one that began in this pause, or 0 */
        bool has_start;              /* of any collection */
        bool has_collection;
        struct gc_row collection;
    } pause;
    uint64_t last_pause_end;
    struct clr_background_gc {
        uint32_t number; /* 0 unless one is under way */
        struct clr_gc_cause cause;
        bool has_second_pause;
        uint64_t pause_length;
        uint64_t pause_end;
    } background;
    struct clr_gc_cause cause; /* of the collections that start in the open or the next pause */
    bool knows_bytes_left;
    struct clr_bytes_by_heap bytes_left; /* by the latest collection */
    bool is_background_overtaken;        /* a blocking collection has a later start and history */
    struct clr_gc_history blocking_history;
    struct clr_gc_history background_history;
    struct clr_gc_report waiting; /* a background collection that has ended before its history */
};

/* At the time NOW, the runtime was asked to stop the program. Returns false if a pause is already
 * open. */
bool clr_gc_begin_pause(struct clr_gc_pairing *pairing, enum clr_pause_kind kind, uint64_t now);

/* A collection has done its work. Only the events that describe it are still to come. */
void clr_gc_note_work_end(struct clr_gc_pairing *pairing, uint64_t now);

/* The runtime lets the program go on. */
struct clr_gc_report clr_gc_end_pause(struct clr_gc_pairing *pairing, uint64_t now);

/* For each GCTriggered. It comes within the pause under workstation GC, and else before it. */
void clr_gc_note_cause(struct clr_gc_pairing *pairing, struct clr_gc_cause cause);

/* For each GCStart. A history that has not come by now never will, so this reports the collection
 * that was waiting for one. */
struct clr_gc_report clr_gc_begin_collection(struct clr_gc_pairing *pairing,
                                             struct clr_gc_start start);

/* For each GCGlobalHeapHistory. */
void clr_gc_begin_history(struct clr_gc_pairing *pairing, bool is_background, uint32_t heap_count);

/* For each GCPerHeapHistory, before clr_gc_add_pinned_survivors(). */
void clr_gc_add_object_bytes(struct clr_gc_pairing *pairing, bool is_background,
                             struct clr_object_bytes bytes);

/* For each GCPerHeapHistory. IS_BACKGROUND is from the last GCGlobalHeapHistory on the same thread.
 */
struct clr_gc_report clr_gc_add_pinned_survivors(struct clr_gc_pairing *pairing, bool is_background,
                                                 uint64_t bytes);

/* For each GCHeapStats. END is the GCEnd that came just before it on the same thread; a background
 * collection's events may be interleaved with those of another. If that GCEnd was not seen, pass
 * zeros, and the figures are ignored. */
struct clr_gc_report clr_gc_end_collection(struct clr_gc_pairing *pairing, struct clr_gc_end end,
                                           const struct clr_heap_stats *stats);

/* Marks the collection of the open pause as the one in which heap shot number SHOT was taken. */
void clr_gc_note_shot(struct clr_gc_pairing *pairing, uint32_t shot);

/* Call this when the events end. It reports the collection that is waiting for its history, or the
 * second pause of one that is still under way. */
struct clr_gc_report clr_gc_flush(struct clr_gc_pairing *pairing);

/* After a gap in the collections' events, forgets those under way. An open pause stays open. */
void clr_gc_forget_collections(struct clr_gc_pairing *pairing);

#endif
