/* The log as MLPD, for the stand-in of Mono's own profiler. It has no tail file and no pieces. */
#ifndef PROFILER_LOG_MLPD_FILE_H
#define PROFILER_LOG_MLPD_FILE_H

#include "profiler/log/sink.h"

extern const struct log_sink mlpd_sink;

#endif
