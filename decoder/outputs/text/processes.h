/* The summary's table of processes, for a profile that has several. */
#ifndef DECODER_OUTPUTS_TEXT_PROCESSES_H
#define DECODER_OUTPUTS_TEXT_PROCESSES_H

#include "decoder/analyses/profile.h"

#include <stdio.h>

/* Prints the LIMIT busiest in the order of their starts, and the sum of the others. */
void print_processes(FILE *out, const struct profile *profile, guint limit);

#endif
