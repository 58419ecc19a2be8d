#include "profiler/adapters/coreclr/exception_objects.h"

#include "profiler/adapters/coreclr/layouts.h"
#include "profiler/adapters/coreclr/raised_lately.h"
#include "profiler/adapters/coreclr/types.h"
#include "profiler/events/events.h"
#include "profiler/options/options.h"

#include <stdatomic.h>

enum {
    NOT_LOOKED_UP = 0,
    NO_SUCH_FIELD = 1 /* no reference has an odd offset */
};

/* A field of System.Exception that holds a reference. */
struct exception_field {
    const char *name;
    struct notice_scope concerns;
    const char *if_missing;
    _Atomic uint32_t offset;
};

/* The runtime wraps whatever else is thrown, so this is System.Exception. */
static clr_id ancestor_below_object(clr_id class)
{
    clr_id below = NULL;
    for (struct type type; type_describe(class, &type), type.parent; class = type.parent)
        below = class;
    return below;
}

static const void *read_field(struct exception_field *field, clr_id exception, clr_id class)
{
    uint32_t offset = field->offset;
    if (offset == NOT_LOOKED_UP) {
        if (!find_field_offset(ancestor_below_object(class), field->name, &offset)) {
            offset = NO_SUCH_FIELD;
            record_limit(field->concerns, field->if_missing);
        }
        field->offset = offset;
    }
    return offset == NO_SUCH_FIELD ? NULL : *(const clr_id *)((const char *)exception + offset);
}

/* `await`, ExceptionDispatchInfo and `throw;` keep the trace of the earlier raise. `throw e;`
 * clears it before the callback, so then only the object's identity tells. */
bool exception_was_raised_before(clr_id exception, clr_id class)
{
    static struct exception_field trace = {
        .name = "_stackTrace",
        .concerns.with = FEATURE_EXCEPTION,
        .if_missing =
            "this version of .NET keeps the trace of an exception in an unknown place, so "
            "a rethrow on another thread counts as a throw"};
    bool is_remembered = raised_lately_add(exception);
    return is_remembered || read_field(&trace, exception, class);
}

struct utf16_text exception_message(clr_id exception, clr_id class)
{
    static struct exception_field message = {
        .name = "_message",
        .concerns.with = FEATURE_EXCEPTION_MESSAGES,
        .if_missing = "this version of .NET keeps the message of an exception in an unknown place, "
                      "so none is recorded"};
    const char *string = read_field(&message, exception, class);
    uint32_t length_offset;
    uint32_t units_offset;
    if (!string || !CLR(GetStringLayout2, &length_offset, &units_offset))
        return (struct utf16_text){0};
    return (struct utf16_text){(const char16_t *)(string + units_offset),
                               *(const uint32_t *)(string + length_offset)};
}
