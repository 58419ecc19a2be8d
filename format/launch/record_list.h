/* How `logprof record` learns which logs its command wrote.
 *
 * This variable names an empty file. Each process that loads the module locks it and appends its
 * log's path and a zero byte, or else its |COMMAND or #DESCRIPTOR. The path is empty if the process
 * could start no log. */
#ifndef FORMAT_LAUNCH_RECORD_LIST_H
#define FORMAT_LAUNCH_RECORD_LIST_H

#define RECORD_LIST_VARIABLE "LOGPROF_RECORD_LIST"

/* The id that all logs of the command state. Without it, each recording draws one of its own. */
#define RECORDING_ID_VARIABLE "LOGPROF_RECORDING"
enum {
    RECORDING_ID_LIMIT = 64 /* bytes */
};

#endif
