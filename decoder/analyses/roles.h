/* Decides whose each method and class is; see enum role. */
#ifndef DECODER_ANALYSES_ROLES_H
#define DECODER_ANALYSES_ROLES_H

#include "decoder/model/recording.h"

/* PATTERNS is the value of --program, or null for the default. Call this after the last log. */
void assign_roles(struct catalog *catalog, const GPtrArray *recordings, const char *patterns);

/* The assemblies and native libraries that have code or classes of the program, those with the
 * most first. The caller frees the array, but not the texts. */
GPtrArray *program_parts(const struct catalog *catalog);

#endif
