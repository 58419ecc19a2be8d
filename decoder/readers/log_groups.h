/* Sorts the files that a command was given into recordings. */
#ifndef DECODER_READERS_LOG_GROUPS_H
#define DECODER_READERS_LOG_GROUPS_H

#include "format/facts.h"

#include <glib.h>
#include <sys/stat.h>

struct given_log {
    char *path;
    int fd;                 /* keeps the file readable if rotation renames or removes it; or -1 */
    struct log_facts facts; /* all 0 unless it is a piece of some run */
    struct stat status;     /* all 0 if there is no such file */
    guint first_of_run;     /* the place, on the command line, of the first file of the same run */
};

struct log_group {
    GPtrArray *logs; /* of struct given_log: one, or consecutive pieces */
    GPtrArray *problems;
    GPtrArray *notes;
};

/* Returns a group for each recording, in whatever order its pieces were given. Repeats, and the
 * tail file of a log that is given, are left out. */
GPtrArray *group_logs(char **paths);

/* All 0 unless PATH is a regular file that starts with its facts. */
struct log_facts log_facts_of(const char *path);

/* The file that PATH leads to, beside which its pieces and its tail file lie. The caller frees it.
 */
char *follow_log_link(const char *path);

#endif
