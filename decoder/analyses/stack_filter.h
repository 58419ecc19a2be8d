/* The filters on assembly and name, with their answers remembered. It works while the catalog
 * grows. */
#ifndef DECODER_ANALYSES_STACK_FILTER_H
#define DECODER_ANALYSES_STACK_FILTER_H

#include "decoder/analyses/filter.h"

struct stack_filter *stack_filter_new(const struct filter *filter);
void stack_filter_free(struct stack_filter *verdicts);

/* Whether the class or the innermost method is in the assembly, and the class or any method has the
 * name. CLASS may be null. */
gboolean stack_filter_wants(struct stack_filter *verdicts, const struct stack *stack,
                            const struct symbol *class);

/* Keeps the cells of wanted threads that stack_filter_wants(). A filter on requests drops the
 * cells without a route here, and the rest of what it does not want in operation_filter.h. */
void filter_apply(const struct filter *filter, const struct catalog *catalog, struct tally *tally);

#endif
