#include "profiler/base/id_map.h"

#include <glib.h>

static uint64_t key_of(uint64_t value)
{
    return value * 4096; /* as alike as pointers are */
}

/* A reader may miss while the table grows, but must never get another key's value. */
static gpointer read_until_full(gpointer map)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    while (!id_map_get(map, key_of(ID_MAP_CAPACITY))) {
        uint64_t value = (uint64_t)g_rand_int_range(random, 1, ID_MAP_CAPACITY);
        uint64_t found = id_map_get(map, key_of(value));
        g_assert_true(found == 0 || found == value);
    }
    return NULL;
}

static void test_fill_beside_reader(void)
{
    struct id_map map;
    id_map_init(&map);
    GThread *reader = g_thread_new("reader", read_until_full, &map);
    for (uint64_t value = 1; value <= ID_MAP_CAPACITY; value++) {
        g_assert_true(id_map_reserve(&map));
        id_map_add(&map, key_of(value), value);
    }
    g_thread_join(reader);

    g_assert_false(id_map_reserve(&map));
    for (uint64_t value = 1; value <= ID_MAP_CAPACITY; value++)
        g_assert_cmpuint(id_map_get(&map, key_of(value)), ==, value);
    g_assert_cmpuint(id_map_get(&map, 1), ==, 0);
    id_map_destroy(&map);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/id_map/fill-beside-reader", test_fill_beside_reader);
    return g_test_run();
}
