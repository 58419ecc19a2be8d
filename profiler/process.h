/* What the profiled process calls itself. The caller frees both results, which may be null. */
#ifndef PROFILER_PROCESS_H
#define PROFILER_PROCESS_H

/* The command line, with spaces between the arguments. */
char *process_command(void);

/* The first .exe or .dll on the command line, without folder and ending; else the executable. */
char *process_program_name(void);

#endif
