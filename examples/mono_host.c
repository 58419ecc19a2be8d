/* A C program that embeds Mono, and has it load the profiler.
 *
 *     cc mono_host.c $(pkg-config --cflags mono-2) -o mono_host
 *     LD_LIBRARY_PATH=PREFIX/lib ./mono_host [--like-dotnet] logprof:alloc app.exe
 *
 * With --like-dotnet it hosts Mono as `dotnet` does on IBM Z: it keeps the runtime's symbols to
 * itself, and exits without shutting the runtime down.
 */
#include <dlfcn.h>
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/mono-config.h>
#include <mono/metadata/profiler.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* The function of that name in the library `runtime`. */
#define MONO(function) ((__typeof__(function) *)dlsym(runtime, #function))

int main(int argc, char **argv)
{
    bool like_dotnet = argc > 1 && strcmp(argv[1], "--like-dotnet") == 0;
    argc -= like_dotnet;
    argv += like_dotnet;
    if (argc < 3) {
        fputs("usage: mono_host [--like-dotnet] PROFILER[:OPTIONS] PROGRAM.exe [ARGUMENT...]\n", stderr);
        return 2;
    }
    void *runtime = dlopen("libmonosgen-2.0.so.1", RTLD_NOW | (like_dotnet ? RTLD_LOCAL : RTLD_GLOBAL));
    if (!runtime) {
        fprintf(stderr, "mono_host: %s\n", dlerror());
        return 1;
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
    if (!like_dotnet)
        MONO(mono_jit_cleanup)(domain);
    return status;
}
