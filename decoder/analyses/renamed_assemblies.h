/* Matches the code of assemblies that get a new name in each run, as scripts and generated
 * serializers and proxies do. */
#ifndef DECODER_ANALYSES_RENAMED_ASSEMBLIES_H
#define DECODER_ANALYSES_RENAMED_ASSEMBLIES_H

#include "decoder/analyses/profile.h"

/* Looks at the assemblies that only one of the profiles has. Their methods and classes that have a
 * namesake in such an assembly of the other get one name and assembly in the tallies of both.
 * Names may differ by the name of their assembly, as when that is also the namespace. */
void match_renamed_assemblies(struct profile *before, struct profile *after);

#endif
