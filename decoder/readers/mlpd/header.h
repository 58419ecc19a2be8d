/* The header of an MLPD file, and what its options tell about the records. */
#ifndef DECODER_READERS_MLPD_HEADER_H
#define DECODER_READERS_MLPD_HEADER_H

#include "decoder/model/input.h"
#include "decoder/model/recording.h"
#include "decoder/readers/mlpd/facts.h"

struct mlpd_header {
    struct mlpd_facts facts;
    guint pointer_size;
    guint64 sample_ns;
    gboolean samples_wall_time;
    guint64 frame_limit;
};

/* Also describes the process in RECORDING. */
gboolean mlpd_header_read(struct mlpd_header *header, struct input *input, struct catalog *catalog,
                          struct recording *recording, GError **error);

#endif
