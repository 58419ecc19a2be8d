/* Changes to the IL of the core library, for what the runtime tells no profiler. They are made
 * once, as that library is loaded and before any of its code runs. Precompiled code that contains a
 * changed method is no longer used. */
#ifndef PROFILER_ADAPTERS_CORECLR_IL_PATCHES_H
#define PROFILER_ADAPTERS_CORECLR_IL_PATCHES_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/adapters/coreclr/il_code.h"

struct core_library {
    clr_id module;
    struct clr_object *metadata;
    bool is_precompiled;
};

enum {
    IL_CALL_SIZE = 5 /* with the method's token */
};

/* Call this in Initialize() if any patch is to follow. */
void il_patches_listen(void);
bool il_patches_are_wanted(void);

/* Returns 0 if there is none. A nested type is written as Outer/Inner. */
clr_token il_find_type(const struct core_library *library, const char16_t *name);

/* The token of a signature for an indirect call, or 0. */
clr_token il_signature_token(const struct core_library *library, struct span signature);

/* Finds up to CAPACITY methods of TYPE that have NAME, or any name if that is null. Returns how
 * many. */
uint32_t il_find_methods(const struct core_library *library, const char16_t *type,
                         const char16_t *name, clr_token *methods, uint32_t capacity);

/* Replaces the first SIZE bytes in METHOD that equal OLD by NEW. Fails if there are none. */
bool il_overwrite(const struct core_library *library, clr_token method, const uint8_t *old,
                  const uint8_t *new, size_t size);

/* The argument and the result mean nothing. The core library already has this signature. */
typedef int32_t il_entry_hook(intptr_t unused);

enum {
    IL_PREFIX_SIZE_LIMIT = 128 /* of CODE and TRIED below, in bytes */
};

/* These three put code at the start of METHOD. The code is
 * CODE; or a native call of HOOK; or TRIED, whose exceptions are dropped, and then such a call. */
bool il_prepend(const struct core_library *library, clr_token method, struct span code);
bool il_hook_entry(const struct core_library *library, clr_token method, il_entry_hook *hook);
bool il_prepend_guarded(const struct core_library *library, clr_token method, struct span tried,
                        il_entry_hook *afterwards);

/* The hooks run as native calls, so they may wait while the collector works. Either may be null. */
struct il_hooks {
    void (*before)(void);
    void (*after)(int32_t result);
    bool has_result; /* whether the method returns a 32-bit number; else AFTER gets 0 */
};

/* Puts HOOKS around each call that TYPE makes to its own METHOD. Fails if there is none. */
bool il_wrap_calls(const struct core_library *library, const char16_t *type, const char16_t *method,
                   struct il_hooks hooks);

#endif
