/* The side of format/launch/record_list.h that is `logprof record`'s. */
#ifndef DECODER_COMMANDS_RECORDED_LOGS_H
#define DECODER_COMMANDS_RECORDED_LOGS_H

#include <glib.h>

/* Makes the list, in memory, among the temporary files or else in LOG_FOLDER. Returns its path. */
char *recorded_logs_new(const char *log_folder, GError **error);

/* Once PROGRAM has ended: puts each tail file beside its log, and tells the user of the logs. */
void recorded_logs_tell(const char *list_path, const char *program);

void recorded_logs_remove(const char *list_path);

#endif
