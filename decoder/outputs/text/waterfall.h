/* One request, with its steps as bars. */
#ifndef DECODER_OUTPUTS_TEXT_WATERFALL_H
#define DECODER_OUTPUTS_TEXT_WATERFALL_H

#include "decoder/analyses/request.h"

#include <stdio.h>

/* ROWS is as for --top, and each stands for several steps. */
void print_waterfall(FILE *out, const struct request *request, guint rows, gboolean log_has_awaits);

/* Appends "await Task:Delay" or the like. NAME and PEER may be null. */
void append_step_name(GString *out, enum step_kind kind, const struct symbol *name,
                      const char *peer);

/* Appends " in Shop:Pay (Shop.cs:12)". LINE may be null. */
void append_step_place(GString *out, const struct symbol *method, const struct location *line);

#endif
