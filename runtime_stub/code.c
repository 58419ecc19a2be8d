/* Domains, and the code that is compiled into them. */
#include "runtime_stub/profiler.h"

#include "arch/arch.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CHUNK_SIZE = 64 << 10,
    CODE_ALIGNMENT = 16
};

MonoDomain root_domain;
static pthread_mutex_t compiler_lock = PTHREAD_MUTEX_INITIALIZER;

/* A domain that is loaded again reuses its chunk, so that new methods get the addresses of old
 * ones. */
void domain_load(MonoDomain *domain, int id, const char *name)
{
    if (!domain->code)
        domain->code = mmap(NULL, CHUNK_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (domain->code == MAP_FAILED)
        g_error("cannot map executable memory: %s", g_strerror(errno));
    *domain = (MonoDomain){.id = id, .code = domain->code, .methods = g_ptr_array_new()};
    image_build(&domain->image, name);
    RAISE(domain_loaded, domain);
    RAISE(domain_name, domain, name);
    RAISE(image_loaded, &domain->image);
    RAISE(jit_chunk_created, domain->code, CHUNK_SIZE);
    truth_add("domain", name, 0);
}

void domain_unload(MonoDomain *domain)
{
    RAISE(domain_unloading, domain);
    stub_pause();
    RAISE(image_unloading, &domain->image);
    RAISE(jit_chunk_destroyed, domain->code);
    for (guint i = 0; i < domain->methods->len; i++)
        ((MonoMethod *)g_ptr_array_index(domain->methods, i))->code = NULL;
    g_ptr_array_unref(domain->methods);
    memset(domain->code, 0, domain->code_used);
}

/* On a CPU without stub code, a method still takes one byte, so that it has an address. */
gsize method_code_size(void)
{
    return MAX(arch_stub_code_size, 1);
}

static guint8 *place_code(MonoDomain *domain)
{
    guint8 *code = domain->code + domain->code_used;
    domain->code_used += (method_code_size() / CODE_ALIGNMENT + 1) * CODE_ALIGNMENT;
    g_assert(domain->code_used <= CHUNK_SIZE);
    memcpy(code, arch_stub_code, arch_stub_code_size);
    __builtin___clear_cache((char *)code, (char *)code + arch_stub_code_size);
    return code;
}

static void emit(MonoMethod *method)
{
    MonoDomain *domain = method->class->domain;
    RAISE(jit_begin, method);
    guint8 *code = place_code(domain);
    g_ptr_array_add(domain->methods, method);
    method->hooked = profiler.call_filter && profiler.call_filter(profiler.data, method);
    RAISE(jit_code_buffer, code, method_code_size(), MONO_PROFILER_CODE_BUFFER_METHOD, method);

    /* method->code is set only after jit_done, so that no thread runs code that the profiler has
     * not heard of. Until then a copy of the method serves as its MonoJitInfo. */
    MonoMethod compiled = {.name = method->name, .class = method->class, .code = code};
    RAISE(jit_done, method, (MonoJitInfo *)&compiled);
    method->code = code;
    truth_add_method("jit", method, method_code_size());
}

void method_compile(MonoMethod *method)
{
    pthread_mutex_lock(&compiler_lock);
    if (!method->code)
        emit(method);
    pthread_mutex_unlock(&compiler_lock);
}

void method_move(MonoMethod *method)
{
    pthread_mutex_lock(&compiler_lock);
    guint8 *old_code = method->code;
    method->code = place_code(method->class->domain);
    REPORT(code_move, old_code, method->code);
    memset(old_code, 0, method_code_size());
    pthread_mutex_unlock(&compiler_lock);
}
