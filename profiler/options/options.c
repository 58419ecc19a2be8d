#include "profiler/options/options.h"

#include "format/launch/duration.h"
#include "profiler/base/ascii.h"
#include "profiler/base/attributes.h"
#include "profiler/base/clock.h"
#include "profiler/options/option_list.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_FEATURES \
    (FEATURE_SAMPLE | FEATURE_GC | FEATURE_JIT | FEATURE_EXCEPTION | FEATURE_MONITOR)
#define SERVICE_FEATURES \
    (DEFAULT_FEATURES | FEATURE_REQUESTS | FEATURE_AWAITS | FEATURE_WAITS | FEATURE_ALLOC_SAMPLE)
#define DEFAULT_OUTPUT "%n.%p.logprof"

enum {
    DEFAULT_MAX_FRAMES = 512,
    MAX_FRAMES_LIMIT = 65536,
    DEFAULT_ALLOC_INTERVAL = 512 << 10,
};

/* What has been asked for so far. `noX` wins over `X` in either order. */
struct request {
    struct options *options;
    unsigned defaults;
    unsigned wished; /* by `service` */
    unsigned enabled;
    unsigned disabled;
};

/* Returns null, or what a good value would be. */
typedef const char *option_setter(struct request *request, const char *value);

struct unit {
    const char *name; /* null after the last */
    uint64_t factor;
};

static const struct unit byte_units[] = {{"", 1},         {"b", 1},         {"k", 1 << 10},
                                         {"kb", 1 << 10}, {"kib", 1 << 10}, {"m", 1 << 20},
                                         {"mb", 1 << 20}, {"mib", 1 << 20}, {"g", 1 << 30},
                                         {"gb", 1 << 30}, {"gib", 1 << 30}, {0}};

/* A whole number and one of UNITS. Returns their product, or 0 unless it is from 1 to LIMIT. */
static uint64_t parse_amount(const char *text, const struct unit *units, uint64_t limit)
{
    char *unit;
    unsigned long long number = strtoull(text, &unit, 10);
    unit += strspn(unit, " \t");
    for (; isdigit((unsigned char)*text) && units->name; units++)
        if (ascii_equal(unit, units->name))
            return number <= limit / units->factor ? number * units->factor : 0;
    return 0;
}

/* Returns the milliseconds of a duration with a unit, or 0 unless they are from 1 to LIMIT. */
static uint64_t parse_milliseconds(const char *text, uint64_t limit)
{
    uint64_t ns;
    return duration_parse(text, 0, &ns) && ns / NS_PER_MS <= limit ? ns / NS_PER_MS : 0;
}

static const char *set_alloc_sample(struct request *request, const char *value)
{
    if (value)
        request->options->alloc_interval = parse_amount(value, byte_units, UINT32_MAX);
    return request->options->alloc_interval ? NULL : "a size below 4G, such as 65536, 64k or 2M";
}

static const char *set_heapshot(struct request *request, const char *value)
{
    struct options *options = request->options;
    options->shot_collections = 1;
    options->shot_interval_ms = 0;
    if (!value)
        return NULL;
    options->shot_collections =
        (uint32_t)parse_amount(value, (const struct unit[]){{"gc", 1}, {0}}, UINT32_MAX);
    options->shot_interval_ms = (uint32_t)parse_milliseconds(value, UINT32_MAX);
    return options->shot_collections || options->shot_interval_ms || ascii_equal(value, "ondemand")
               ? NULL
               : "a number of major collections such as 5gc, a time such as 500ms or 10min, or "
                 "ondemand";
}

static const char *set_rotate(struct request *request, const char *value)
{
    enum {
        SMALLEST_PIECE = 4096,
        SHORTEST_PIECE_MS = 100
    };
    /* A bare number could be bytes or seconds, and a small m could be megabytes or minutes. With
     * keep=, a wrong guess would delete most of a run. */
    const char *unit = value + strspn(value, "0123456789 \t");
    if (unit > value && (!*unit || strcmp(unit, "m") == 0))
        return "a unit that tells a size from a time: B, k, M or G for a size; ms, s, min, h or d "
               "for a time";
    uint64_t bytes = parse_amount(value, byte_units, INT64_MAX);
    uint64_t ms = parse_milliseconds(value, UINT64_MAX);
    if (bytes >= SMALLEST_PIECE)
        request->options->rotate_bytes = bytes;
    else if (ms >= SHORTEST_PIECE_MS)
        request->options->rotate_ms = ms;
    else
        return "a size from 4k, such as 100M, or a time from 100ms, such as 30s, 10min, 1h or 1d";
    return NULL;
}

static const char *set_keep(struct request *request, const char *value)
{
    return parse_number(value, UINT32_MAX, &request->options->kept_pieces) &&
                   request->options->kept_pieces > 0
               ? NULL
               : "a number of files, 1 or more";
}

static const char *set_max_frames(struct request *request, const char *value)
{
    uint32_t frames;
    if (!parse_number(value, MAX_FRAMES_LIMIT, &frames))
        return "a number from 0 to 65536";
    request->options->max_frames = frames;
    return NULL;
}

static const char *set_calls(struct request *request, const char *value)
{
    request->options->precise_calls |= value != NULL;
    return !value || ascii_equal(value, "precise") ? NULL : "precise, or no value";
}

static const char *set_call_depth(struct request *request, const char *value)
{
    uint32_t depth;
    if (!parse_number(value, INT32_MAX, &depth))
        return "a number, 0 or more";
    request->options->call_levels = depth + 1;
    return NULL;
}

static const char *set_hertz(uint32_t *setting, const char *value)
{
    uint32_t hertz = *setting;
    if (value && !parse_hertz(value, &hertz))
        return "samples a second, from 1 to 10000";
    *setting = hertz;
    return NULL;
}

static const char *set_sample(struct request *request, const char *value)
{
    return set_hertz(&request->options->sample_hertz, value);
}

static const char *set_wall_sample(struct request *request, const char *value)
{
    return set_hertz(&request->options->wall_sample_hertz, value);
}

static const char *set_jitdump(struct request *request, const char *value)
{
    free(request->options->jitdump_folder);
    request->options->jitdump_folder = value ? strdup(value) : NULL;
    return !value || *value ? NULL : "a folder";
}

static const char *set_callspec(struct request *request, const char *value)
{
    return callspec_add(&request->options->callspec, value)
               ? NULL
               : "a quoted list of: all, program, wrapper, ASSEMBLY, N:NAMESPACE, T:TYPE or "
                 "M:TYPE:METHOD, each with - in front to exclude it";
}

static const char *set_output(struct request *request, const char *value)
{
    uint32_t fd;
    const char *after_prefix = *value == '|' || *value == '+' ? value + 1 : value;
    bool is_bad_descriptor = *value == '#' && !parse_number(value + 1, INT32_MAX, &fd);
    if (*after_prefix == '\0' || is_bad_descriptor)
        return "a file name, |COMMAND or #DESCRIPTOR";
    free(request->options->output);
    request->options->output = strdup(value);
    return NULL;
}

static struct label *find_label(struct options *options, const char *key, size_t key_length)
{
    for (size_t i = 0; i < options->label_count; i++)
        if (strlen(options->labels[i].key) == key_length &&
            memcmp(options->labels[i].key, key, key_length) == 0)
            return &options->labels[i];
    return NULL;
}

/* Of two labels with one key, the later holds. */
static const char *set_label(struct request *request, const char *value)
{
    static const char key_characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-/";
    struct options *options = request->options;
    size_t key_length = strspn(value, key_characters);
    const char *sign = value + key_length + strspn(value + key_length, " \t");
    if (key_length == 0 || key_length > LABEL_KEY_LIMIT || *sign != '=')
        return "KEY=VALUE, where the key has up to 64 letters, digits and _ . - /";
    const char *text = sign + 1 + strspn(sign + 1, " \t");
    if (strlen(text) > LABEL_VALUE_LIMIT)
        return "a value of up to 256 bytes";

    struct label *label = find_label(options, value, key_length);
    if (!label && options->label_count == LABEL_LIMIT)
        return "at most 32 labels";
    char *copy = strdup(value);
    if (!copy)
        return "fewer labels, as memory has run out";
    copy[key_length] = '\0';
    if (!label)
        label = &options->labels[options->label_count++];
    free(label->key);
    *label = (struct label){copy, copy + (text - value)};
    return NULL;
}

static const char *set_no_defaults(struct request *request, const char *value)
{
    (void)value;
    request->defaults = 0;
    return NULL;
}

static const char *set_service(struct request *request, const char *value)
{
    (void)value;
    request->wished = SERVICE_FEATURES;
    return NULL;
}

static const char *set_help(struct request *request, const char *value)
{
    (void)value;
    request->options->help = true;
    return NULL;
}

static const struct option_entry {
    const char *name;
    const char *value;
    unsigned enables;
    option_setter *set;
    const char *help;
} entries[] = {
#define OPTION(bit, name, value, setter, help) {name, value, bit, setter, help},
#define FEATURE OPTION
#include "profiler/options/option_table.h"
#undef FEATURE
#undef OPTION
};

static bool is_switch(const struct option_entry *entry)
{
    return entry->enables && entry->value[0] != '=';
}

static const struct option_entry *find_entry(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(entries); i++)
        if (ascii_equal(name, entries[i].name))
            return &entries[i];
    return NULL;
}

unsigned options_feature_named(const char *name)
{
    const struct option_entry *entry = find_entry(name);
    return entry && is_switch(entry) ? entry->enables : 0;
}

void options_spell_features(unsigned features, char names[FEATURE_NAMES_SIZE])
{
    *names = '\0';
    for (size_t i = 0; i < ARRAY_LENGTH(entries); i++) {
        size_t used = strlen(names);
        if (is_switch(&entries[i]) && (features & entries[i].enables))
            snprintf(names + used, FEATURE_NAMES_SIZE - used, "%s%s", used ? "," : "",
                     entries[i].name);
    }
}

static void visit_number(setting_visitor *visit, const char *name, uint64_t number,
                         const char *unit)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64 "%s", number, unit);
    visit(name, text);
}

static void visit_switch(const struct options *options, const struct option_entry *entry,
                         setting_visitor *visit)
{
    const char *name = entry->name;
    if (entry->enables == FEATURE_SAMPLE)
        visit_number(visit, name, options->sample_hertz, "");
    else if (entry->enables == FEATURE_WALL_SAMPLE)
        visit_number(visit, name, options->wall_sample_hertz, "");
    else if (entry->enables == FEATURE_ALLOC_SAMPLE)
        visit_number(visit, name, options->alloc_interval, "");
    else if (entry->enables == FEATURE_CALLS && options->precise_calls)
        visit(name, "precise");
    else if (entry->enables != FEATURE_HEAPSHOT)
        visit(name, "");
    else if (options->shot_collections)
        visit_number(visit, name, options->shot_collections, "gc");
    else if (options->shot_interval_ms)
        visit_number(visit, name, options->shot_interval_ms, "ms");
    else
        visit(name, "ondemand");
}

void options_each_setting(const struct options *options, setting_visitor *visit)
{
    for (size_t i = 0; i < ARRAY_LENGTH(entries); i++)
        if (is_switch(&entries[i]) && (options->features & entries[i].enables))
            visit_switch(options, &entries[i], visit);
    if ((options->features & FEATURE_CALLS) && options->callspec.count > 0)
        visit("callspec", options->callspec.text);
    if (options->call_levels > 0 && options->call_levels < UINT32_MAX)
        visit_number(visit, "calldepth", options->call_levels - 1, "");
    visit_number(visit, "maxframes", options->max_frames, "");
    if (options->rotate_bytes)
        visit_number(visit, "rotate", options->rotate_bytes, "B");
    if (options->rotate_ms)
        visit_number(visit, "rotate", options->rotate_ms, "ms");
    if (options->kept_pieces)
        visit_number(visit, "keep", options->kept_pieces, "");
}

#define FAIL(request, ...) \
    (snprintf((request)->options->error, sizeof(request)->options->error, __VA_ARGS__), false)

static bool apply(struct request *request, const char *name, const char *value)
{
    const struct option_entry *entry = find_entry(name);
    const struct option_entry *negated = ascii_after(name, "no") ? find_entry(name + 2) : NULL;
    if (negated && is_switch(negated) && !value) {
        request->disabled |= negated->enables;
        return true;
    }
    if (!entry)
        return FAIL(request, "unknown option '%s'; %s", name,
                    request->options->callspec.count
                        ? "a callspec with commas needs quotes, and the option help lists the rest"
                        : "the option help lists them: --profile=logprof:help");
    if (value && !entry->value[0])
        return FAIL(request, "option '%s' takes no value; write just %s", name, entry->name);
    if (!value && entry->value[0] == '=')
        return FAIL(request, "option '%s' needs a value; write %s%s", name, entry->name,
                    entry->value);

    request->enabled |= entry->enables;
    const char *expected = entry->set ? entry->set(request, value) : NULL;
    if (expected)
        return FAIL(request, "bad value '%.200s' for option '%s'; give %s", value, name, expected);
    return true;
}

/* A file's name may have spaces, but one that ends in an option has more likely lost a comma. */
static bool has_swallowed_option(const struct option_list *list)
{
    char name[32];
    if (!list->last_word)
        return false;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(list->last_word, "="), list->last_word);
    return find_entry(name) || (ascii_after(name, "no") && options_feature_named(name + 2));
}

static bool parse_list(struct request *request, struct option_list *list)
{
    while (option_list_next(list)) {
        if (list->has_open_quote)
            return FAIL(request,
                        "option '%s' has a quote that is not closed; close it, or put a "
                        "backslash before it",
                        list->name);
        bool is_command = list->value && *list->value == '|';
        if (list->has_comment && !is_command)
            return FAIL(request,
                        "option '%.100s' has a # after a space, which looks like a comment; "
                        "remove the comment, or quote the value",
                        list->name);
        if (has_swallowed_option(list) && !is_command)
            return FAIL(
                request,
                "the value of option '%s' ends in '%.100s', which looks like another option; "
                "put a comma before that, or quote the value",
                list->name, list->last_word);
        if (!apply(request, list->name, list->value))
            return false;
    }
    return true;
}

/* Settles what options imply for each other. */
static bool reconcile(struct request *request)
{
    struct options *options = request->options;
    if (request->enabled & ~request->disabled &
        (FEATURE_HEAPSHOT | FEATURE_HEAPSHOT_ON_SHUTDOWN | FEATURE_GC_MOVE | FEATURE_GC_ROOT))
        request->enabled |= FEATURE_GC;
    if (request->enabled & ~request->disabled & FEATURE_EXCEPTION_MESSAGES)
        request->enabled |= FEATURE_EXCEPTION;
    options->features =
        (request->defaults | request->wished | request->enabled) & ~request->disabled;
    options->optional_features = request->wished & ~request->enabled;
    if (options->features & FEATURE_ALLOC)
        options->features &= ~(unsigned)FEATURE_ALLOC_SAMPLE;
    if (!(options->features & FEATURE_EXCEPTION))
        options->features &= ~(unsigned)FEATURE_EXCEPTION_MESSAGES;
    if (!(options->features & FEATURE_CALLS))
        options->call_levels = 0;
    if (!(options->features & FEATURE_SAMPLE))
        options->sample_hertz = 0;
    if (!(options->features & FEATURE_WALL_SAMPLE))
        options->wall_sample_hertz = 0;
    if (!(options->features & FEATURE_HEAPSHOT))
        options->shot_collections = options->shot_interval_ms = 0;
    if (options->features & FEATURE_PAUSED)
        options->stopped_at_first = options->features & EVENT_FEATURES;
    bool rotates = options_rotate(options);
    if (options->kept_pieces && !rotates)
        return FAIL(request, "option 'keep' needs pieces to count; add rotate=SIZE or rotate=TIME");
    if (rotates && !output_names_file(options->output))
        return FAIL(
            request,
            "option 'rotate' cannot cut a command or a descriptor; give output= a file's name");
    if ((options->features & FEATURE_PAUSED) && !(options->features & FEATURE_CONTROL))
        return FAIL(
            request,
            "with 'paused' alone nothing could start the recording; add the option control");
    return true;
}

bool options_parse(struct options *options, const char *text)
{
    *options = (struct options){
        .max_frames = DEFAULT_MAX_FRAMES,
        .call_levels = UINT32_MAX,
        .sample_hertz = DEFAULT_HERTZ,
        .wall_sample_hertz = DEFAULT_HERTZ,
        .alloc_interval = DEFAULT_ALLOC_INTERVAL,
        .output = strdup(DEFAULT_OUTPUT),
    };
    struct request request = {.options = options, .defaults = DEFAULT_FEATURES};
    struct option_list list = option_list_new(text);
    bool parsed =
        list.name && parse_list(&request, &list) && options->output && reconcile(&request);
    free(list.name);
    if (!parsed && !options->error[0])
        return FAIL(&request, "out of memory");
    return parsed;
}

void options_leave_out(struct options *options, unsigned features)
{
    options->left_out |= options->features & options->optional_features & features;
    options->features &= ~options->left_out;
    options->stopped_at_first &= ~options->left_out;
    if (!(options->features & FEATURE_SAMPLE))
        options->sample_hertz = 0;
}

void options_free(struct options *options)
{
    callspec_free(&options->callspec);
    free(options->output);
    free(options->jitdump_folder);
    for (size_t i = 0; i < options->label_count; i++)
        free(options->labels[i].key);
}

void options_print_help(FILE *out)
{
    fputs("Usage: mono --profile=logprof[:OPTION,...] PROGRAM.exe\n"
          "       logprof record -e OPTION,... -- dotnet PROGRAM.dll\n\n",
          out);
    for (size_t i = 0; i < ARRAY_LENGTH(entries); i++) {
        const struct option_entry *entry = &entries[i];
        char form[32];
        snprintf(form, sizeof form, "%s%s%s", is_switch(entry) ? "[no]" : "", entry->name,
                 entry->value);
        fprintf(out, "  %-25s %s%s\n", form, entry->help,
                entry->enables & DEFAULT_FEATURES ? " (default)" : "");
    }
    fputs("\nQuotes or a backslash protect a comma. Read the log with: logprof report LOG\n", out);
}
