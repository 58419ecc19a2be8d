/* Puts the steps of a request in order, and each inside its span. */
#ifndef DECODER_ANALYSES_STEP_NESTING_H
#define DECODER_ANALYSES_STEP_NESTING_H

#include "decoder/analyses/request.h"

/* Sorts the steps and sets their depths. Work that a request starts may go on after it, and only
 * the steps that began in time are kept. */
void arrange_steps(struct request *request);

#endif
