/* The module's only way to speak to the user. */
#ifndef PROFILER_BASE_MESSAGE_H
#define PROFILER_BASE_MESSAGE_H

/* Writes one line to standard error, with control characters replaced; or nothing, if the program
 * has since put another file there. Takes no lock and does not
 * allocate, so the writer thread may call it. */
void message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Like strerror(), without its locale lock and allocations. */
const char *message_for_errno(int error);

#endif
