/* The holder of a lock, in words. The caller frees each text. */
#ifndef DECODER_OUTPUTS_HOLDER_TEXT_H
#define DECODER_OUTPUTS_HOLDER_TEXT_H

#include "decoder/analyses/lock_rows.h"

/* What it was doing: "Thread.Sleep", "Regex:IsMatch" or "its own code". */
char *holder_activity(const struct lock_holder *holder);

/* "Stock:Reserve (Stock.cs:10), in Thread.Sleep". */
char *describe_holder(const struct lock_holder *holder);

#endif
