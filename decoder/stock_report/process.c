/* The reports on the file, and on what the process loaded. */
#include "decoder/model/thread_names.h"
#include "decoder/stock_report/lines.h"
#include "format/mlpd/mlpd.h"

#include <time.h>

void print_header(const struct stock_view *view)
{
    const struct recording *recording = g_ptr_array_index(view->profile->recordings, 0);
    const struct mlpd_facts *facts = &view->facts;
    time_t start = (time_t)(recording->start_unix_ns / 1000000000);
    struct tm parts = {0};
    char date[64];
    localtime_r(&start, &parts);
    strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y", &parts);

    print_heading(view, "Mono log profiler data");
    LINE(view, 1, "Profiler version: %u.%u", facts->major, facts->minor);
    LINE(view, 1, "Data version: %u", facts->version);
    LINE(view, 1, "Arguments: %s%s", facts->version ? "" : "logprof:",
         facts->version ? recording->command : recording->options);
    LINE(view, 1, "Architecture: %s", facts->version ? facts->arch : recording->arch);
    LINE(view, 1, "Operating system: %s", facts->version ? facts->system : "linux");
    LINE(view, 1, "Mean timer overhead: %" PRIu64 " nanoseconds", facts->timer_ns);
    LINE(view, 1, "Program startup: %s", date);
    LINE(view, 1, "Program ID: %" PRIu64, recording->pid);
    if (facts->port)
        LINE(view, 1, "Server listening on: %" PRIu64, facts->port);
}

void print_jit(const struct stock_view *view)
{
    const struct details *details = view->details;
    print_heading(view, "JIT summary");
    LINE(view, 1, "Compiled methods: %" PRIu64, details->compiled.of[MEASURE_COUNT]);
    LINE(view, 1, "Generated code size: %" PRIu64, details->compiled.of[MEASURE_BYTES]);
    LINE(view, 1, "JIT helpers: %" PRIu64, details->code_buffers.of[MEASURE_COUNT]);
    LINE(view, 1, "JIT helpers code size: %" PRIu64, details->code_buffers.of[MEASURE_BYTES]);
}

static void print_loaded(const struct stock_view *view, const char *what, const GPtrArray *names)
{
    LINE(view, 1, "Loaded %s: %u", what, names->len);
    for (guint i = names->len; view->verbose && i-- > 0;)
        LINE(view, 2, "%s", (const char *)g_ptr_array_index(names, i));
}

/* A log of our own has images alone, which are nearly always one to an assembly. */
void print_metadata(const struct stock_view *view)
{
    const struct details *details = view->details;
    print_heading(view, "Metadata summary");
    print_loaded(view, "images", details->images);
    print_loaded(view, "assemblies",
                 details->assemblies->len > 0 ? details->assemblies : details->images);
}

void print_threads(const struct stock_view *view)
{
    const struct recording *recording = g_ptr_array_index(view->profile->recordings, 0);
    print_heading(view, "Thread summary");
    for (guint i = recording->threads->len; i-- > 0;) {
        const struct thread *thread = g_ptr_array_index(recording->threads, i);
        LINE(view, 1, "Thread: %s, name: \"%s\"", as_pointer(thread->tid).text,
             thread_at(thread, G_MAXUINT64)->name);
    }
}

void print_domains(const struct stock_view *view)
{
    print_heading(view, "Domain summary");
    for (guint i = view->profile->loader.domains->len; i-- > 0;) {
        const struct domain *domain = g_ptr_array_index(view->profile->loader.domains, i);
        LINE(view, 1, "Domain: %s, friendly name: \"%s\"", as_pointer(domain->number).text,
             domain->name);
    }
}

void print_contexts(const struct stock_view *view)
{
    print_heading(view, "Context summary");
    for (guint i = view->details->contexts->len; i-- > 0;) {
        const struct context *context = &g_array_index(view->details->contexts, struct context, i);
        LINE(view, 1, "Context: %s, domain: %s", as_pointer(context->number).text,
             as_pointer(context->domain).text);
    }
}

/* clang-format off */
static const char *const families[16] = {"ALLOC", "GC", "METADATA", "METHOD", "EXCEPTION", "MONITOR", "HEAP",
    "SAMPLE", "RUNTIME", "COVERAGE", "META"};
static const char *const variants[256] = {
    [MLPD_ALLOC] = "ALLOC_NO_BT", [MLPD_ALLOC_TRACED] = "ALLOC_BT",
    [MLPD_GC_PHASE] = "GC_EVENT", [MLPD_HEAP_RESIZE] = "GC_RESIZE", [MLPD_MOVES] = "GC_MOVE",
    [MLPD_HANDLE_NEW] = "GC_HANDLE_CREATED", [MLPD_HANDLE_FREE] = "GC_HANDLE_DESTROYED",
    [MLPD_HANDLE_NEW_TRACED] = "GC_HANDLE_CREATED_BT",
    [MLPD_HANDLE_FREE_TRACED] = "GC_HANDLE_DESTROYED_BT",
    [MLPD_FINALIZERS_BEGIN] = "GC_FINALIZE_START", [MLPD_FINALIZERS_END] = "GC_FINALIZE_END",
    [MLPD_FINALIZER_BEGIN] = "GC_FINALIZE_OBJECT_START",
    [MLPD_FINALIZER_END] = "GC_FINALIZE_OBJECT_END",
    [MLPD_NAMED] = "NAME", [MLPD_LOADED] = "END_LOAD", [MLPD_UNLOADED] = "END_UNLOAD",
    [MLPD_LEAVE] = "LEAVE", [MLPD_ENTER] = "ENTER", [MLPD_UNWOUND] = "EXC_LEAVE", [MLPD_METHOD] = "JIT",
    [MLPD_THROW] = "THROW_NO_BT", [MLPD_THROW_TRACED] = "THROW_BT", [MLPD_CLAUSE] = "CLAUSE",
    [MLPD_MONITOR] = "MONITOR_NO_BT", [MLPD_MONITOR_TRACED] = "MONITOR_BT",
    [MLPD_SHOT_BEGIN] = "HEAP_START", [MLPD_SHOT_END] = "HEAP_END", [MLPD_OBJECT] = "HEAP_OBJECT",
    [MLPD_ROOTS] = "HEAP_ROOT", [MLPD_REGION] = "HEAP_ROOT_REGISTER",
    [MLPD_REGION_END] = "HEAP_ROOT_UNREGISTER",
    [MLPD_SAMPLE] = "SAMPLE_HIT", [MLPD_SYMBOL] = "SAMPLE_USYM", [MLPD_BINARY] = "SAMPLE_UBIN",
    [MLPD_COUNTERS] = "SAMPLE_COUNTERS_DESC", [MLPD_COUNTER_VALUES] = "SAMPLE_COUNTERS",
    [MLPD_CODE_BUFFER] = "JITHELPER",
    [MLPD_COVERAGE_ASSEMBLY] = "COVERAGE_ASSEMBLY", [MLPD_COVERAGE_METHOD] = "COVERAGE_METHOD",
    [MLPD_COVERAGE_STATEMENT] = "COVERAGE_STATEMENT", [MLPD_COVERAGE_CLASS] = "COVERAGE_CLASS",
    [MLPD_SYNC] = "SYNC_POINT", [MLPD_AOT_ID] = "AOT_ID",
};
/* clang-format on */

void print_stats(const struct stock_view *view)
{
    const struct mlpd_facts *facts = &view->facts;
    fprintf(view->out,
            "Mlpd statistics\n\tBuffer count %" PRIu64 "\toverhead %" PRIu64
            " (%d bytes per header)\n",
            facts->buffers, facts->buffers * MLPD_BUFFER_HEADER_SIZE, MLPD_BUFFER_HEADER_SIZE);
    print_heading(view, "Event details:");
    for (guint i = 0; i < G_N_ELEMENTS(variants); i++) {
        /* A code has its family in the low four bits, and the rows go by family. */
        guint code = (i % 16) * 16 + i / 16;
        const struct record_sizes *sizes = &facts->by_code[code];
        if (sizes->count == 0)
            continue;
        g_autofree char *family = g_strconcat("TYPE_", families[code & 0xF], NULL);
        g_autofree char *variant = g_strconcat("TYPE_", variants[code], NULL);
        fprintf(view->out,
                "\t%16s\t%26s\tcount %6" PRIu64 "\tmin %3" PRIu64 "\tmax %6" PRIu64
                "\tbytes %" PRIu64 "\n",
                family, variant, sizes->count, sizes->smallest, sizes->largest, sizes->bytes);
    }
}
