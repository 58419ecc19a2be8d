#include "decoder/outputs/export/mlpd.h"

#include "decoder/outputs/escape.h"
#include "format/mlpd/encoder.h"
#include "format/schema.h"

#define ORIGIN_NS G_GUINT64_CONSTANT(1000000000) /* mprof-report takes 0 for no time */

enum {
    EVENTS_PER_SYNC = 1 << 20, /* Mono's managed reader keeps all that lie between two */
    SCRATCH_ID = 1,            /* of an image or a site, which are defined again for each use */
};

/* The ways in which a symbol or a stack has been defined to the encoder. */
enum defined {
    AS_FRAME = 1,
    AS_CLASS = 2,
    AS_STACK = 4
};

struct feeder {
    const struct catalog *catalog;
    FILE *out;
    gboolean takes_wall_samples;
    struct mlpd_encoder *encoder; /* null until the first event */
    GArray *defined;              /* a byte, by the index of a symbol or a stack */
    GPtrArray *undefined_stacks;
    guint32 thread;
    guint64 time_ns;
    guint64 events;
    guint64 left_out[EVENT_CODE_LIMIT];
};

static void write_bytes(const guint8 *bytes, size_t size, void *out)
{
    fwrite(bytes, 1, size, out);
}

static void begin(struct feeder *feeder, const struct recording *recording)
{
    gboolean is_wall = feeder->takes_wall_samples;
    guint64 hertz = recording_sample_hertz(recording, is_wall);
    g_autofree char *description =
        g_strdup_printf("logprof:%s=%" G_GUINT64_FORMAT, is_wall ? "sample-real" : "sample", hertz);
    feeder->encoder = mlpd_encoder_new(
        &(struct mlpd_header_fields){description, recording->arch, recording->pid, 0,
                                     recording->start_unix_ns, ORIGIN_NS, FALSE},
        (struct mlpd_output){write_bytes, feeder->out});
    if (!feeder->encoder)
        g_error("out of memory");
    mlpd_encoder_limit(feeder->encoder, (struct mlpd_limits){1000000000 / hertz, G_MAXUINT32});
}

#define FEED(feeder, kind, ...)                                                      \
    do {                                                                             \
        union any_row fed;                                                           \
        fed.kind = (struct kind##_row){.none = 0, __VA_ARGS__};                      \
        mlpd_encoder_take((feeder)->encoder, EVENT_##kind, (feeder)->time_ns, &fed); \
    } while (0)

static gboolean is_new(struct feeder *feeder, guint index, enum defined as)
{
    if (index >= feeder->defined->len)
        g_array_set_size(feeder->defined, index + 1);
    guint8 *defined = &g_array_index(feeder->defined, guint8, index);
    gboolean was_defined = (*defined & as) != 0;
    *defined |= (guint8)as;
    return !was_defined;
}

static guint64 image_id(struct feeder *feeder, const struct image *image)
{
    FEED(feeder, image, .id = SCRATCH_ID, .name = image ? image->name : "",
         .path = image ? image->path : "", .mvid = image ? image->mvid : "");
    return SCRATCH_ID;
}

static guint64 symbol_id(struct feeder *feeder, const struct symbol *symbol, enum defined as)
{
    guint64 id = symbol->index + 1;
    if (!is_new(feeder, symbol->index, as))
        return id;
    guint64 image = image_id(feeder, &(struct image){symbol->assembly, "", "", NULL});
    if (as == AS_CLASS)
        FEED(feeder, class, .id = id, .name = symbol->name, .image = image);
    else if (symbol->kind == SYMBOL_NATIVE)
        FEED(feeder, native_frame, .id = id, .library = image, .name = symbol->name);
    else
        FEED(feeder, method, .id = id, .name = symbol->name, .image = image);
    return id;
}

static guint64 id_of_defined_stack(const struct feeder *feeder, const struct stack *stack)
{
    return stack == feeder->catalog->root  ? STACK_ROOT
           : stack == feeder->catalog->cut ? STACK_CUT
                                           : STACK_CUT + stack->index;
}

static guint64 stack_id(struct feeder *feeder, const struct stack *stack)
{
    GPtrArray *undefined = feeder->undefined_stacks;
    for (const struct stack *outer = stack;
         id_of_defined_stack(feeder, outer) > STACK_CUT && is_new(feeder, outer->index, AS_STACK);
         outer = outer->parent)
        g_ptr_array_add(undefined, (gpointer)outer);
    while (undefined->len > 0) {
        const struct stack *next = g_ptr_array_steal_index(undefined, undefined->len - 1);
        guint64 id = id_of_defined_stack(feeder, next);
        guint64 frame = symbol_id(feeder, next->method, AS_FRAME);
        FEED(feeder, stack, .id = id, .frame = frame,
             .parent_distance = id - id_of_defined_stack(feeder, next->parent));
    }
    return id_of_defined_stack(feeder, stack);
}

static guint64 site_id(struct feeder *feeder, const struct site *site)
{
    guint64 class = symbol_id(feeder, site->class, AS_CLASS);
    guint64 stack = stack_id(feeder, site->stack);
    FEED(feeder, site, .id = SCRATCH_ID, .class = class, .stack = stack, .size = site->size);
    return SCRATCH_ID;
}

static guint32 thread_id(const struct thread *thread)
{
    return thread->id ? thread->first->index + 1 : 0;
}

static guint64 number_for(struct feeder *feeder, enum field_type type, union field field)
{
    switch (type) {
    case FIELD_THREAD:
        return thread_id(field.pointer);
    case FIELD_IMAGE:
        return image_id(feeder, field.pointer);
    case FIELD_FRAME:
        return symbol_id(feeder, ((const struct frame *)field.pointer)->method, AS_FRAME);
    case FIELD_CLASS:
        return symbol_id(feeder, field.pointer, AS_CLASS);
    case FIELD_STACK:
        return stack_id(feeder, field.pointer);
    case FIELD_SITE:
        return site_id(feeder, field.pointer);
    case FIELD_REAL:
        return wire_from_real(field.real);
    default:
        return field.number;
    }
}

static gboolean is_left_out(const struct feeder *feeder, guint code)
{
    return code == EVENT_alloc_sample || code == EVENT_span_begin || code == EVENT_request ||
           code == EVENT_await_begin || code == EVENT_wait_begin ||
           code == (feeder->takes_wall_samples ? EVENT_sample : EVENT_wall_sample);
}

static void take_event(const struct event *event, gpointer data)
{
    struct feeder *feeder = data;
    feeder->events++;
    /* The file's header needs the settings, which follow this event. */
    if (event->code == EVENT_process)
        return;
    if (!feeder->encoder)
        begin(feeder, event->recording);
    /* Samples, also those of triggers and of locks' holders, are written as the process's, so that
     * the sampler's own thread does not appear. */
    gboolean is_sample = event->code == EVENT_sample || event->code == EVENT_wall_sample ||
                         event->code == EVENT_gc_trigger || event->code == EVENT_lock_holder;
    guint32 thread = is_sample ? 0 : thread_id(event->thread);
    if (thread != feeder->thread || is_sample)
        mlpd_encoder_select(feeder->encoder, 0, thread);
    feeder->thread = thread;
    feeder->time_ns = ORIGIN_NS + event->time_ns;
    if (feeder->events % EVENTS_PER_SYNC == 0)
        mlpd_encoder_sync(feeder->encoder, feeder->time_ns);
    if (is_left_out(feeder, event->code)) {
        feeder->left_out[event->code]++;
        return;
    }
    enum event_code code = event->code == EVENT_GAP ? EVENT_calls_reset : event->code;
    union any_row row;
    const struct field_schema *fields = log_schema[code].fields;
    for (guint i = 0; fields[i].name; i++) {
        if (fields[i].type == FIELD_TEXT)
            row.fields[i].text = event->as.fields[i].pointer;
        else
            row.fields[i].number = number_for(feeder, fields[i].type, event->as.fields[i]);
    }
    mlpd_encoder_take(feeder->encoder, code, feeder->time_ns, &row);
}

static void free_feeder(gpointer data)
{
    struct feeder *feeder = data;
    g_clear_pointer(&feeder->encoder, mlpd_encoder_free);
    g_ptr_array_unref(feeder->undefined_stacks);
    g_array_unref(feeder->defined);
    g_free(feeder);
}

void prepare_mlpd(struct profile *profile, struct export *export)
{
    struct feeder *feeder = g_new0(struct feeder, 1);
    feeder->catalog = profile->catalog;
    feeder->out = export->stream;
    feeder->takes_wall_samples = export->metric && metric_topic(export->metric)->id == TOPIC_WALL;
    feeder->defined = g_array_new(FALSE, TRUE, 1);
    feeder->undefined_stacks = g_ptr_array_new();
    export->state = feeder;
    export->free_state = free_feeder;
    subscribe_to_all(profile->events, take_event, feeder);
}

static void tell_left_out(const struct feeder *feeder, FILE *messages)
{
    static const struct {
        enum event_code code;
        const char *what;
        const char *reason;
    } omissions[] = {
        {EVENT_alloc_sample, "sampled allocations", "MLPD has no estimates; record with alloc"},
        {EVENT_span_begin, "spans", "MLPD has none; --format=chrome shows them"},
        {EVENT_request, "requests", "MLPD has none; --format=chrome shows them"},
        {EVENT_await_begin, "awaits", "MLPD has none; --format=pprof has them"},
        {EVENT_wait_begin, "blocking waits", "MLPD has only those for locks"},
        {EVENT_sample, "CPU samples", "MLPD has one kind; without --kind=wall it is these"},
        {EVENT_wall_sample, "wall samples", "MLPD has one kind; with --kind=wall it is these"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(omissions); i++)
        if (feeder->left_out[omissions[i].code] > 0)
            print_line(messages, "logprof: %s are left out (%" G_GUINT64_FORMAT "), as %s",
                       omissions[i].what, feeder->left_out[omissions[i].code], omissions[i].reason);
}

static gboolean spans_several_processes(const struct profile *profile)
{
    const struct recording *const *recordings = (const void *)profile->recordings->pdata;
    for (guint i = 1; i < profile->recordings->len; i++)
        if (recordings[i]->pid != recordings[0]->pid)
            return TRUE;
    return FALSE;
}

void write_mlpd(FILE *out G_GNUC_UNUSED, struct profile *profile, const struct export *export)
{
    struct feeder *feeder = export->state;
    if (!feeder->encoder)
        begin(feeder, g_ptr_array_index(profile->recordings, 0));
    guint64 end_ns = 0;
    for (guint i = 0; i < profile->recordings->len; i++)
        end_ns =
            MAX(end_ns,
                ((const struct recording *)g_ptr_array_index(profile->recordings, i))->duration_ns);
    mlpd_encoder_finish(feeder->encoder, ORIGIN_NS + end_ns, profile_is_complete(profile));
    if (mlpd_encoder_has_failed(feeder->encoder))
        g_error("out of memory");
    tell_left_out(feeder, export->messages);
    if (spans_several_processes(profile))
        print_line(export->messages, "logprof: the processes are merged into one, as MLPD holds no "
                                     "more; to export one, name its own log, as in LOG.PID");
}
