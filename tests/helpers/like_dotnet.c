/* A profiler module that gives Mono some traits of the one inside .NET, and then loads logprof.
 *
 * logprof looks for Mono's functions in the library that calls it, and then in those that it
 * depends on. So the ones here take the place of Mono's own, for logprof alone. */
#include <dlfcn.h>
#include <mono/metadata/appdomain.h>
#include <mono/metadata/class.h>
#include <mono/metadata/mono-gc.h>
#include <mono/utils/mono-counters.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) \
    ((__typeof__(function) *)dlsym(dlopen("libmonosgen-2.0.so.1", RTLD_NOW), #function))

void *mono_threads_enter_gc_unsafe_region(void **stack);
void mono_profiler_init_likedotnet(const char *description);
void exit_like_dotnet(int status);
void exit_with_rival(int status); /* another thread exits too, as logprof forces a collection */

void mono_counters_foreach(CountersEnumCallback cb, void *user_data)
{
    (void)cb;
    (void)user_data;
}

const char *mono_image_get_name(MonoImage *image)
{
    const char *name = REAL(mono_image_get_name)(image);
    return name && strcmp(name, "mscorlib") == 0 ? "System.Private.CoreLib" : name;
}

char *mono_type_get_name(MonoType *type)
{
    char *name = REAL(mono_type_get_name)(type);
    if (strcmp(name, "System.Runtime.CompilerServices.Ephemeron[]") == 0)
        memcpy(name, "System.Runtime.Ephemeron[]", sizeof "System.Runtime.Ephemeron[]");
    return name;
}

/* Environment.Exit calls exit() from within the runtime, where a collection waits for the thread.
 */
void exit_like_dotnet(int status)
{
    void *stack;
    mono_threads_enter_gc_unsafe_region(&stack);
    mono_runtime_set_shutting_down();
    exit(status);
}

static bool has_rival;

void exit_with_rival(int status)
{
    has_rival = true;
    exit(status);
}

/* Gives other threads time for what they would do. */
static void linger(void)
{
    usleep(100000);
}

static void *exit_as_rival(void *unused)
{
    (void)unused;
    exit(EXIT_FAILURE);
}

void mono_gc_collect(int generation)
{
    pthread_t rival;
    if (has_rival && pthread_create(&rival, NULL, exit_as_rival, NULL) == 0)
        linger();
    REAL(mono_gc_collect)(generation);
}

/* It must be built without optimization, so that the call does not become a jump. */
void mono_profiler_init_likedotnet(const char *description)
{
    atexit(linger); /* runs after logprof's handlers */
    void *logprof = dlopen("libmono-profiler-logprof.so", RTLD_NOW);
    ((void (*)(const char *))dlsym(logprof, "mono_profiler_init_logprof"))(description);
}
