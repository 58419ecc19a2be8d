#include "decoder/readers/clock_map.h"

#include "decoder/model/order.h"

/* Events reach the log within a second or so, and need no older pairs than these. */
enum {
    KEPT_PAIRS = 4096
};

#define PAIR(map, index) g_array_index((map)->pairs, struct clock_pair, index)

void clock_map_init(struct clock_map *map)
{
    *map = (struct clock_map){.pairs = g_array_new(FALSE, FALSE, sizeof(struct clock_pair))};
}

void clock_map_clear(struct clock_map *map)
{
    g_array_unref(map->pairs);
}

static struct clock_pair newest(const struct clock_map *map)
{
    return map->pairs->len > 0 ? PAIR(map, map->pairs->len - 1) : map->origin;
}

void clock_map_add(struct clock_map *map, struct clock_pair pair)
{
    if (map->pairs->len == 0)
        map->origin = pair;
    else if (pair.ticks <= newest(map).ticks || pair.ns <= newest(map).ns)
        return;
    if (map->pairs->len == 2 * KEPT_PAIRS)
        g_array_remove_range(map->pairs, 1, KEPT_PAIRS);
    g_array_append_val(map->pairs, pair);
}

static double slope(struct clock_pair from, struct clock_pair to)
{
    return to.ticks > from.ticks ? (double)(to.ns - from.ns) / (double)(to.ticks - from.ticks) : 0;
}

static guint64 scale(guint64 ticks, double ns_per_tick)
{
    double ns = (double)ticks * ns_per_tick;
    return ns < (double)G_MAXINT64 ? (guint64)ns : G_MAXINT64;
}

/* TICKS lies after the origin and before the newest pair. */
static void select_line(struct clock_map *map, guint64 ticks)
{
    guint from =
        find_last_up_to(ticks, &PAIR(map, 0).ticks, sizeof(struct clock_pair), map->pairs->len - 1);
    map->from = PAIR(map, from);
    map->to = PAIR(map, from + 1);
    map->ns_per_tick = slope(map->from, map->to);
}

guint64 clock_map_time(struct clock_map *map, guint64 ticks)
{
    if (ticks < map->from.ticks || ticks >= map->to.ticks) {
        if (ticks <= map->origin.ticks)
            return 0;
        if (ticks >= newest(map).ticks)
            return clock_map_latest(map);
        select_line(map, ticks);
    }
    return map->from.ns - map->origin.ns + scale(ticks - map->from.ticks, map->ns_per_tick);
}

guint64 clock_map_latest(const struct clock_map *map)
{
    return newest(map).ns - map->origin.ns;
}

guint64 clock_map_duration(const struct clock_map *map, guint64 ticks)
{
    return scale(ticks, slope(map->origin, newest(map)));
}

void clock_map_extend(struct clock_map *map, guint64 ticks)
{
    struct clock_pair last = newest(map);
    if (ticks > last.ticks)
        clock_map_add(
            map, (struct clock_pair){ticks, last.ns + clock_map_duration(map, ticks - last.ticks)});
}
