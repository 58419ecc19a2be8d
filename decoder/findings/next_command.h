/* The command that a finding suggests, ready to be pasted into a shell. */
#ifndef DECODER_FINDINGS_NEXT_COMMAND_H
#define DECODER_FINDINGS_NEXT_COMMAND_H

#include "decoder/findings/survey.h"

/* Returns `logprof report OPTIONS`, with the filters in force and the logs. Unless METHOD is null,
 * or the user has chosen a name, it is narrowed to that method. Returns null if a log cannot be
 * read a second time, as from a pipe. The caller frees the text. */
char *report_command(const struct survey *survey, const char *options, const struct symbol *method);

/* As report_command(), narrowed to a route. */
char *route_command(const struct survey *survey, const char *options, const struct symbol *route);

/* As report_command(), for `logprof heap OPTIONS` on one process. */
char *heap_command(const struct survey *survey, const char *options,
                   const struct recording *recording);

#endif
