/* The version of an assembly, from its metadata. */
#ifndef FORMAT_PE_ASSEMBLY_VERSION_H
#define FORMAT_PE_ASSEMBLY_VERSION_H

#include "format/pe/cli_metadata.h"

/* Writes a text such as 1.2.0.0, which is empty if there is no Assembly row. */
void read_assembly_version(const struct cli_metadata *metadata, char version[VERSION_TEXT_SIZE]);

#endif
