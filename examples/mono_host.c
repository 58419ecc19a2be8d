/* A C program that embeds Mono, and has it load the profiler.
 *
 *     cc mono_host.c $(pkg-config --cflags --libs monosgen-2) -o mono_host
 *     LD_LIBRARY_PATH=PREFIX/lib ./mono_host logprof:alloc app.exe
 *
 * Built with -DLIKE_DOTNET and without Mono's library, it hosts Mono as `dotnet` does on IBM Z: it
 * opens the runtime privately, and exits without shutting it down.
 */
#include <dlfcn.h>
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/mono-config.h>
#include <mono/metadata/profiler.h>
#include <mono/metadata/threads.h>
#include <stdio.h>

#ifdef LIKE_DOTNET
#define RUNTIME dlopen("libmonosgen-2.0.so.1", RTLD_NOW | RTLD_LOCAL)
#define MONO(function) ((__typeof__(function) *)dlsym(RUNTIME, #function))
#else
#define MONO(function) function
#endif

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: mono_host PROFILER[:OPTIONS] PROGRAM.exe [ARGUMENT...]\n", stderr);
        return 2;
    }

    MONO(mono_profiler_load)(argv[1]); /* before the runtime starts */
    MONO(mono_config_parse)(NULL);
    MonoDomain *domain = MONO(mono_jit_init)(argv[2]);
    MonoAssembly *program = MONO(mono_domain_assembly_open)(domain, argv[2]);
    if (!program) {
        fprintf(stderr, "mono_host: cannot open %s\n", argv[2]);
        return 1;
    }
    int status = MONO(mono_jit_exec)(domain, program, argc - 2, argv + 2);
#ifdef LIKE_DOTNET
    MONO(mono_thread_manage)(); /* waits for the program's other threads */
#else
    mono_jit_cleanup(domain);
#endif
    return status;
}
