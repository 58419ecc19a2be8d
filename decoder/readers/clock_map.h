/* Converts a log's ticks to nanoseconds since its start, by straight lines between the moments at
 * which the recorder read both clocks. */
#ifndef DECODER_READERS_CLOCK_MAP_H
#define DECODER_READERS_CLOCK_MAP_H

#include "format/chunk.h"

#include <glib.h>

struct clock_map {
    GArray *pairs; /* the recent ones, rising on both clocks */
    struct clock_pair origin;
    struct clock_pair from; /* the line last used */
    struct clock_pair to;
    double ns_per_tick;
};

void clock_map_init(struct clock_map *map);
void clock_map_clear(struct clock_map *map);

/* The first pair is the origin. */
void clock_map_add(struct clock_map *map, struct clock_pair pair);

/* Adds a pair for TICKS, if that is later than all, by the average rate so far. */
void clock_map_extend(struct clock_map *map, guint64 ticks);

guint64 clock_map_time(struct clock_map *map, guint64 ticks);
guint64 clock_map_latest(const struct clock_map *map);

/* By the average rate so far. */
guint64 clock_map_duration(const struct clock_map *map, guint64 ticks);

#endif
