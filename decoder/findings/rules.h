/* Each rule adds the findings for one problem to the survey. findings.c has their order, and
 * docs/findings.md their thresholds. */
#ifndef DECODER_FINDINGS_RULES_H
#define DECODER_FINDINGS_RULES_H

#include "decoder/findings/survey.h"

/* time_rules.c */
void set_recorder_aside(struct survey *survey);
void find_recorder_overhead(struct survey *survey);
void find_jit_startup(struct survey *survey);
void find_hot_methods(struct survey *survey);
void find_time_leaders(struct survey *survey);

/* stuck_rules.c */
void find_stuck_waits(struct survey *survey);

/* Whether OPEN is a wait for a lock that had lasted too long when its log ended. */
gboolean is_stuck(const struct survey *survey, const struct unfinished *open);

/* lock_rules.c */
void find_lock_convoys(struct survey *survey);

/* wait_rules.c */
void find_sync_over_async(struct survey *survey);
void find_wait_queues(struct survey *survey);

/* request_rules.c */
void find_waiting_requests(struct survey *survey);

/* finding_routes.c. This one adds no finding, but completes the others. */
void name_routes_of_findings(struct survey *survey);

/* pool_rules.c */
void find_pool_starvation(struct survey *survey);

/* exception_rules.c */
void find_exception_storms(struct survey *survey);

/* For has_frame_beneath(): the frames in which a runtime makes or throws an exception. */
extern const char *const throwing_frames[];

/* collection_rules.c */
void find_induced_collections(struct survey *survey);
void find_long_pauses(struct survey *survey);
void find_heavy_allocation(struct survey *survey);

/* heap_rules.c */
void find_heap_growth(struct survey *survey);
void find_pinned_allocation(struct survey *survey);

/* machine_rules.c */
void find_throttling(struct survey *survey);
void find_cpu_wait(struct survey *survey);

#endif
