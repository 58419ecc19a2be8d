/* Decides whose each method and class is; see enum role. */
#ifndef DECODER_ANALYSES_ROLES_H
#define DECODER_ANALYSES_ROLES_H

#include "decoder/model/recording.h"

/* PATTERNS is the value of --program, or null for the default. Call this after the last log. */
void assign_roles(struct catalog *catalog, const GPtrArray *recordings, const char *patterns);

/* The assemblies and native libraries that have code or classes of the program, those with the
 * most first. The caller frees the array, but not the texts. */
GPtrArray *program_parts(const struct catalog *catalog);

/* For those who need to know plumbing while a log is being read. */
struct role_patterns *role_patterns_new(void);
void role_patterns_free(struct role_patterns *patterns);

/* The role as far as the symbol alone tells it. The program's code gets ROLE_LIBRARY. */
enum role role_by_name(const struct role_patterns *patterns, const struct symbol *symbol);

#endif
