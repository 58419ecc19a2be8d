/* Gives lines to exact allocations, whose stacks have only methods, from a sample of them that was
 * recorded with lines. */
#ifndef DECODER_ANALYSES_ALLOCATION_LINES_H
#define DECODER_ANALYSES_ALLOCATION_LINES_H

#include "decoder/model/tally.h"

/* Divides each cell of TALLY among lines, as the SAMPLES of its class and methods are divided. The
 * parts add up to the cell exactly. If there are no such samples, only the program frame gets its
 * lines, from the samples in which that method allocates the class through the same callee. So the
 * roles must be known. */
void divide_among_lines(struct tally *tally, const struct tally *samples, struct catalog *catalog);

#endif
