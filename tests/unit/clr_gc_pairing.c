/* The orders in which .NET sends the events of its pauses and collections. */
#include "format/clr_events/gc_pairing.h"

#include <glib.h>

static void begin_pause(struct clr_gc_pairing *pairing, enum clr_pause_kind kind, uint64_t now)
{
    g_assert_true(clr_gc_begin_pause(pairing, kind, now));
}

/* After collection N, generation 2 has N * 1000 bytes and the pinned heap 80. */
static struct clr_gc_report end_collection(struct clr_gc_pairing *pairing, uint32_t number,
                                           uint32_t generation)
{
    struct clr_heap_stats stats = {0};
    stats.heaps[HEAP_GEN2] = (struct clr_heap_figures){true, true, number * 1000ULL, 7};
    stats.heaps[HEAP_PINNED] = (struct clr_heap_figures){true, true, 80, 0};
    return clr_gc_end_collection(pairing, (struct clr_gc_end){number, generation}, &stats);
}

static void assert_nothing(struct clr_gc_report report)
{
    g_assert_cmpint(report.kind, ==, CLR_REPORT_NOTHING);
}

/* The history of two heaps. One byte of BYTES survives on the first, and the rest on the second. */
static struct clr_gc_report send_history(struct clr_gc_pairing *pairing, bool is_background,
                                         uint64_t bytes)
{
    clr_gc_begin_history(pairing, is_background, 2);
    assert_nothing(clr_gc_add_pinned_survivors(pairing, is_background, 1));
    return clr_gc_add_pinned_survivors(pairing, is_background, bytes - 1);
}

static void collect_blocking(struct clr_gc_pairing *pairing, uint32_t number, uint32_t generation)
{
    clr_gc_begin_collection(pairing, (struct clr_gc_start){number, false});
    assert_nothing(end_collection(pairing, number, generation));
}

static void begin_background(struct clr_gc_pairing *pairing, uint32_t number, uint64_t now)
{
    begin_pause(pairing, CLR_PAUSE_FOR_GC, now);
    clr_gc_begin_collection(pairing, (struct clr_gc_start){number, true});
}

static void assert_collection(struct clr_gc_report report, uint32_t generation, uint64_t time,
                              uint64_t pause)
{
    g_assert_cmpint(report.kind, ==, CLR_REPORT_COLLECTION);
    g_assert_cmpuint(report.row.generation, ==, generation);
    g_assert_cmpuint(report.time, ==, time);
    g_assert_cmpuint(report.row.pause, ==, pause);
}

static void assert_pause(struct clr_gc_report report, uint64_t time, uint64_t pause)
{
    g_assert_cmpint(report.kind, ==, CLR_REPORT_PAUSE);
    g_assert_cmpuint(report.time, ==, time);
    g_assert_cmpuint(report.row.pause, ==, pause);
}

static void assert_upkeep(struct clr_gc_report report, uint64_t pause)
{
    g_assert_cmpint(report.kind, ==, CLR_REPORT_UPKEEP);
    g_assert_cmpuint(report.row.pause, ==, pause);
}

/* A row holds each optional figure plus one, and 0 for an absent one. */
static void test_blocking(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 100);
    collect_blocking(&pairing, 1, 1);
    clr_gc_note_shot(&pairing, 3);
    struct clr_gc_report report = clr_gc_end_pause(&pairing, 130);
    assert_collection(report, 1, 130, 30);
    g_assert_cmpuint(report.row.gen0, ==, 0);
    g_assert_cmpuint(report.row.gen2, ==, 1001);
    g_assert_cmpuint(report.row.gen2_promoted, ==, 8);
    g_assert_cmpuint(report.row.poh, ==, 81);
    g_assert_cmpuint(report.row.heap_bytes, ==, 1080);
    g_assert_cmpuint(report.row.other_minors, ==, 0);
    g_assert_cmpuint(report.row.shot, ==, 3);
}

static void test_foreground_during_background(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_background(&pairing, 1, 100);
    assert_pause(clr_gc_end_pause(&pairing, 105), 105, 5);

    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 200);
    collect_blocking(&pairing, 2, 0);
    assert_collection(clr_gc_end_pause(&pairing, 220), 0, 220, 20);

    begin_pause(&pairing, CLR_PAUSE_FOR_GC_PREPARATION, 300);
    assert_nothing(clr_gc_end_pause(&pairing, 307));
    begin_pause(&pairing, CLR_PAUSE_FOR_GC_PREPARATION, 400);
    assert_upkeep(clr_gc_end_pause(&pairing, 402), 2);

    send_history(&pairing, true, 42);
    struct clr_gc_report report = end_collection(&pairing, 1, 2);
    assert_collection(report, 2, 307, 7);
    g_assert_cmpuint(report.row.heap_bytes, ==, 1080);
}

static void assert_cause(struct clr_gc_report report, enum gc_reason reason, uint32_t trigger)
{
    g_assert_cmpuint(report.row.reason, ==, reason);
    g_assert_cmpuint(report.row.trigger, ==, trigger);
}

static void test_causes(void)
{
    struct clr_gc_pairing pairing = {0};
    clr_gc_note_cause(&pairing, (struct clr_gc_cause){GC_REASON_LARGE_ALLOCATION, 11});
    begin_background(&pairing, 1, 100);
    g_assert_cmpuint(clr_gc_end_pause(&pairing, 105).row.trigger, ==, 11);

    /* Under server GC, another pause can come between a cause and its collection. */
    clr_gc_note_cause(&pairing, (struct clr_gc_cause){GC_REASON_INDUCED, 12});
    begin_pause(&pairing, CLR_PAUSE_FOR_GC_PREPARATION, 200);
    assert_nothing(clr_gc_end_pause(&pairing, 207));
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 300);
    collect_blocking(&pairing, 2, 0);
    assert_cause(clr_gc_end_pause(&pairing, 320), GC_REASON_INDUCED, 12);

    send_history(&pairing, true, 42);
    assert_cause(end_collection(&pairing, 1, 2), GC_REASON_LARGE_ALLOCATION, 11);

    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 400);
    collect_blocking(&pairing, 3, 0);
    assert_cause(clr_gc_end_pause(&pairing, 420), GC_REASON_UNKNOWN, 0);
}

static void test_background_ends_in_foreground_pause(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_background(&pairing, 1, 100);
    collect_blocking(&pairing, 2, 1);
    assert_collection(clr_gc_end_pause(&pairing, 110), 1, 110, 10);
    begin_pause(&pairing, CLR_PAUSE_FOR_GC_PREPARATION, 200);
    clr_gc_end_pause(&pairing, 203);

    send_history(&pairing, true, 42);
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 300);
    assert_collection(end_collection(&pairing, 1, 2), 2, 203, 3);
    collect_blocking(&pairing, 3, 0);
    struct clr_gc_report report = clr_gc_end_pause(&pairing, 340);
    assert_collection(report, 0, 340, 40);
    g_assert_cmpuint(report.row.other_minors, ==, 0);
}

static void test_background_ends_in_its_first_pause(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_background(&pairing, 1, 100);
    collect_blocking(&pairing, 2, 1);
    assert_nothing(end_collection(&pairing, 1, 2));
    struct clr_gc_report report = clr_gc_end_pause(&pairing, 150);
    assert_collection(report, 2, 150, 50);
    g_assert_cmpuint(report.row.other_minors, ==, 1);
    g_assert_cmpuint(report.row.heap_bytes, ==, 1080);
}

static void assert_pinned_survivors(struct clr_gc_report report, uint64_t bytes)
{
    g_assert_cmpint(report.kind, ==, CLR_REPORT_COLLECTION);
    g_assert_cmpuint(report.row.poh_promoted, ==, bytes + 1);
}

static void assert_pinned_survivors_absent(struct clr_gc_report report)
{
    g_assert_cmpint(report.kind, ==, CLR_REPORT_COLLECTION);
    g_assert_cmpuint(report.row.poh_promoted, ==, 0);
}

/* A blocking collection in a pause of its own, whose history says that BYTES survived. */
static struct clr_gc_report collect_with_history(struct clr_gc_pairing *pairing, uint32_t number,
                                                 uint32_t generation, uint64_t bytes)
{
    begin_pause(pairing, CLR_PAUSE_FOR_GC, 300);
    assert_nothing(clr_gc_begin_collection(pairing, (struct clr_gc_start){number, false}));
    assert_nothing(send_history(pairing, false, bytes));
    assert_nothing(end_collection(pairing, number, generation));
    return clr_gc_end_pause(pairing, 310);
}

/* Both pauses of a background collection. The second lasts from 200 to 207. */
static void run_background(struct clr_gc_pairing *pairing, uint32_t number)
{
    pairing->last_pause_end = 0; /* some tests use these times more than once */
    begin_background(pairing, number, 100);
    assert_pause(clr_gc_end_pause(pairing, 105), 105, 5);
    begin_pause(pairing, CLR_PAUSE_FOR_GC_PREPARATION, 200);
    assert_nothing(clr_gc_end_pause(pairing, 207));
}

static void test_pinned_blocking(void)
{
    struct clr_gc_pairing pairing = {0};
    assert_pinned_survivors(collect_with_history(&pairing, 1, 2, 42), 42);
    assert_pinned_survivors(collect_with_history(&pairing, 2, 2, 50), 50);
}

static void test_pinned_young(void)
{
    struct clr_gc_pairing pairing = {0};
    assert_pinned_survivors(collect_with_history(&pairing, 1, 0, 42), 0);
}

/* The order of workstation GC. */
static void test_pinned_history_before_end(void)
{
    struct clr_gc_pairing pairing = {0};
    run_background(&pairing, 1);
    assert_nothing(send_history(&pairing, true, 42));
    assert_pinned_survivors(end_collection(&pairing, 1, 2), 42);
    assert_nothing(clr_gc_flush(&pairing));
}

/* The order of server GC. */
static void test_pinned_history_after_end(void)
{
    struct clr_gc_pairing pairing = {0};
    for (uint32_t number = 1; number <= 2; number++) {
        run_background(&pairing, number);
        assert_nothing(end_collection(&pairing, number, 2));
        struct clr_gc_report report = send_history(&pairing, true, 40 + number);
        assert_collection(report, 2, 207, 7);
        assert_pinned_survivors(report, 40 + number);
        g_assert_cmpuint(report.row.gen2, ==, number * 1000 + 1);
    }
    assert_pinned_survivors(collect_with_history(&pairing, 3, 2, 50), 50);
    assert_nothing(clr_gc_flush(&pairing));
}

static void test_pinned_young_between_history_and_end(void)
{
    struct clr_gc_pairing pairing = {0};
    run_background(&pairing, 1);
    send_history(&pairing, true, 42);
    assert_pinned_survivors(collect_with_history(&pairing, 2, 0, 50), 0);
    assert_pinned_survivors(end_collection(&pairing, 1, 2), 42);
}

static void test_pinned_interleaved_histories(void)
{
    struct clr_gc_pairing pairing = {0};
    run_background(&pairing, 1);
    clr_gc_begin_history(&pairing, true, 1);
    assert_pinned_survivors(collect_with_history(&pairing, 2, 0, 50), 0);
    assert_nothing(clr_gc_add_pinned_survivors(&pairing, true, 42));
    assert_pinned_survivors(end_collection(&pairing, 1, 2), 42);
}

static void test_pinned_background_runs_as_blocking(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_background(&pairing, 1, 100);
    send_history(&pairing, false, 42);
    assert_nothing(end_collection(&pairing, 1, 2));
    assert_pinned_survivors(clr_gc_end_pause(&pairing, 110), 42);
    assert_nothing(clr_gc_flush(&pairing));
}

static void test_pinned_blocking_without_history(void)
{
    struct clr_gc_pairing pairing = {0};
    collect_with_history(&pairing, 1, 2, 42);
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 400);
    collect_blocking(&pairing, 2, 2);
    assert_pinned_survivors_absent(clr_gc_end_pause(&pairing, 410));
}

static void test_pinned_history_never_comes(void)
{
    struct clr_gc_pairing pairing = {0};
    run_background(&pairing, 1);
    assert_nothing(end_collection(&pairing, 1, 2));
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 300);
    struct clr_gc_report report = clr_gc_begin_collection(&pairing, (struct clr_gc_start){2, true});
    assert_collection(report, 2, 207, 7);
    assert_pinned_survivors_absent(report);
    assert_nothing(send_history(&pairing, true, 50));
    assert_nothing(clr_gc_flush(&pairing));
}

static void test_pinned_events_end_before_history(void)
{
    struct clr_gc_pairing pairing = {0};
    run_background(&pairing, 1);
    assert_nothing(end_collection(&pairing, 1, 2));
    clr_gc_begin_history(&pairing, true, 2);
    assert_nothing(clr_gc_add_pinned_survivors(&pairing, true, 30));
    struct clr_gc_report report = clr_gc_flush(&pairing);
    assert_collection(report, 2, 207, 7);
    assert_pinned_survivors_absent(report);
    assert_nothing(clr_gc_add_pinned_survivors(&pairing, true, 12));
    assert_nothing(clr_gc_flush(&pairing));
}

static void test_pinned_history_after_gap(void)
{
    struct clr_gc_pairing pairing = {0};
    run_background(&pairing, 1);
    assert_nothing(end_collection(&pairing, 1, 2));
    clr_gc_forget_collections(&pairing);
    assert_nothing(send_history(&pairing, true, 42));
    run_background(&pairing, 9);
    assert_nothing(end_collection(&pairing, 9, 2));
    assert_pinned_survivors(send_history(&pairing, true, 50), 50);
}

/* Before .NET 5 there is no pinned heap, and so nothing to wait for. */
static void test_no_pinned_heap(void)
{
    struct clr_gc_pairing pairing = {0};
    run_background(&pairing, 1);
    assert_pinned_survivors_absent(
        clr_gc_end_collection(&pairing, (struct clr_gc_end){1, 2}, &(struct clr_heap_stats){0}));
}

static void test_unmatched_pause_events(void)
{
    struct clr_gc_pairing pairing = {0};
    assert_nothing(clr_gc_end_pause(&pairing, 50));
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 100);
    g_assert_false(clr_gc_begin_pause(&pairing, CLR_PAUSE_FOR_GC, 110));
    assert_pause(clr_gc_end_pause(&pairing, 120), 120, 20);
}

static void test_pause_ends_with_work(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 100);
    clr_gc_note_work_end(&pairing, 120);
    collect_blocking(&pairing, 1, 0);
    assert_collection(clr_gc_end_pause(&pairing, 130), 0, 120, 20);
}

static void test_pause_outlasts_work(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 100);
    clr_gc_note_work_end(&pairing, 120);
    clr_gc_note_shot(&pairing, 1);
    collect_blocking(&pairing, 1, 2);
    assert_collection(clr_gc_end_pause(&pairing, 130), 2, 130, 30);

    begin_background(&pairing, 2, 200);
    clr_gc_note_work_end(&pairing, 220);
    collect_blocking(&pairing, 3, 1);
    assert_collection(clr_gc_end_pause(&pairing, 240), 1, 240, 40);

    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 300);
    clr_gc_note_work_end(&pairing, 320);
    collect_blocking(&pairing, 4, 0);
    assert_collection(clr_gc_end_pause(&pairing, 350), 0, 350, 50);
}

static void test_request_during_earlier_pause(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 100);
    assert_pause(clr_gc_end_pause(&pairing, 120), 120, 20);
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 110);
    assert_pause(clr_gc_end_pause(&pairing, 125), 125, 5);
}

static void test_events_end_during_background(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_background(&pairing, 1, 100);
    clr_gc_end_pause(&pairing, 105);
    begin_pause(&pairing, CLR_PAUSE_FOR_GC_PREPARATION, 200);
    assert_nothing(clr_gc_end_pause(&pairing, 207));
    assert_pause(clr_gc_flush(&pairing), 207, 7);
    assert_nothing(clr_gc_flush(&pairing));
}

static void test_clock_goes_back(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 100);
    assert_pause(clr_gc_end_pause(&pairing, 99), 99, 0);
}

static void test_stats_without_gc_end(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 100);
    assert_nothing(end_collection(&pairing, 0, 0));
    assert_pause(clr_gc_end_pause(&pairing, 120), 120, 20);
}

static void test_gap_in_events(void)
{
    struct clr_gc_pairing pairing = {0};
    begin_background(&pairing, 1, 100);
    clr_gc_forget_collections(&pairing);
    assert_pause(clr_gc_end_pause(&pairing, 105), 105, 5);
    begin_pause(&pairing, CLR_PAUSE_FOR_GC_PREPARATION, 200);
    assert_upkeep(clr_gc_end_pause(&pairing, 203), 3);
    assert_nothing(end_collection(&pairing, 1, 2));
    begin_pause(&pairing, CLR_PAUSE_FOR_GC, 300);
    collect_blocking(&pairing, 2, 0);
    assert_collection(clr_gc_end_pause(&pairing, 310), 0, 310, 10);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/clr-gc-pairing/blocking", test_blocking);
    g_test_add_func("/clr-gc-pairing/foreground-during-background",
                    test_foreground_during_background);
    g_test_add_func("/clr-gc-pairing/background-ends-in-foreground-pause",
                    test_background_ends_in_foreground_pause);
    g_test_add_func("/clr-gc-pairing/background-ends-in-its-first-pause",
                    test_background_ends_in_its_first_pause);
    g_test_add_func("/clr-gc-pairing/pinned-blocking", test_pinned_blocking);
    g_test_add_func("/clr-gc-pairing/pinned-young", test_pinned_young);
    g_test_add_func("/clr-gc-pairing/pinned-history-before-end", test_pinned_history_before_end);
    g_test_add_func("/clr-gc-pairing/pinned-history-after-end", test_pinned_history_after_end);
    g_test_add_func("/clr-gc-pairing/pinned-young-between-history-and-end",
                    test_pinned_young_between_history_and_end);
    g_test_add_func("/clr-gc-pairing/pinned-interleaved-histories",
                    test_pinned_interleaved_histories);
    g_test_add_func("/clr-gc-pairing/pinned-background-runs-as-blocking",
                    test_pinned_background_runs_as_blocking);
    g_test_add_func("/clr-gc-pairing/pinned-blocking-without-history",
                    test_pinned_blocking_without_history);
    g_test_add_func("/clr-gc-pairing/pinned-history-never-comes", test_pinned_history_never_comes);
    g_test_add_func("/clr-gc-pairing/pinned-events-end-before-history",
                    test_pinned_events_end_before_history);
    g_test_add_func("/clr-gc-pairing/pinned-history-after-gap", test_pinned_history_after_gap);
    g_test_add_func("/clr-gc-pairing/causes", test_causes);
    g_test_add_func("/clr-gc-pairing/no-pinned-heap", test_no_pinned_heap);
    g_test_add_func("/clr-gc-pairing/unmatched-pause-events", test_unmatched_pause_events);
    g_test_add_func("/clr-gc-pairing/pause-ends-with-work", test_pause_ends_with_work);
    g_test_add_func("/clr-gc-pairing/pause-outlasts-work", test_pause_outlasts_work);
    g_test_add_func("/clr-gc-pairing/request-during-earlier-pause",
                    test_request_during_earlier_pause);
    g_test_add_func("/clr-gc-pairing/events-end-during-background",
                    test_events_end_during_background);
    g_test_add_func("/clr-gc-pairing/clock-goes-back", test_clock_goes_back);
    g_test_add_func("/clr-gc-pairing/stats-without-gc-end", test_stats_without_gc_end);
    g_test_add_func("/clr-gc-pairing/gap-in-events", test_gap_in_events);
    return g_test_run();
}
