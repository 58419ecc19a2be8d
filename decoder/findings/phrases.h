/* Parts of the findings' sentences. The caller frees each text. */
#ifndef DECODER_FINDINGS_PHRASES_H
#define DECODER_FINDINGS_PHRASES_H

#include "decoder/analyses/attribution.h"
#include "decoder/outputs/units.h"

/* "46%", or "under 1%". */
struct figure as_percent(double share);

/* "Invoices:Render (Invoices.cs:12)". LINE may be null. */
char *place_phrase(const struct symbol *method, const struct location *line);

/* ", mostly in string:Concat", or nothing if no callee has a fair part of the culprit's weight. */
char *beneath_phrase(const struct culprit *culprit);

/* "List", without namespace or arguments. CLASS may be null. */
char *class_phrase(const struct symbol *class, const char *fallback);

/* " in dotnet app.dll", or nothing if RECORDINGS has only that one. */
char *process_phrase(const GPtrArray *recordings, const struct recording *recording);

#endif
