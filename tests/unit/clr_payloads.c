/* The payloads of .NET's events, spelled out field by field from the runtime's manifest. Each test
 * runs for both pointer sizes and both byte orders. */
#include "format/clr_events/payloads.h"

#include <glib.h>

#define UNREAD UINT64_C(0xEEEEEEEEEEEEEEEE) /* for fields that no reader takes */
#define OVER_32_BITS UINT64_C(5000000000)

struct builder {
    struct clr_encoding encoding;
    guint8 bytes[1024];
    gsize size;
    guint8 *copy; /* as long as the payload and no longer, so that ASan sees a read past its end */
};

static void put(struct builder *out, gsize size, guint64 value)
{
    for (gsize i = 0; i < size; i++) {
        gsize byte = out->encoding.is_big_endian ? size - 1 - i : i;
        out->bytes[out->size++] = (guint8)(value >> (8 * byte));
    }
}

static void put_pointer(struct builder *out, guint64 value)
{
    put(out, out->encoding.pointer_size, value);
}

/* An address that fills the pointer, and differs for each N. */
static guint64 address(const struct builder *out, guint n)
{
    return (out->encoding.pointer_size == 8 ? UINT64_C(0x7F1234568000) : 0xF1234000) + n * 8ULL;
}

static struct clr_payload cut_to(struct builder *out, gsize size)
{
    g_free(out->copy);
    out->copy = g_memdup2(out->bytes, size);
    return (struct clr_payload){{out->copy, size}, out->encoding};
}

static struct clr_payload whole(struct builder *out)
{
    return cut_to(out, out->size);
}

static struct clr_payload without_last_byte(struct builder *out)
{
    return cut_to(out, out->size - 1);
}

static void put_method(struct builder *out, guint32 flags)
{
    put(out, 8, address(out, 1)); /* MethodID, of 64 bits for any pointer size */
    put(out, 8, UNREAD);          /* ModuleID */
    put(out, 8, address(out, 2)); /* MethodStartAddress */
    put(out, 4, 300);             /* MethodSize */
    put(out, 4, UNREAD);          /* MethodToken */
    put(out, 4, flags);           /* MethodFlags */
}

static void test_method(struct builder *out)
{
    put_method(out, 0x688); /* jitted, tier 5, and a bit above the tier */
    struct clr_method_code code = clr_read_method_code(whole(out));
    g_assert_cmphex(code.method, ==, address(out, 1));
    g_assert_cmphex(code.start, ==, address(out, 2));
    g_assert_cmpuint(code.size, ==, 300);
    g_assert_cmpint(code.tier, ==, TIER_1_OSR);
    g_assert_false(code.is_jit_helper);
    g_assert_cmpint(clr_read_method_code(without_last_byte(out)).tier, ==, TIER_NONE);
}

static void test_jit_helper(struct builder *out)
{
    put_method(out, 0x10);
    g_assert_true(clr_read_method_code(whole(out)).is_jit_helper);
}

static void test_gc_start(struct builder *out)
{
    for (guint32 type = 0; type <= 2; type++) { /* blocking, background, foreground */
        out->size = 0;
        put(out, 4, 70000);  /* Count */
        put(out, 4, 1);      /* Depth */
        put(out, 4, 1);      /* Reason */
        put(out, 4, type);   /* Type */
        put(out, 2, UNREAD); /* ClrInstanceID */
        put(out, 8, UNREAD); /* ClientSequenceNumber */
        struct clr_gc_start start = clr_read_gc_start(whole(out));
        g_assert_cmpuint(start.number, ==, 70000);
        g_assert_cmpint(start.is_background, ==, type == 1);
    }
}

static void test_gc_end(struct builder *out)
{
    put(out, 4, 70000);  /* Count */
    put(out, 4, 2);      /* Depth */
    put(out, 2, UNREAD); /* ClrInstanceID */
    g_assert_cmpuint(clr_read_gc_end(whole(out)).number, ==, 70000);
    g_assert_cmpuint(clr_read_gc_end(whole(out)).generation, ==, 2);
    g_assert_cmpuint(clr_read_gc_end(cut_to(out, 0)).number, ==, 0);
}

static void test_heap_stats(struct builder *out)
{
    static const guint64 sizes[] = {0, 200, OVER_32_BITS, 4000};
    for (guint heap = 0; heap < 4; heap++) {
        put(out, 8, sizes[heap]); /* GenerationSize */
        put(out, 8, 10 + heap);   /* TotalPromotedSize */
    }
    put(out, 8, UNREAD); /* FinalizationPromotedSize */
    put(out, 8, UNREAD); /* FinalizationPromotedCount */
    put(out, 4, UNREAD); /* PinnedObjectCount */
    put(out, 4, UNREAD); /* SinkBlockCount */
    put(out, 4, UNREAD); /* GCHandleCount */
    put(out, 2, UNREAD); /* ClrInstanceID, the end of version 1 */
    put(out, 8, 80000);  /* GenerationSize4 */
    put(out, 8, 14);     /* TotalPromotedSize4, the end of version 2 */
    put(out, 8, UNREAD); /* a field of some later version */

    static const gsize lengths[] = {94, 110, 118};
    for (guint version = 1; version <= 3; version++) {
        struct clr_heap_stats stats = clr_read_heap_stats(cut_to(out, lengths[version - 1]));
        for (guint heap = 0; heap < 4; heap++) {
            g_assert_true(stats.heaps[heap].has_size);
            g_assert_cmpuint(stats.heaps[heap].size, ==, sizes[heap]);
            g_assert_cmpuint(stats.heaps[heap].promoted, ==, 10 + heap);
        }
        struct clr_heap_figures pinned = stats.heaps[HEAP_PINNED];
        g_assert_cmpint(pinned.has_size, ==, version >= 2);
        g_assert_cmpint(pinned.has_promoted, ==, version >= 2);
        g_assert_cmpuint(pinned.size, ==, version >= 2 ? 80000 : 0);
        g_assert_cmpuint(pinned.promoted, ==, version >= 2 ? 14 : 0);
    }
    struct clr_heap_figures cut = clr_read_heap_stats(cut_to(out, 109)).heaps[HEAP_PINNED];
    g_assert_true(cut.has_size);
    g_assert_false(cut.has_promoted);
}

static void test_per_heap_history(struct builder *out)
{
    put(out, 2, UNREAD); /* ClrInstanceID */
    for (int i = 0; i < 6; i++)
        put_pointer(out, UNREAD); /* FreeListAllocated to PinnedAllocatedAdvance */
    for (int i = 0; i < 6; i++)
        put(out, 4, UNREAD);  /* RunningFreeListEfficiency to HeapIndex */
    put_pointer(out, UNREAD); /* ExtraGen0Commit */
    put(out, 4, 5);           /* Count */
    gsize size_of_four_generations = 0;
    for (guint generation = 0; generation < 5; generation++) {
        size_of_four_generations = out->size;
        for (guint size = 1000; size >= 500; size /= 2) { /* before, and after */
            put_pointer(out, size * (generation + 1ULL)); /* Size */
            put_pointer(out, 30);                         /* FreeListSpace */
            put_pointer(out, 4);                          /* FreeObjSpace */
        }
        put_pointer(out, UNREAD);            /* In */
        put_pointer(out, UNREAD);            /* PinnedSurv */
        put_pointer(out, 9000 + generation); /* NonePinnedSurv */
        put_pointer(out, UNREAD);            /* NewAllocation */
    }
    g_assert_cmpuint(clr_read_pinned_survivors(whole(out)), ==, 9004);
    struct clr_object_bytes bytes = clr_read_object_bytes(whole(out));
    g_assert_cmpuint(bytes.before.gen0, ==, 1000 - 34);
    g_assert_cmpuint(bytes.after.gen0, ==, 500 - 34);
    g_assert_cmpuint(bytes.before.large, ==, 4000 - 34 + 5000 - 34);
    g_assert_cmpuint(bytes.after.large, ==, 2000 - 34 + 2500 - 34);
    g_assert_cmpuint(clr_read_pinned_survivors(cut_to(out, size_of_four_generations)), ==, 0);
}

static void test_gc_triggered(struct builder *out)
{
    static const struct {
        guint32 code;
        enum gc_reason reason;
    } cases[] = {{0, GC_REASON_ALLOCATION},
                 {1, GC_REASON_INDUCED},
                 {3, GC_REASON_OTHER},
                 {4, GC_REASON_LARGE_ALLOCATION},
                 {1000, GC_REASON_OTHER}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        out->size = 0;
        put(out, 4, cases[i].code);
        g_assert_cmpint(clr_read_gc_reason(whole(out)), ==, cases[i].reason);
        g_assert_cmpint(clr_read_gc_reason(without_last_byte(out)), ==, GC_REASON_UNKNOWN);
    }
}

static void test_global_heap_history(struct builder *out)
{
    for (guint32 mechanisms = 2; mechanisms <= 3; mechanisms++) { /* compacting; also concurrent */
        out->size = 0;
        put(out, 8, G_MAXUINT64); /* FinalYoungestDesired */
        put(out, 4, 12);          /* NumHeaps */
        for (int i = 0; i < 3; i++)
            put(out, 4, 1); /* CondemnedGeneration, Gen0ReductionCount, Reason */
        put(out, 4, mechanisms);
        g_assert_cmpuint(clr_read_heap_count(whole(out)), ==, 12);
        g_assert_cmpint(clr_read_was_background(whole(out)), ==, mechanisms == 3);
        g_assert_false(clr_read_was_background(without_last_byte(out)));
    }
}

static void test_contention(struct builder *out)
{
    put(out, 1, 0);                    /* ContentionFlags */
    put(out, 2, UNREAD);               /* ClrInstanceID, the end of version 1 */
    put_pointer(out, address(out, 2)); /* LockID */
    put_pointer(out, address(out, 1)); /* AssociatedObjectID */
    put(out, 8, 4321);                 /* LockOwnerThreadID */
    g_assert_false(clr_read_contention(whole(out)).is_native);
    g_assert_cmphex(clr_read_contention(whole(out)).object, ==, address(out, 1));
    g_assert_cmphex(clr_read_contention(whole(out)).lock, ==, address(out, 2));
    g_assert_cmpuint(clr_read_contention(whole(out)).holder_tid, ==, 4321);
    g_assert_cmphex(clr_read_contention(cut_to(out, 3)).object, ==, 0);
    out->bytes[0] = 1;
    g_assert_true(clr_read_contention(whole(out)).is_native);
}

static void test_allocation(struct builder *out)
{
    put(out, 4, UNREAD);               /* AllocationKind */
    put(out, 2, UNREAD);               /* ClrInstanceID */
    put_pointer(out, address(out, 1)); /* TypeID */
    put(out, 2, 'A');                  /* TypeName: two units whose zero bytes meet, and a NUL */
    put(out, 2, 0x100);
    gsize size_within_name = out->size;
    put(out, 2, 0);
    put_pointer(out, UNREAD);  /* Address */
    put(out, 8, OVER_32_BITS); /* ObjectSize */
    put(out, 8, UNREAD);       /* SampledByteOffset */
    g_assert_cmphex(clr_read_allocation(whole(out)).class, ==, address(out, 1));
    g_assert_cmpuint(clr_read_allocation(whole(out)).size, ==, OVER_32_BITS);
    g_assert_cmpuint(clr_read_allocation(cut_to(out, size_within_name)).size, ==, 0);
}

static void put_bulk_header(struct builder *out, guint32 count)
{
    put(out, 4, UNREAD); /* Index */
    put(out, 4, count);  /* Count */
    put(out, 2, UNREAD); /* ClrInstanceID */
}

static void test_roots(struct builder *out)
{
    put_bulk_header(out, 2);
    for (guint i = 0; i < 2; i++) {
        put_pointer(out, address(out, i));      /* RootedNodeAddress */
        put(out, 1, i == 0 ? 0 : 2);            /* GCRootKind */
        put(out, 4, i == 0 ? 1 : 2);            /* GCRootFlag */
        put_pointer(out, address(out, 10 + i)); /* GCRootID */
    }
    struct clr_root root;
    for (guint i = 0; i < 2; i++) {
        g_assert_true(clr_read_root(whole(out), i, &root));
        g_assert_cmphex(root.object, ==, address(out, i));
        g_assert_cmpint(root.kind, ==, i == 0 ? CLR_ROOT_STACK : CLR_ROOT_HANDLE);
        g_assert_cmpint(root.is_pinning, ==, i == 0);
        g_assert_cmpint(root.is_weak, ==, i == 1);
        g_assert_cmphex(root.holder, ==, address(out, 10 + i));
    }
    g_assert_false(clr_read_root(without_last_byte(out), 1, &root));
}

static void test_dependent_handles(struct builder *out)
{
    put_bulk_header(out, 2);
    for (guint i = 0; i < 6; i++)
        put_pointer(out, address(out, i)); /* GCKeyNodeID, GCValueNodeID, GCRootID; twice */
    struct clr_dependent_handle dependent;
    g_assert_true(clr_read_dependent_handle(whole(out), 1, &dependent));
    g_assert_cmphex(dependent.key, ==, address(out, 3));
    g_assert_cmphex(dependent.value, ==, address(out, 4));
    g_assert_cmphex(dependent.handle, ==, address(out, 5));
    g_assert_false(clr_read_dependent_handle(without_last_byte(out), 1, &dependent));
}

static void put_nodes(struct builder *out, guint32 claimed_count)
{
    put_bulk_header(out, claimed_count);
    for (guint i = 0; i < 2; i++) {
        put_pointer(out, address(out, i)); /* Address */
        put(out, 8, UNREAD);               /* Size */
        put(out, 8, UNREAD);               /* TypeID */
        put(out, 8, UNREAD);               /* EdgeCount */
    }
}

static void test_live_objects(struct builder *out)
{
    put_nodes(out, 2);
    uint64_t object;
    g_assert_true(clr_read_live_object(whole(out), 1, &object));
    g_assert_cmphex(object, ==, address(out, 1));
    g_assert_false(clr_read_live_object(without_last_byte(out), 1, &object));
}

static void test_list_ends_at_its_count(struct builder *out)
{
    put_nodes(out, 1);
    g_assert_false(clr_read_live_object(whole(out), 1, &(uint64_t){0}));
}

/* On a 32-bit host, the offset of the second index would wrap round to that of the first item. */
static void test_list_ends_with_its_payload(struct builder *out)
{
    put_nodes(out, G_MAXUINT32);
    g_assert_false(clr_read_live_object(whole(out), 2, &(uint64_t){0}));
    g_assert_false(clr_read_live_object(whole(out), 1U << 30, &(uint64_t){0}));
}

static void test_moved_ranges(struct builder *out)
{
    put_bulk_header(out, 2);
    for (guint i = 0; i < 2; i++) {
        put_pointer(out, address(out, i));      /* OldRangeBase */
        put_pointer(out, address(out, 10 + i)); /* NewRangeBase */
        put(out, 8, OVER_32_BITS + i);          /* RangeLength */
    }
    struct clr_moved_range range;
    g_assert_true(clr_read_moved_range(whole(out), 1, &range));
    g_assert_cmphex(range.from, ==, address(out, 1));
    g_assert_cmphex(range.to, ==, address(out, 11));
    g_assert_cmpuint(range.size, ==, OVER_32_BITS + 1);
    g_assert_false(clr_read_moved_range(without_last_byte(out), 1, &range));
}

struct test {
    void (*run)(struct builder *out);
    struct clr_encoding encoding;
};

static void run_test(gconstpointer data)
{
    const struct test *test = data;
    struct builder out = {.encoding = test->encoding};
    test->run(&out);
    g_free(out.copy);
}

static void add_test(const char *name, void (*run)(struct builder *out))
{
    static const struct clr_encoding encodings[] = {{4, false}, {8, false}, {4, true}, {8, true}};
    for (gsize i = 0; i < G_N_ELEMENTS(encodings); i++) {
        struct test test = {run, encodings[i]};
        g_autofree char *path = g_strdup_printf("/clr-payloads/%s/%d-bit-%s-endian", name,
                                                test.encoding.pointer_size * 8,
                                                test.encoding.is_big_endian ? "big" : "little");
        g_test_add_data_func_full(path, g_memdup2(&test, sizeof test), run_test, g_free);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_test("method", test_method);
    add_test("jit-helper", test_jit_helper);
    add_test("gc-triggered", test_gc_triggered);
    add_test("gc-start", test_gc_start);
    add_test("gc-end", test_gc_end);
    add_test("heap-stats", test_heap_stats);
    add_test("per-heap-history", test_per_heap_history);
    add_test("global-heap-history", test_global_heap_history);
    add_test("contention", test_contention);
    add_test("allocation", test_allocation);
    add_test("roots", test_roots);
    add_test("dependent-handles", test_dependent_handles);
    add_test("live-objects", test_live_objects);
    add_test("list-ends-at-its-count", test_list_ends_at_its_count);
    add_test("list-ends-with-its-payload", test_list_ends_with_its_payload);
    add_test("moved-ranges", test_moved_ranges);
    return g_test_run();
}
