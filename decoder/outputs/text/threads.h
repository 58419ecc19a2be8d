/* The table of CPU time by thread. */
#ifndef DECODER_OUTPUTS_TEXT_THREADS_H
#define DECODER_OUTPUTS_TEXT_THREADS_H

#include "decoder/analyses/profile.h"

#include <stdio.h>

/* A pool of threads has one row. Prints nothing unless several threads have samples. */
void print_thread_times(FILE *out, const struct profile *profile, guint limit);

#endif
