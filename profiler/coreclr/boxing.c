#include "profiler/coreclr/boxing.h"

#include "profiler/coreclr/types.h"
#include "profiler/events.h"

#include <string.h>

enum {
    METHOD_LIMIT = 128,
    BODY_LIMIT = 64,
};

/* Constant once the core library's code runs. */
static struct {
    bool is_wanted;
    _Alignas(4) uint8_t body[BODY_LIMIT];
    struct clr_method stale[METHOD_LIMIT]; /* their precompiled code has the shortcut */
    uint32_t stale_count;
} boxing;

/* Returns how many there are. */
static uint32_t find_methods(struct clr_object *metadata, const char16_t *name, clr_token *methods,
                             uint32_t room)
{
    clr_token type;
    void *position = NULL;
    uint32_t count = 0;
    if (CLR_ON(metadata, FindTypeDefByName, u"System.RuntimeTypeHandle", 0, &type))
        (void)CLR_ON(metadata, EnumMethodsWithName, &position, type, name, methods, room, &count);
    if (position)
        (void)CLR_ON(metadata, CloseEnum, position);
    return count;
}

/* The shortcut gives null when it cannot serve, so `ldarg.0; call SHORTCUT` becomes `ldnull`. */
static bool rewrite(clr_id module, clr_token method, clr_token shortcut)
{
    static const uint8_t replacement[6] = {0x14};
    uint8_t call[sizeof replacement] = {0x02, 0x28};
    for (size_t i = 0; i < sizeof shortcut; i++)
        call[2 + i] = (uint8_t)(shortcut >> 8 * i);
    const uint8_t *body;
    uint32_t size;
    if (!CLR(GetILFunctionBody, module, method, &body, &size) || size > BODY_LIMIT)
        return false;
    const uint8_t *found = memmem(body, size, call, sizeof call);
    if (!found)
        return false;
    memcpy(boxing.body, body, size);
    memcpy(boxing.body + (found - body), replacement, sizeof replacement);
    return CLR(SetILFunctionBody, module, method, boxing.body);
}

static bool find_stale_code(clr_id module, clr_token method)
{
    struct clr_object *inliners;
    clr_bool incomplete;
    uint32_t count = 0;
    if (!CLR(EnumNgenModuleMethodsInliningThisMethod, module, module, method, &incomplete,
             &inliners))
        return false;
    (void)CLR_ON(inliners, Next, METHOD_LIMIT - 1, boxing.stale, &count);
    CLR_FUNCTION(inliners, Release)(inliners);
    boxing.stale[count] = (struct clr_method){module, method};
    boxing.stale_count = count + 1;
    return boxing.stale_count < METHOD_LIMIT;
}

void boxing_close_shortcut(clr_id core_library, bool is_precompiled)
{
    struct clr_object *metadata = boxing.is_wanted ? metadata_open(core_library) : NULL;
    clr_token shortcut;
    clr_token users[4];
    if (metadata && find_methods(metadata, u"InternalAllocNoChecks_FastPath", &shortcut, 1)) {
        uint32_t count =
            find_methods(metadata, u"InternalAllocNoChecks", users, ARRAY_LENGTH(users));
        while (count > 0 && !rewrite(core_library, users[count - 1], shortcut))
            count--;
        if (count == 0 || (is_precompiled && !find_stale_code(core_library, users[count - 1])))
            record_notice("this runtime may not report every box and delegate that it allocates");
    }
    metadata_close(metadata);
}

static clr_result on_precompiled_code_sought(CLR_SELF, clr_id function, clr_bool *use)
{
    struct clr_method method;
    if (CLR(GetFunctionInfo2, function, NULL, NULL, &method.module, &method.token, 0, NULL, NULL))
        for (uint32_t i = 0; i < boxing.stale_count; i++)
            if (boxing.stale[i].module == method.module && boxing.stale[i].token == method.token)
                *use = false;
    return CLR_OK;
}

void boxing_listen(void)
{
    boxing.is_wanted = true;
    coreclr.mask |= CLR_PRECOMPILED_CODE_SEARCHES;
    CLR_LISTEN(JITCachedFunctionSearchStarted, on_precompiled_code_sought);
}
