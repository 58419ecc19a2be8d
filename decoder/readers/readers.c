#include "decoder/readers/readers.h"

#include "decoder/readers/jitdump.h"
#include "decoder/readers/logprof_log.h"
#include "decoder/readers/mlpd/mlpd_log.h"
#include "decoder/readers/perf_map.h"

/* logprof's own format is last, because its reader also accepts a file with a damaged start. */
static const struct reader readers[] = {
    {"MLPD file", mlpd_log_recognize, .read_events = mlpd_log_read},
    {"jitdump file", jitdump_recognize, .read_perf_records = jitdump_read},
    {"perf map", perf_map_recognize, .read_perf_records = perf_map_read},
    {"logprof log", logprof_log_recognize, .read_events = logprof_log_read_whole},
};

const struct reader *find_reader(struct input *input)
{
    for (gsize i = 0; i < G_N_ELEMENTS(readers); i++)
        if (readers[i].recognize(input))
            return &readers[i];
    return NULL;
}
