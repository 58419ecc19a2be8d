/* What lies at the address of a sample. */
#ifndef DECODER_READERS_MLPD_CODE_H
#define DECODER_READERS_MLPD_CODE_H

#include "decoder/readers/mlpd/names.h"

GTree *mlpd_code_new(void);

/* For every record that is a method or a symbol. */
void mlpd_code_define(GTree *code, struct catalog *catalog, const struct record *record);

/* Returns the stack MANAGED with a frame added for the code at ADDRESS, unless that is its
 * innermost already. */
const struct stack *mlpd_code_extend(GTree *code, struct catalog *catalog, struct mlpd_names *names,
                                     const struct stack *managed, guint64 address);

#endif
