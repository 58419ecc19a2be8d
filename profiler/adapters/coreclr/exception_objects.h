/* What an exception that is being raised tells of itself. No managed code is run to find out.
 * These are for the callback ExceptionThrown, during which no object moves. */
#ifndef PROFILER_ADAPTERS_CORECLR_EXCEPTION_OBJECTS_H
#define PROFILER_ADAPTERS_CORECLR_EXCEPTION_OBJECTS_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/base/utf16.h"

/* Call this once for each raise, as it also remembers the exception. */
bool exception_was_raised_before(clr_id exception, clr_id class);

/* What its constructor was given, which may be nothing. The text lies in the managed heap. */
struct utf16_text exception_message(clr_id exception, clr_id class);

#endif
