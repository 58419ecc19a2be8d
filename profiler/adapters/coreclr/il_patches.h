/* Changes to the IL of the core library, for what the runtime tells no profiler. They are made
 * once, as that library is loaded and before any of its code runs. */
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

/* Finds up to CAPACITY methods of TYPE that have NAME, or any name if that is null. Returns how
 * many.
 */
uint32_t il_find_methods(const struct core_library *library, const char16_t *type,
                         const char16_t *name, clr_token *methods, uint32_t capacity);

/* BODY has to last for good. Precompiled code that contains the old one is no longer used. */
bool il_replace_body(const struct core_library *library, clr_token method, const uint8_t *body);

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
