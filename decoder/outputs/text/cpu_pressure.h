/* The summary's lines on waits for a CPU and on throttling. */
#ifndef DECODER_OUTPUTS_TEXT_CPU_PRESSURE_H
#define DECODER_OUTPUTS_TEXT_CPU_PRESSURE_H

#include "decoder/analyses/profile.h"

#include <stdio.h>

/* Prints nothing for a process that was hardly held back. */
void print_cpu_pressure(FILE *out, const struct profile *profile);

#endif
