/* Throws and rethrows. */
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

/* Mono clears the trace of most rethrown exceptions before the callback. So the first raise asks
 * for the object's hash code. Mono then keeps that in the header, which is empty until then, and
 * where it stays however the object moves. */
static bool was_raised_before(MonoObject *exception)
{
    if (exception->synchronisation)
        return true;
    if (mono.object_hash)
        mono.object_hash(exception);
    return false;
}

static bool can_read_messages(void)
{
    return MONO_HAS_ALL(MONO_MESSAGE_FUNCTIONS) && mono.field_get_offset;
}

/* The core library is not loaded when the callbacks are set, so the first throw asks. */
static uint32_t message_offset(void)
{
    static _Atomic uint32_t offset;
    if (offset)
        return offset;
    MonoClassField *field = mono.class_get_field_from_name(mono.get_exception_class(), "_message");
    if (field)
        offset = mono.field_get_offset(field);
    else
        record_limit((struct notice_scope){.with = FEATURE_EXCEPTION_MESSAGES},
                     "this version of Mono keeps the message of an exception in an unknown place, "
                     "so none is recorded");
    return offset;
}

/* What the constructor was given. IL can also throw an object that is no exception. */
static struct utf16_text message_of(MonoObject *thrown)
{
    uint32_t offset = message_offset();
    MonoString *message = NULL;
    if (offset && mono.class_is_subclass_of(mono.vtable_class(thrown->vtable),
                                            mono.get_exception_class(), false))
        message = *(MonoString **)((char *)thrown + offset);
    if (!message)
        return (struct utf16_text){0};
    return (struct utf16_text){mono.string_chars(message), (size_t)mono.string_length(message)};
}

/* A fault is handled on a stack that Mono has patched together, so it takes its walker. */
static void on_throw(MonoProfiler *profiler UNUSED, MonoObject *exception)
{
    if (!is_recording(FEATURE_EXCEPTION))
        return;
    bool is_for_mlpd = settings.features & FEATURE_OBJECT_ADDRESSES; /* which has only throws */
    if (!is_for_mlpd && was_raised_before(exception))
        record_rethrow(&mono_runtime, exception->vtable, NULL);
    else if (is_recording(FEATURE_EXCEPTION_MESSAGES) && can_read_messages())
        record_throw_with_message(&mono_runtime, exception->vtable, message_of(exception), NULL);
    else
        record_throw(&mono_runtime, exception->vtable, exception, NULL);
}

bool mono_listen_to_exceptions(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, exception_throw, on_throw);
}

/* They need no callback but that for throws. */
bool mono_read_exception_messages(MonoProfilerHandle handle UNUSED)
{
    return can_read_messages();
}
