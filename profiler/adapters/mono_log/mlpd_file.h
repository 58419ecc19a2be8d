/* Writes the log as MLPD, the format of Mono's own profiler. */
#ifndef PROFILER_ADAPTERS_MONO_LOG_MLPD_FILE_H
#define PROFILER_ADAPTERS_MONO_LOG_MLPD_FILE_H

#include "profiler/log/sink.h"

/* The file's header gets OPTIONS_TEXT, which must last until the recording has started, and PORT.
 */
const struct log_sink *mlpd_sink(const char *options_text, uint16_t port, bool zip);

#endif
