#include "profiler/adapters/mono_log/options.h"

#include "format/mlpd/mlpd.h"
#include "profiler/base/ascii.h"
#include "profiler/base/attributes.h"
#include "profiler/base/message.h"
#include "profiler/options/option_list.h"

#include <stdlib.h>
#include <string.h>

#define LEGACY_EVENTS                                                                       \
    (FEATURE_EXCEPTION | FEATURE_MONITOR | FEATURE_GC | FEATURE_GC_MOVE | FEATURE_GC_ROOT | \
     FEATURE_GC_HANDLE | FEATURE_FINALIZATION | FEATURE_COUNTER)
#define SWITCHED_EVENTS (LEGACY_EVENTS | FEATURE_ALLOC | FEATURE_CODE_BUFFER)

enum {
    DEFAULT_CALL_DEPTH = 100
};

struct request {
    struct stock_options *options;
    bool is_compatible; /* the first option was not `nodefaults` */
    unsigned disabled;
    bool reports;
    char *output;
};

static const struct {
    const char *name;
    unsigned events;
    unsigned more_if_compatible;
} event_options[] = {
    {"exception", FEATURE_EXCEPTION, 0},
    {"monitor", FEATURE_MONITOR, 0},
    {"gc", FEATURE_GC, 0},
    {"gcalloc", FEATURE_ALLOC, 0},
    {"gcmove", FEATURE_GC_MOVE, 0},
    {"gcroot", FEATURE_GC_ROOT, 0},
    {"gchandle", FEATURE_GC_HANDLE, 0},
    {"finalization", FEATURE_FINALIZATION, 0},
    {"counter", FEATURE_COUNTER, 0},
    {"counters", FEATURE_COUNTER, 0},
    {"jit", FEATURE_CODE_BUFFER, 0},
    {"alloc", FEATURE_GC | FEATURE_ALLOC | FEATURE_GC_MOVE, FEATURE_GC_ROOT},
    {"legacy", LEGACY_EVENTS, 0},
};

static bool switch_events(struct request *request, const char *name)
{
    bool negated = ascii_after(name, "no");
    for (size_t i = 0; i < ARRAY_LENGTH(event_options); i++) {
        if (!ascii_equal(negated ? name + 2 : name, event_options[i].name))
            continue;
        unsigned events = event_options[i].events;
        if (request->is_compatible)
            events |= event_options[i].more_if_compatible;
        if (negated)
            request->disabled |= events;
        else
            request->options->switches.events |= events;
        return true;
    }
    return false;
}

static void want_shots(struct request *request)
{
    request->options->switches.events |=
        FEATURE_GC | FEATURE_GC_ROOT | (request->is_compatible ? FEATURE_GC_MOVE : 0);
}

static bool set_shot_mode(struct stock_switches *switches, const char *value)
{
    char *unit = NULL;
    unsigned long number = value ? strtoul(value, &unit, 10) : 0;
    bool is_amount = number > 0 && number <= INT32_MAX;
    if (!value || ascii_equal(value, "ondemand")) {
        switches->shot_mode = value ? SHOTS_ON_DEMAND : SHOTS_MAJOR;
    } else if (is_amount && ascii_equal(unit, "ms")) {
        switches->shot_mode = SHOTS_BY_TIME;
        switches->shot_ms = (uint32_t)number;
    } else if (is_amount && ascii_equal(unit, "gc")) {
        switches->shot_mode = SHOTS_BY_COUNT;
        switches->shot_collections = (uint32_t)number;
    } else {
        return false;
    }
    return true;
}

static bool set_sample_mode(struct stock_switches *switches, enum sample_mode mode,
                            const char *value)
{
    uint32_t hertz = DEFAULT_HERTZ;
    if (value && !parse_hertz(value, &hertz))
        return false;
    switches->sample_mode = mode;
    switches->hertz = hertz;
    return true;
}

#define IS(word) (ascii_equal(name, word))

static bool apply_flag(struct request *request, const char *name)
{
    struct options *recorder = &request->options->recorder;
    if (IS("calls"))
        recorder->features |= FEATURE_CALLS;
    else if (IS("zip"))
        request->options->zip = true;
    else if (IS("report"))
        request->reports = true;
    else if (IS("help"))
        recorder->help = true;
    else if (IS("nodefaults"))
        message("the option nodefaults is ignored; it has to come first");
    else if (IS("coverage"))
        message("the option coverage is ignored; Mono has --profile=coverage for that");
    else if (IS("heapshot-on-shutdown"))
        recorder->features |= FEATURE_HEAPSHOT_ON_SHUTDOWN;
    else
        return IS("debug") || (IS("nocalls") && request->is_compatible) ||
               switch_events(request, name);
    return true;
}

static bool apply_value(struct request *request, const char *name, const char *value)
{
    struct stock_options *options = request->options;
    uint32_t number;
    if (IS("output") && *value) {
        free(request->output);
        request->output = strdup(value);
    } else if (IS("maxframes") && parse_number(value, INT32_MAX, &number)) {
        options->switches.frames = number < MLPD_FRAME_LIMIT ? number : MLPD_FRAME_LIMIT;
    } else if (IS("port") && parse_number(value, UINT16_MAX, &number)) {
        options->has_port = true;
        options->port = (uint16_t)number;
    } else {
        return (IS("calldepth") && parse_number(value, INT32_MAX, &options->switches.call_depth)) ||
               (IS("maxsamples") && parse_number(value, INT32_MAX, &number)) ||
               (IS("callspec") && callspec_add(&options->recorder.callspec, value));
    }
    return true;
}

static bool apply(struct request *request, const char *name, const char *value)
{
    struct stock_switches *switches = &request->options->switches;
    if (IS("sample"))
        return set_sample_mode(switches, SAMPLES_BY_CPU, value);
    if (IS("sample-real") || (IS("sampling-real") && request->is_compatible))
        return set_sample_mode(switches, SAMPLES_BY_WALL, value);
    bool applied = IS("heapshot") ? set_shot_mode(switches, value)
                   : value        ? apply_value(request, name, value)
                                  : apply_flag(request, name);
    if (applied && (IS("heapshot") || IS("heapshot-on-shutdown")))
        want_shots(request);
    return applied;
}

/* Rewrites a name for our own output=. Mono's profiler knows no %n, and turns %% into one sign only
 * in a name that has %p or %t. */
static void put_pattern(FILE *out, const char *name, bool in_quotes)
{
    bool expands = strstr(name, "%p") || strstr(name, "%t");
    for (const char *at = name; *at; at++) {
        if (*at == '\'' && in_quotes)
            fputs("'\\''", out);
        else if (*at == '%' && expands && at[1] && strchr("pt%", at[1]))
            fprintf(out, "%%%c", *++at);
        else
            fprintf(out, *at == '%' ? "%%%c" : "%c", *at);
    }
}

static char *choose_output(const struct request *request)
{
    char *output = NULL;
    size_t size;
    FILE *out = open_memstream(&output, &size);
    if (!out)
        return NULL;
    const char *name = request->output;
    if (!request->reports || (name && *name == '|')) {
        put_pattern(out, name ? name : "output.mlpd", false);
    } else if (name) {
        fputs("|mprof-report '--out=", out);
        bool appends_pid = *name == '+';
        put_pattern(out, appends_pid ? name + 1 : name, true);
        fputs(appends_pid ? ".%p' -" : "' -", out);
    } else {
        fputs("|mprof-report -", out);
    }
    fclose(out);
    return output;
}

bool stock_options_parse(struct stock_options *options, const char *text)
{
    /* Any kind of event may be switched on later, so all are chosen. */
    *options = (struct stock_options){
        .switches = {.hertz = DEFAULT_HERTZ,
                     .frames = MLPD_FRAME_LIMIT,
                     .call_depth = DEFAULT_CALL_DEPTH},
        .recorder.precise_calls = true,
        .recorder.features = SWITCHED_EVENTS | FEATURE_OBJECT_ADDRESSES | FEATURE_NATIVE_NAMES |
                             FEATURE_JIT | FEATURE_HEAPSHOT | FEATURE_SAMPLE | FEATURE_WALL_SAMPLE};
    struct request request = {.options = options};
    struct option_list list = option_list_new(text);
    for (bool is_first = true; option_list_next(&list); is_first = false) {
        if (is_first && ascii_equal(list.name, "nodefaults"))
            continue;
        if (is_first) {
            request.is_compatible = options->switches.roots_without_shots = true;
            options->switches.events = FEATURE_EXCEPTION | FEATURE_COUNTER;
        }
        if (!apply(&request, list.name, list.value))
            message("Could not parse argument '%s%s%s', so it is ignored; --profile=log:help lists "
                    "the options",
                    list.name, list.value ? "=" : "", list.value ? list.value : "");
    }
    options->switches.events &= ~request.disabled;
    options->zip &= !request.reports;
    options->recorder.output = list.name ? choose_output(&request) : NULL;
    options->recorder.stopped_at_first =
        stock_switches_apply(&options->switches, &options->recorder);
    free(request.output);
    free(list.name);
    return options->recorder.output;
}

unsigned stock_switches_apply(const struct stock_switches *switches, struct options *options)
{
    enum shot_mode mode = switches->shot_mode;
    options->max_frames = switches->frames;
    options->call_levels = options->features & FEATURE_CALLS ? switches->call_depth + 1 : 0;
    options->sample_hertz = options->wall_sample_hertz = switches->hertz;
    options->shot_collections =
        mode == SHOTS_BY_COUNT ? switches->shot_collections : mode == SHOTS_MAJOR;
    options->shot_interval_ms = mode == SHOTS_BY_TIME ? switches->shot_ms : 0;
    return (SWITCHED_EVENTS & ~switches->events) |
           (switches->roots_without_shots ? 0 : FEATURE_GC_ROOT) |
           (switches->sample_mode == SAMPLES_BY_CPU ? 0 : FEATURE_SAMPLE) |
           (switches->sample_mode == SAMPLES_BY_WALL ? 0 : FEATURE_WALL_SAMPLE);
}

void stock_options_print_help(FILE *out)
{
    fputs("Usage: mono --profile=log[:OPTION,...] PROGRAM.exe\n"
          "This is logprof, standing in for Mono's log profiler.\n\n"
          "  nodefaults            first: start from no events, not from exception and counter\n"
          "  [no]EVENT             exception, monitor, gc, gcalloc, gcmove, gcroot, gchandle,\n"
          "                        finalization, counter or jit\n"
          "  [no]alloc             gc, gcalloc and gcmove\n"
          "  [no]legacy            all events but gcalloc and jit\n"
          "  calls                 every call and return\n"
          "  callspec=SPEC         with calls, only those of some methods\n"
          "  calldepth=N           with calls, only those at depths 0 to N (100)\n"
          "  maxframes=N           the innermost N frames of a stack (32, the most)\n"
          "  sample[=HZ]           stacks of running threads (100)\n"
          "  sample-real[=HZ]      stacks of all threads, by the wall clock\n"
          "  heapshot[=WHEN]       at each major collection; WHEN is Ngc, Nms or ondemand\n"
          "  heapshot-on-shutdown  a heap shot as the program ends\n"
          "  port=N                take the command `heapshot` on that TCP port of 127.0.0.1\n"
          "  output=NAME           a file (output.mlpd; %p is the pid, %t the time), +NAME for\n"
          "                        NAME.PID, |COMMAND or #DESCRIPTOR\n"
          "  report                pipe the log into mprof-report\n"
          "  zip                   compress the log with gzip\n"
          "  help                  print this list and exit\n",
          out);
}
