/* Durations as users type them, in the module's options and on the command line alike. */
#ifndef FORMAT_LAUNCH_DURATION_H
#define FORMAT_LAUNCH_DURATION_H

#include <stdbool.h>
#include <stdint.h>

/* Reads a decimal number and a unit (ns, us, ms, s, min, h or d), as in "1.5s" or "10 MIN", the
 * same way in every locale. A number without a unit counts in BARE_UNIT_NS, or is refused if that
 * is 0. Returns false, and leaves *NS alone, if TEXT is no duration below 2^63 ns. */
bool duration_parse(const char *text, uint64_t bare_unit_ns, uint64_t *ns);

#endif
