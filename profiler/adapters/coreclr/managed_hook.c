#include "profiler/adapters/coreclr/managed_hook.h"

#include "profiler/adapters/coreclr/outside_callbacks.h"
#include "profiler/adapters/hook/hook.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

enum {
    OVERLOAD_LIMIT = 16,
    FIRST_TYPE_SPEC_TOKEN = 0x1B000001,
};

/* A method's signature starts with its convention, any number of type parameters, and the number of
 * its parameters. Returns the overload whose signature starts with HEAD and ends with TAIL, or 0.
 */
static clr_token find_overload(const struct core_library *library, const char16_t *type,
                               const char16_t *name, struct span head, struct span tail)
{
    clr_token overloads[OVERLOAD_LIMIT];
    uint32_t count = il_find_methods(library, type, name, overloads, OVERLOAD_LIMIT);
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *signature;
        uint32_t size;
        if (CLR_ON(library->metadata, GetMethodProps, overloads[i], NULL, NULL, 0, NULL, NULL,
                   &signature, &size, NULL, NULL) &&
            size >= head.size + tail.size && memcmp(signature, head.bytes, head.size) == 0 &&
            memcmp(signature + size - tail.size, tail.bytes, tail.size) == 0)
            return overloads[i];
    }
    return 0;
}

#define BYTES(...) ((struct span){(const uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__}})
#define ANY_BYTES ((struct span){(const uint8_t *)"", 0})

static uint8_t *put_token(uint8_t *at, enum il_opcode opcode, clr_token token)
{
    return il_put(at, opcode, token, sizeof token);
}

static int32_t on_load_tried(intptr_t unused UNUSED)
{
    hook_check_start();
    return 0;
}

/* try { Assembly.LoadFile(new string(path)).EntryPoint.Invoke(null, null); } catch { } */
static bool load_at_start_up(const struct core_library *library, const char *path)
{
    static const char16_t provider[] = u"System.StartupHookProvider";
    static const char16_t assembly_type[] = u"System.Reflection.Assembly";
    clr_token new_string = find_overload(library, u"System.String", u".ctor", BYTES(IL_HAS_THIS, 1),
                                         BYTES(IL_TYPE_POINTER, IL_TYPE_SBYTE));
    clr_token load = find_overload(library, assembly_type, u"LoadFile", BYTES(0, 1), ANY_BYTES);
    clr_token get_entry =
        find_overload(library, assembly_type, u"get_EntryPoint", ANY_BYTES, ANY_BYTES);
    clr_token invoke = find_overload(library, u"System.Reflection.MethodBase", u"Invoke",
                                     BYTES(IL_HAS_THIS, 2), ANY_BYTES);
    clr_token start_up;
    if (!new_string || !load || !get_entry || !invoke ||
        !(il_find_methods(library, provider, u"ManagedStartup", &start_up, 1) ||
          il_find_methods(library, provider, u"ProcessStartupHooks", &start_up, 1)))
        return false;

    uint8_t code[IL_PREFIX_SIZE_LIMIT];
    uint8_t *at = put_token(il_put_address(code, (uintptr_t)path), IL_NEWOBJ, new_string);
    at = put_token(at, IL_CALL, load);
    at = put_token(at, IL_CALLVIRT, get_entry);
    *at++ = IL_LDNULL;
    *at++ = IL_LDNULL;
    at = put_token(at, IL_CALLVIRT, invoke);
    *at++ = IL_POP;
    return il_prepend_guarded(library, start_up, (struct span){code, (size_t)(at - code)},
                              on_load_tried);
}

/* The token by which a generic method names one of its type parameters, or 0. */
static clr_token find_type_parameter(const struct core_library *library, uint8_t index)
{
    const uint8_t *found;
    uint32_t size;
    for (clr_token token = FIRST_TYPE_SPEC_TOKEN;
         CLR_ON(library->metadata, GetTypeSpecFromToken, token, &found, &size); token++)
        if (size == 2 && found[0] == IL_TYPE_METHOD_PARAMETER && found[1] == index)
            return token;
    return 0;
}

static uint8_t *put_load(uint8_t *at, const void *variable)
{
    return il_put(il_put_address(at, (uintptr_t)variable), IL_LDIND_I, 0, 0);
}

/* Puts this before AwaitUnsafeOnCompleted(ref awaiter, ref machine, ref box), a static method:
 *     if (wants_await != null && wants_await()) take_await(awaiter, machine); */
static bool call_before_suspending(const struct core_library *library, const char16_t *builder)
{
    clr_token method = find_overload(library, builder, u"AwaitUnsafeOnCompleted",
                                     BYTES(IL_IS_GENERIC, 2, 3), ANY_BYTES);
    clr_token awaiter = find_type_parameter(library, 0);
    clr_token machine = find_type_parameter(library, 1);
    clr_token wants = il_signature_token(library, BYTES(0, 0, IL_TYPE_BOOLEAN));
    clr_token take =
        il_signature_token(library, BYTES(0, 2, IL_TYPE_VOID, IL_TYPE_OBJECT, IL_TYPE_OBJECT));
    if (!method || !awaiter || !machine || !wants || !take)
        return false;

    uint8_t code[IL_PREFIX_SIZE_LIMIT];
    uint8_t *skips[2];
    uint8_t *at = put_load(code, (const void *)&hook_await_methods.wants_await);
    at = skips[0] = il_put(at, IL_BRFALSE_SHORT, 0, 1);
    at = put_token(put_load(at, (const void *)&hook_await_methods.wants_await), IL_CALLI, wants);
    at = skips[1] = il_put(at, IL_BRFALSE_SHORT, 0, 1);
    *at++ = IL_LDARG_0;
    at = put_token(put_token(at, IL_LDOBJ, awaiter), IL_BOX, awaiter);
    *at++ = IL_LDARG_1;
    at = put_token(put_token(at, IL_LDOBJ, machine), IL_BOX, machine);
    at = put_token(put_load(at, (const void *)&hook_await_methods.take_await), IL_CALLI, take);
    for (size_t i = 0; i < ARRAY_LENGTH(skips); i++)
        skips[i][-1] = (uint8_t)(at - skips[i]);
    return il_prepend(library, method, (struct span){code, (size_t)(at - code)});
}

/* The builders of ValueTask use that of Task, except for the pooling one of .NET 6 and later. */
static bool follow_awaits(const struct core_library *library)
{
    static const char16_t pooling[] =
        u"System.Runtime.CompilerServices.PoolingAsyncValueTaskMethodBuilder`1";
    return call_before_suspending(library,
                                  u"System.Runtime.CompilerServices.AsyncTaskMethodBuilder`1") &&
           (!il_find_type(library, pooling) || call_before_suspending(library, pooling));
}

void managed_hook_install(const struct core_library *library)
{
    const struct hook_file *file =
        launch.features & HOOK_FEATURES ? hook_prepare(&coreclr_runtime_outside_callbacks) : NULL;
    if (!file)
        return;
    if (!load_at_start_up(library, file->path))
        hook_check_start();
    else if ((launch.features & FEATURE_AWAITS) && !follow_awaits(library))
        record_limit((struct notice_scope){.with = FEATURE_AWAITS},
                     "this runtime's async methods cannot be followed, so awaits are missing");
}
