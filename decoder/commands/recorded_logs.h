/* Tells the user of `logprof record` which logs were written. Each profiled process adds its log's
 * path to a list in a temporary file, as format/launch/record_list.h describes. */
#ifndef DECODER_COMMANDS_RECORDED_LOGS_H
#define DECODER_COMMANDS_RECORDED_LOGS_H

#include <glib.h>

/* Creates the empty list and returns its path. It tries shared memory first, then the temporary
 * folder, and then LOG_FOLDER. */
char *recorded_logs_new(const char *log_folder, GError **error);

/* Call this once PROGRAM has ended. It saves each tail file beside its log, and prints the logs'
 * names and the command that reads them. */
void recorded_logs_announce(const char *list_path, const char *program);

void recorded_logs_remove(const char *list_path);

#endif
