/* How CoreCLR loads the module: through a class factory, to an object whose functions are the
 * callbacks. */
#include "format/launch/coreclr_launch.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/recordings.h"
#include "profiler/adapters/coreclr/threads.h"
#include "profiler/base/message.h"
#include "profiler/sampling/sampler.h"
#include "profiler/session/launch.h"

#include <stdlib.h>

#define E_NOINTERFACE ((clr_result)0x80004002)
#define CANCEL_ACTIVATION ((clr_result)0x80131375) /* the runtime goes on quietly without us */

struct coreclr coreclr;

static clr_result on_shutdown(CLR_SELF)
{
    runtime_is_shutting_down(&coreclr_runtime);
    coreclr_name_runtime_threads();
    runtime_has_shut_down();
    return CLR_OK;
}

static clr_result on_initialize(CLR_SELF, struct clr_object *runtime)
{
    static const struct clr_guid iid_profiler_info_12 = {
        0x27B24CCD, 0x1CB1, 0x47C5, {0x96, 0xEE, 0x98, 0x19, 0x0D, 0xC3, 0x09, 0x59}};
    uint16_t minor;
    uint16_t patch;
    if (!CLR_ON(runtime, QueryInterface, &iid_profiler_info_12, &coreclr.info) ||
        !CLR(GetRuntimeInformation, NULL, NULL, &coreclr.major_version, &minor, &patch, NULL, 0,
             NULL, NULL)) {
        message("this runtime is too old, so the program runs unprofiled; use .NET 5 or later");
        return CANCEL_ACTIVATION;
    }
    static char name[32];
    snprintf(name, sizeof name, ".NET %u.%u.%u", coreclr.major_version, minor, patch);
    const char *options = getenv(CORECLR_OPTIONS_VARIABLE);
    if (!coreclr_launch(name, options ? options : ""))
        return CANCEL_ACTIVATION;
    CLR_LISTEN(Shutdown, on_shutdown);
    sampler_name_collector_threads(".NET @(Server GC|BGC)");
    runtime_has_started(&coreclr_runtime);
    return CLR_OK;
}

/* Fills the unused slots. It can stand for a function of any type, as callers remove the arguments.
 */
static clr_result ignore(void)
{
    return CLR_OK;
}

/* AddRef and Release. The factory and the profiler are static, so nothing is counted. */
static uint32_t count_reference(void)
{
    return 1;
}

/* The first word of an interface's GUID is enough to tell it from those that the runtime tries. */
static clr_result query_interface(struct clr_object *self, const struct clr_guid *wanted,
                                  struct clr_object **found)
{
    static const uint32_t known[] = {
        0x00000000, /* IUnknown */
        0x00000001, /* IClassFactory */
        0x176FBED1, /* ICorProfilerCallback */
        0x8A8CC829, /* ICorProfilerCallback2 */
        0x4FD2ED52, /* ICorProfilerCallback3 */
        0x7B63B2E3, /* ICorProfilerCallback4 */
        0x8DFBA405, /* ICorProfilerCallback5 */
        0xFC13DF4B, /* ICorProfilerCallback6 */
        0xF76A2DBA, /* ICorProfilerCallback7 */
        0x5BED9B15, /* ICorProfilerCallback8 */
        0x27583EC3, /* ICorProfilerCallback9 */
        0xCEC5B60E, /* ICorProfilerCallback10 */
    };
    *found = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(known); i++)
        if (wanted->data1 == known[i])
            *found = self;
    return *found ? CLR_OK : E_NOINTERFACE;
}

static clr_result create_profiler(CLR_SELF, void *outer UNUSED, const struct clr_guid *wanted,
                                  struct clr_object **created)
{
    static struct clr_object profiler = {coreclr.callbacks};
    for (size_t i = 0; i < CLR_CALLBACK_COUNT; i++)
        coreclr.callbacks[i] = (clr_function *)ignore;
    CLR_LISTEN(QueryInterface, query_interface);
    coreclr.callbacks[CLR_SLOT_AddRef] = (clr_function *)count_reference;
    coreclr.callbacks[CLR_SLOT_Release] = (clr_function *)count_reference;
    CLR_LISTEN(Initialize, on_initialize);
    return query_interface(&profiler, wanted, created);
}

EXPORTED clr_result DllGetClassObject(const struct clr_guid *class, const struct clr_guid *wanted,
                                      struct clr_object **found);

clr_result DllGetClassObject(const struct clr_guid *class UNUSED, const struct clr_guid *wanted,
                             struct clr_object **found)
{
    static clr_function *const functions[] = {
        (clr_function *)query_interface, /* QueryInterface */
        (clr_function *)count_reference, /* AddRef */
        (clr_function *)count_reference, /* Release */
        (clr_function *)create_profiler, /* CreateInstance */
        (clr_function *)ignore,          /* LockServer */
    };
    static struct clr_object factory = {functions};
    *found = NULL;
    return coreclr.info ? CANCEL_ACTIVATION : query_interface(&factory, wanted, found);
}
