#include "decoder/analyses/topics.h"

const struct kind kinds[] = {
    {"alloc-bytes", TOPIC_ALLOCATIONS, MEASURE_BYTES, "alloc"},
    {"alloc-count", TOPIC_ALLOCATIONS, MEASURE_COUNT, "alloc"},
    {"calls", TOPIC_CALLS, MEASURE_NS, "calls"},
    {"wall", TOPIC_WALL, MEASURE_NS, "sample-real"},
    {"cpu", TOPIC_CPU, MEASURE_NS, "sample"},
    {"lock", TOPIC_LOCKS, MEASURE_NS, "monitor"},
    {"exception", TOPIC_EXCEPTIONS, MEASURE_COUNT, "exception"},
    {"pinned-bytes", TOPIC_PINNED, MEASURE_BYTES, "gc, on .NET"},
    {0},
};

const struct kind *kind_named(const char *name)
{
    for (const struct kind *kind = kinds; kind->name; kind++)
        if (g_ascii_strcasecmp(kind->name, name) == 0)
            return kind;
    return NULL;
}

const struct kind *main_kind(const struct profile *profile)
{
    for (const struct kind *kind = kinds; kind->name; kind++)
        if (profile->tallies[kind->topic]->cells->len > 0)
            return kind;
    return NULL;
}
