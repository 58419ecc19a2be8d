/* Each command gets its own name as ARGV[0], and returns the exit status. If it sets ERROR, main()
 * prints that and exits with its code instead. */
#ifndef DECODER_COMMANDS_COMMANDS_H
#define DECODER_COMMANDS_COMMANDS_H

#include <glib.h>

int command_record(int argc, char **argv, GError **error);
int command_report(int argc, char **argv, GError **error);
int command_open(int argc, char **argv, GError **error);
int command_heap(int argc, char **argv, GError **error);
int command_control(int argc, char **argv, GError **error);
int command_export(int argc, char **argv, GError **error);
int command_diff(int argc, char **argv, GError **error);
int command_dump(int argc, char **argv, GError **error);
int command_check(int argc, char **argv, GError **error);
int command_symbols(int argc, char **argv, GError **error);

#endif
