#include "profiler/adapters/mono/managed_hook.h"

#include "profiler/adapters/hook/hook.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

static void run(const struct hook_file *file)
{
    MonoImageOpenStatus status;
    MonoImage *image = mono.image_open_from_data_with_name(
        (char *)file->bytes.bytes, (uint32_t)file->bytes.size, true, &status, false, file->path);
    if (!image || !mono.assembly_load_from(image, file->path, &status))
        return;
    MonoMethod *entry = mono.get_method(image, mono.image_get_entry_point(image), NULL);
    MonoObject *exception = NULL;
    if (entry)
        mono.runtime_invoke(entry, NULL, NULL, &exception);
}

void mono_start_hook(void)
{
    if (launch.features & FEATURE_AWAITS)
        record_limit((struct notice_scope){.with = FEATURE_AWAITS},
                     "Mono does not tell what a method awaits, so awaits are not recorded by call "
                     "chain; each request still has its time in awaits");
    const struct hook_file *file =
        launch.features & FEATURE_REQUESTS ? hook_prepare(&mono_runtime) : NULL;
    if (!file)
        return;
    if (MONO_HAS_ALL(MONO_HOOK_FUNCTIONS))
        run(file);
    hook_check_start();
}
