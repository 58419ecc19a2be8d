#include "profiler/adapters/mono/managed_lock.h"

#include "profiler/adapters/mono/metadata.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

static atomic_bool is_loaded;
static atomic_bool has_told;

void mono_tell_of_managed_lock(void)
{
    if (is_loaded && (settings.features & FEATURE_MONITOR) && !atomic_exchange(&has_told, true))
        record_lasting_notice("this runtime does not report waits for System.Threading.Lock, so "
                              "the lock waits are only those for monitors");
}

/* This also runs early in Mono's start-up, when it cannot spell a class's full name yet.
 * Mono's own mscorlib has a class of the same name, but that one uses a monitor. */
static void on_class_loaded(MonoProfiler *profiler UNUSED, MonoClass *class)
{
    if (strcmp(mono.class_get_name(class), "Lock") != 0 ||
        strcmp(mono.class_get_namespace(class), "System.Threading") != 0 ||
        strcmp(mono_describe_image(mono.class_get_image(class)).name, "System.Private.CoreLib") !=
            0)
        return;
    int host_errno = errno;
    is_loaded = true;
    mono_tell_of_managed_lock();
    errno = host_errno;
}

void mono_watch_for_managed_lock(MonoProfilerHandle handle)
{
    if (mono.class_get_name && mono.class_get_namespace)
        (void)MONO_LISTEN(handle, class_loaded, on_class_loaded);
}
