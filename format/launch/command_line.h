/* Tells the program on a command line from its arguments, which may be private.
 * ARGUMENTS is an argz vector of SIZE bytes: each word ends with a zero byte. */
#ifndef FORMAT_LAUNCH_COMMAND_LINE_H
#define FORMAT_LAUNCH_COMMAND_LINE_H

#include <stddef.h>

/* The .exe or .dll that `mono` or `dotnet` is told to run, with its folder. It is null for any
 * other executable, whose arguments are all its own. */
const char *command_line_assembly(const char *arguments, size_t size);

/* The executable and that assembly without their folders, as in "mono app.exe". The caller frees
 * it. It is null if the line is empty or memory has run out. */
char *command_line_program(const char *arguments, size_t size);

#endif
