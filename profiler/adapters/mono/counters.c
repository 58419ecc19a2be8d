#include "profiler/adapters/mono/counters.h"

#include "format/mono_names.h"
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/base/array.h"
#include "profiler/base/message.h"
#include "profiler/events/events.h"

/* Mono counts intervals in microseconds, and other times in ticks of 100 ns. */
enum {
    NS_PER_INTERVAL_UNIT = 1000,
    NS_PER_TIME_UNIT = 100,
};

struct reading {
    const char *section;
    const char *name;
    enum counter_unit unit;
    double value;
    bool is_due;
};

/* In the order of Mono's list, which only grows. */
static struct {
    struct reading *readings;
    uint32_t count;
    uint32_t capacity;
} counters;

static bool read_value(MonoCounter *counter, double *value)
{
    union {
        int32_t int32;
        uint32_t uint32;
        intptr_t word;
        int64_t int64;
        double real;
    } as;
    int type = mono.counter_get_type(counter);
    if (type == MONO_COUNTER_STRING || mono.counters_sample(counter, &as, sizeof as) <= 0)
        return false;
    *value = type == MONO_COUNTER_INT      ? as.int32
             : type == MONO_COUNTER_UINT   ? as.uint32
             : type == MONO_COUNTER_WORD   ? (double)as.word
             : type == MONO_COUNTER_DOUBLE ? as.real
                                           : (double)as.int64;
    return true;
}

static mono_bool read_counter(MonoCounter *counter, void *data)
{
    uint32_t *index = data;
    struct reading reading = {
        mono_counter_section_name((uint64_t)mono.counter_get_section(counter)),
        mono.counter_get_name(counter), UNIT_NONE, 0, true};
    struct reading *readings =
        array_reserve(counters.readings, &counters.capacity, *index + 1, sizeof *readings);
    if (!readings)
        return false;
    counters.readings = readings;
    if (!read_value(counter, &reading.value))
        return true;

    bool is_interval = mono.counter_get_type(counter) == MONO_COUNTER_TIME_INTERVAL;
    if (is_interval || mono.counter_get_unit(counter) == MONO_COUNTER_TIME) {
        reading.unit = UNIT_NS;
        reading.value *= is_interval ? NS_PER_INTERVAL_UNIT : NS_PER_TIME_UNIT;
    } else if (mono.counter_get_unit(counter) == MONO_COUNTER_BYTES) {
        reading.unit = UNIT_BYTES;
    }
    reading.is_due = *index >= counters.count || readings[*index].name != reading.name ||
                     readings[*index].value != reading.value;
    readings[(*index)++] = reading;
    return true;
}

/* The Mono inside .NET has the functions, but they do nothing. Only an empty list reveals that. */
static void tell_of_no_counters(void)
{
    static const char text[] =
        "this runtime keeps no counters, so the option 'counter' records nothing";
    static bool has_told;
    if (has_told)
        return;
    has_told = true;
    message("%s", text);
    record_lasting_notice(text);
}

/* Mono holds a lock while it lists them, so they are written afterwards. */
void mono_report_counters(bool all)
{
    if (!MONO_HAS_ALL(MONO_COUNTER_FUNCTIONS))
        return;
    uint32_t count = 0;
    mono.counters_foreach(read_counter, &count);
    counters.count = count;
    if (count == 0)
        tell_of_no_counters();
    for (const struct reading *reading = counters.readings; count-- > 0; reading++)
        if (all || reading->is_due)
            record_counter(reading->section, reading->name, reading->unit, reading->value);
}

bool mono_listen_to_counters(MonoProfilerHandle handle UNUSED)
{
    return MONO_HAS_ALL(MONO_COUNTER_FUNCTIONS);
}
