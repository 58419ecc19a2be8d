/* Which assemblies are the program, when the user does not say. docs/commands.md has the rules. */
#ifndef DECODER_ANALYSES_OWN_ASSEMBLIES_H
#define DECODER_ANALYSES_OWN_ASSEMBLIES_H

#include "decoder/model/recording.h"

/* Returns the set of their names, which are texts of the catalog. The caller frees the set. */
GHashTable *own_assemblies(const struct catalog *catalog, const GPtrArray *recordings);

#endif
