/* Command lines, as far as the commands have them in common. */
#ifndef DECODER_COMMANDS_ARGUMENTS_H
#define DECODER_COMMANDS_ARGUMENTS_H

#include "decoder/analyses/filter.h"
#include "decoder/analyses/topics.h"
#include "decoder/model/search_paths.h"

/* Unlike G_OPTION_ARG_STRING, this takes UTF-8 in any locale. */
#define OPTION_TEXT G_OPTION_ARG_FILENAME

/* For the commands whose output is made to be shared. */
#define WITH_ARGUMENTS_OPTION(flag)                                               \
    {                                                                             \
        "with-arguments", 0, 0, G_OPTION_ARG_NONE, flag,                          \
            "Show the program's whole command line, which may hold secrets", NULL \
    }

struct syntax {
    const char *operands;
    const char *summary;
    const GOptionEntry *options;
    struct filter *filter; /* if not null, the command has the filter options and they go here */
    struct search_paths *search_paths; /* if not null, it has --sysroot and --symbols */
    int most_operands;                 /* 0 for any number; one is always needed */
    gboolean options_first;
    gboolean filters_only_processes; /* of the filter options, it has just --process */
};

/* Returns the operands, a null-terminated part of ARGV, or null. */
char **parse_arguments(const struct syntax *syntax, int argc, char **argv, GError **error);

void filter_clear(struct filter *filter);

/* For the value of --kind. A null NAME gives a null METRIC. */
gboolean parse_metric(const char *name, const struct metric **metric, GError **error);

/* The values of --kind, with commas between. The caller frees the text. */
char *list_metrics(void);

/* A number with an optional unit; seconds without one. Empty text leaves NS as it is. */
gboolean parse_time(char *text, guint64 *ns);

/* "all" gives G_MAXUINT. A null TEXT leaves COUNT as it is. */
gboolean parse_count(const char *option, const char *text, guint least, guint *count,
                     GError **error);

#endif
