#include "profiler/adapters/coreclr/boxing.h"

#include "format/wire.h"
#include "profiler/events/events.h"
#include "profiler/options/options.h"

/* Set at launch, and constant afterwards. */
static bool is_wanted;

/* The method takes the usual way when the fast path returns null. So `ldarg.0; call FAST_PATH`
 * becomes `ldnull`, followed by zeros, which are `nop`. */
static bool rewrite(const struct core_library *library, clr_token method, clr_token fast_path)
{
    static const uint8_t replacement[1 + IL_CALL_SIZE] = {IL_LDNULL};
    uint8_t call[sizeof replacement] = {IL_LDARG_0, IL_CALL};
    wire_put_fixed(call + 2, fast_path, sizeof fast_path);
    return il_overwrite(library, method, call, replacement, sizeof call);
}

void boxing_disable_fast_path(const struct core_library *library)
{
    static const char16_t type[] = u"System.RuntimeTypeHandle";
    clr_token fast_path;
    clr_token callers[4];
    if (!is_wanted ||
        !il_find_methods(library, type, u"InternalAllocNoChecks_FastPath", &fast_path, 1))
        return;
    uint32_t count =
        il_find_methods(library, type, u"InternalAllocNoChecks", callers, ARRAY_LENGTH(callers));
    while (count > 0 && !rewrite(library, callers[count - 1], fast_path))
        count--;
    if (count == 0)
        record_limit((struct notice_scope){.with = ALLOC_FEATURES},
                     "this runtime may not report every box and delegate that it allocates");
}

void boxing_listen(void)
{
    is_wanted = true;
    il_patches_listen();
}
