/* Tells the parts of the adapter of each module that is loaded or unloaded. */
#include "profiler/adapters/coreclr/blocking_calls.h"
#include "profiler/adapters/coreclr/boxing.h"
#include "profiler/adapters/coreclr/collectible_classes.h"
#include "profiler/adapters/coreclr/collectible_code.h"
#include "profiler/adapters/coreclr/composite_images.h"
#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/forced_gc.h"
#include "profiler/adapters/coreclr/hooked_methods.h"
#include "profiler/adapters/coreclr/il_patches.h"
#include "profiler/adapters/coreclr/inlined_code.h"
#include "profiler/adapters/coreclr/lock_class.h"
#include "profiler/adapters/coreclr/managed_hook.h"
#include "profiler/adapters/coreclr/modules.h"
#include "profiler/adapters/coreclr/source_lines.h"
#include "profiler/adapters/coreclr/statics.h"
#include "profiler/adapters/coreclr/types.h"
#include "profiler/core/thread_registry.h"

static void patch_core_library(clr_id id, bool is_precompiled)
{
    struct core_library library = {id, metadata_open(id), is_precompiled};
    if (!library.metadata)
        return;
    managed_hook_install(&library);
    blocking_calls_report(&library);
    boxing_disable_fast_path(&library);
    forced_gc_follow_program(&library);
    lock_class_report_all_waits(&library);
    metadata_close(library.metadata);
}

static clr_result on_attached(CLR_SELF, clr_id id, clr_id assembly)
{
    uint32_t flags = module_add(id, assembly);
    if (flags & MODULE_IS_COLLECTIBLE)
        collectible_code_expect();
    struct pe_image headers;
    if (module_open_headers(id, &headers) && pe_is_composite_part(&headers))
        composite_images_note_part();
    if (id == module_of_core_library() && il_patches_are_wanted())
        patch_core_library(id, flags & MODULE_IS_PRECOMPILED);
    if (id == module_of_program()) {
        forced_gc_note_program_loaded();
        threads_note_program_start(NULL);
    }
    return CLR_OK;
}

static clr_result on_unloading(CLR_SELF, clr_id id)
{
    collectible_classes_forget_module(id);
    collectible_code_forget_module(id);
    statics_forget_module(id);
    hooked_methods_forget_module(id);
    inlined_code_forget_methods();
    source_lines_forget_module(id);
    module_remove(id);
    return CLR_OK;
}

void coreclr_listen_to_modules(void)
{
    CLR_LISTEN(ModuleAttachedToAssembly, on_attached);
    CLR_LISTEN(ModuleUnloadStarted, on_unloading);
}
