#include "profiler/adapters/coreclr/boxing.h"

#include "format/wire.h"
#include "profiler/events/events.h"

#include <string.h>

enum {
    BODY_LIMIT = 64,
    IL_LDARG_0 = 0x02,
    IL_LDNULL = 0x14,
};

/* Constant once the core library's code runs. */
static struct {
    bool is_wanted;
    _Alignas(4) uint8_t body[BODY_LIMIT];
} boxing;

/* The method takes the usual way when the fast path returns null. So `ldarg.0; call FAST_PATH`
 * becomes `ldnull`, followed by zeros, which are `nop`. */
static bool rewrite(const struct core_library *library, clr_token method, clr_token fast_path)
{
    static const uint8_t replacement[1 + IL_CALL_SIZE] = {IL_LDNULL};
    uint8_t call[sizeof replacement] = {IL_LDARG_0, IL_CALL};
    wire_put_fixed(call + 2, fast_path, sizeof fast_path);
    const uint8_t *body;
    uint32_t size;
    if (!CLR(GetILFunctionBody, library->module, method, &body, &size) || size > BODY_LIMIT)
        return false;
    const uint8_t *found = memmem(body, size, call, sizeof call);
    if (!found)
        return false;
    memcpy(boxing.body, body, size);
    memcpy(boxing.body + (found - body), replacement, sizeof replacement);
    return il_replace_body(library, method, boxing.body);
}

void boxing_disable_fast_path(const struct core_library *library)
{
    static const char16_t type[] = u"System.RuntimeTypeHandle";
    clr_token fast_path;
    clr_token callers[4];
    if (!boxing.is_wanted ||
        !il_find_methods(library, type, u"InternalAllocNoChecks_FastPath", &fast_path, 1))
        return;
    uint32_t count =
        il_find_methods(library, type, u"InternalAllocNoChecks", callers, ARRAY_LENGTH(callers));
    while (count > 0 && !rewrite(library, callers[count - 1], fast_path))
        count--;
    if (count == 0)
        record_lasting_notice(
            "this runtime may not report every box and delegate that it allocates");
}

void boxing_listen(void)
{
    boxing.is_wanted = true;
    il_patches_listen();
}

bool boxing_is_wanted(void)
{
    return boxing.is_wanted;
}
