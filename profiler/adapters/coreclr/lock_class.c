#include "profiler/adapters/coreclr/lock_class.h"

#include "format/wire.h"
#include "profiler/adapters/coreclr/contention.h"
#include "profiler/events/events.h"
#include "profiler/options/options.h"

enum {
    OVERLOAD_LIMIT = 8,
};

static const struct notice_scope logs_of_waits = {.with = FEATURE_MONITOR};

/* Set at launch, and constant afterwards. */
static bool is_wanted;

/* `source.IsEnabled(level, keyword)` becomes `true`. The runtime's native code, which sends the
 * event, still checks whether anybody listens. */
static bool always_raise_events(const struct core_library *library, clr_token method)
{
    static const uint8_t always[IL_CALL_SIZE] = {IL_POP, IL_POP, IL_POP, IL_LDC_I4_1};
    clr_token overloads[OVERLOAD_LIMIT];
    uint32_t count = il_find_methods(library, u"System.Diagnostics.Tracing.EventSource",
                                     u"IsEnabled", overloads, OVERLOAD_LIMIT);
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *signature;
        uint8_t call[IL_CALL_SIZE] = {IL_CALLVIRT};
        wire_put_fixed(call + 1, overloads[i], sizeof *overloads);
        /* A signature has the calling convention, and then the number of parameters. */
        if (CLR_ON(library->metadata, GetMethodProps, overloads[i], NULL, NULL, 0, NULL, NULL,
                   &signature, &(uint32_t){0}, NULL, NULL) &&
            signature[1] == 2)
            return il_overwrite(library, method, call, always, sizeof call);
    }
    return false;
}

static int32_t on_giving_up(intptr_t unused UNUSED)
{
    contention_end(false);
    return 0;
}

void lock_class_report_all_waits(const struct core_library *library)
{
    clr_token wait;
    clr_token give_up;
    if (!is_wanted ||
        !il_find_methods(library, u"System.Threading.Lock", u"TryEnterSlow", &wait, 1))
        return;
    if (!always_raise_events(library, wait))
        record_limit(logs_of_waits, "on this runtime, waits for a System.Threading.Lock are "
                                    "missing if event sources are turned off");
    if (!il_find_methods(library, u"System.Threading.Lock/State", u"UnregisterWaiter", &give_up,
                         1) ||
        !il_hook_entry(library, give_up, on_giving_up))
        record_limit(logs_of_waits, "on this runtime, a wait for a System.Threading.Lock that "
                                    "times out is counted until the thread's next wait");
}

void lock_class_tell_of_limits(void)
{
    if (runtime_has_lock_class() && !is_wanted)
        record_limit(logs_of_waits,
                     "the process was launched without monitor or control, so a wait for a "
                     "System.Threading.Lock that times out is counted until the thread's next "
                     "wait, and none is seen if event sources are turned off");
}

void lock_class_listen(void)
{
    is_wanted = true;
    il_patches_listen();
}
