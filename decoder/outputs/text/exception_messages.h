/* The commonest messages of each class of exception. */
#ifndef DECODER_OUTPUTS_TEXT_EXCEPTION_MESSAGES_H
#define DECODER_OUTPUTS_TEXT_EXCEPTION_MESSAGES_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

void print_exception_messages(FILE *out, const struct profile *profile,
                              const struct report_view *view);

#endif
