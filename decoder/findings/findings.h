/* Says what is wrong with the profiled program, for the text report, its JSON and the page. */
#ifndef DECODER_FINDINGS_FINDINGS_H
#define DECODER_FINDINGS_FINDINGS_H

#include "decoder/analyses/profile.h"
#include "decoder/findings/finding.h"
#include "decoder/model/search_paths.h"

/* Gives PROFILE up to five `findings`, worst first. It must be finished, but not yet folded. PATHS
 * and SEARCH are as the user typed them, and go into the findings' commands. */
void find_problems(struct profile *profile, char **paths, const struct search_paths *search);

#endif
