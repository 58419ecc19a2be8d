/* Each version of CoreCLR's GCHeapStats, laid out from the runtime's description of the event. */
#include "format/clr_events/payloads.h"

#include <glib.h>
#include <string.h>

enum {
    VERSION_1_SIZE = 94,
    VERSION_2_SIZE = 110,
    LATER_SIZE = 126,
};

static void put(guint8 *at, guint64 size, guint64 promoted)
{
    memcpy(at, (const guint64[]){GUINT64_TO_LE(size), GUINT64_TO_LE(promoted)}, 16);
}

/* Also checks what all versions have. A row holds each figure plus one, and 0 for none. */
static struct gc_row read_first(gsize size)
{
    guint8 payload[LATER_SIZE];
    memset(payload, 0xEE, sizeof payload);
    put(payload, 0, 10);
    put(payload + 16, 200, 20);
    put(payload + 32, UINT64_C(5000000000), 30);
    put(payload + 48, 4000, 40);
    put(payload + VERSION_1_SIZE, 80000, 0);

    struct gc_row row;
    memset(&row, 0xEE, sizeof row);
    read_heap_payload((struct span){payload, size}, &row);
    const guint64 got[] = {row.gen0, row.gen0_promoted, row.gen1, row.gen1_promoted,
                           row.gen2, row.gen2_promoted, row.loh,  row.loh_promoted};
    const guint64 expected[] = {1, 11, 201, 21, UINT64_C(5000000001), 31, 4001, 41};
    for (gsize i = 0; i < G_N_ELEMENTS(got); i++)
        g_assert_cmpuint(got[i], ==, expected[i]);
    return row;
}

static void test_without_pinned_heap(void)
{
    struct gc_row row = read_first(VERSION_1_SIZE);
    g_assert_cmpuint(row.poh, ==, 0);
    g_assert_cmpuint(row.poh_promoted, ==, 0);
    g_assert_cmpuint(row.heap_bytes, ==, UINT64_C(5000004200));
}

static void test_with_pinned_heap(gconstpointer size)
{
    struct gc_row row = read_first(GPOINTER_TO_SIZE(size));
    g_assert_cmpuint(row.poh, ==, 80001);
    g_assert_cmpuint(row.poh_promoted, ==, 1);
    g_assert_cmpuint(row.heap_bytes, ==, UINT64_C(5000084200));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/payloads/heap-stats-1", test_without_pinned_heap);
    g_test_add_data_func("/payloads/heap-stats-2", GSIZE_TO_POINTER(VERSION_2_SIZE),
                         test_with_pinned_heap);
    g_test_add_data_func("/payloads/heap-stats-later", GSIZE_TO_POINTER(LATER_SIZE),
                         test_with_pinned_heap);
    return g_test_run();
}
