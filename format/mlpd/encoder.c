#include "format/mlpd/encoder.h"

#include "format/mlpd/state.h"
#include "format/mono_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    HITS_PER_SAMPLE_LIMIT = 100000,
    NS_PER_COUNTER_UNIT = 100, /* with MLPD_UNIT_100_NS */
};

struct mlpd_encoder *mlpd_encoder_new(const struct mlpd_header_fields *preface,
                                      struct mlpd_output outlet)
{
    struct mlpd_encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return NULL;
    mlpd_encoder_select(encoder, 0, 0);
    if (encoder->has_failed || !mlpd_bytes_begin(&encoder->out, preface, outlet)) {
        mlpd_encoder_free(encoder);
        return NULL;
    }
    /* mprof-report counts time from the first buffer. */
    write_thread_event(&encoder->out, THREAD_OF_COLLECTOR, preface->origin_ns, MLPD_LOADED);
    write_thread_event(&encoder->out, THREAD_OF_COLLECTOR, preface->origin_ns, MLPD_NAMED);
    put_text(&encoder->out, MLPD_OWN_THREAD_NAME);
    return encoder;
}

void mlpd_encoder_free(struct mlpd_encoder *encoder)
{
    for (uint32_t thread = 0; thread < encoder->thread_count; thread++)
        pages_free(&thread_state_of(encoder, thread)->calls);
    pages_free(&encoder->threads);
    pages_free(&encoder->shot.classes);
    free_epochs(encoder);
    name_table_free(&encoder->names);
    deflateEnd(&encoder->out.gzip);
    free(encoder);
}

void mlpd_encoder_limit(struct mlpd_encoder *encoder, struct mlpd_limits limits)
{
    encoder->limits = limits;
}

void mlpd_encoder_select(struct mlpd_encoder *encoder, uint32_t epoch, uint32_t thread)
{
    select_epoch(encoder, epoch);
    if (thread_state_of(encoder, thread))
        encoder->thread = thread;
}

/* The backtrace that put_trace() is to write, whose frames are in encoder->frames. */
struct trace {
    uint32_t count;
    bool is_wanted;
};

/* Begins an event with the code TRACED if backtraces are wanted, and otherwise with PLAIN. The
 * caller writes its fields and then calls put_trace(). */
static inline struct trace begin_traced(struct mlpd_encoder *encoder, uint64_t stack,
                                        enum mlpd_code plain, enum mlpd_code traced)
{
    bool is_wanted = encoder->limits.frames > 0;
    struct trace trace = {is_wanted ? gather_frames(encoder, stack) : 0, is_wanted};
    begin_event(encoder, is_wanted ? traced : plain);
    return trace;
}

static inline void put_trace(struct mlpd_encoder *encoder, struct trace trace)
{
    if (trace.is_wanted)
        put_number(&encoder->out, trace.count);
    while (trace.count > 0)
        put_method(&encoder->out, encoder->frames[--trace.count]);
}

static void write_allocation(struct mlpd_encoder *encoder, uint64_t site_id, uint64_t size,
                             uint64_t object)
{
    union definition definition = definition_of(encoder, OF_SITE, site_id);
    struct trace trace =
        begin_traced(encoder, definition.site.stack, MLPD_ALLOC, MLPD_ALLOC_TRACED);
    put_signed(&encoder->out, definition.site.class_name);
    put_object(&encoder->out, object);
    put_number(&encoder->out, size ? size : definition.site.size);
    put_trace(encoder, trace);
}

/* Where the log has no address, all objects of a class share a made-up one. */
static uint64_t address_of(const struct mlpd_encoder *encoder, uint64_t object, uint64_t class)
{
    return object ? object
                  : (uint64_t)definition_of(encoder, OF_CLASS, class).name * 2 * MLPD_OBJECT_UNIT;
}

static void write_handle(struct mlpd_encoder *encoder, const struct handle_new_row *handle)
{
    struct trace trace =
        begin_traced(encoder, handle->stack, MLPD_HANDLE_NEW, MLPD_HANDLE_NEW_TRACED);
    put_number(&encoder->out, handle->type % HANDLE_TYPE_COUNT);
    put_number(&encoder->out, handle->handle);
    put_object(&encoder->out, address_of(encoder, handle->object, handle->class));
    put_trace(encoder, trace);
}

static bool take_object_row(struct mlpd_encoder *encoder, struct thread_state *state,
                            enum event_code code, const union any_row *row)
{
    struct mlpd_bytes *out = &encoder->out;
    struct trace trace = {0};
    switch (code) {
    case EVENT_throw:
        trace = begin_traced(encoder, row->throw.stack, MLPD_THROW, MLPD_THROW_TRACED);
        put_object(out, address_of(encoder, row->throw.object, row->throw.class));
        break;
    case EVENT_rethrow:
        trace = begin_traced(encoder, row->rethrow.stack, MLPD_THROW, MLPD_THROW_TRACED);
        put_object(out, address_of(encoder, 0, row->rethrow.class));
        break;
    case EVENT_clause:
        put_byte(begin_event(encoder, MLPD_CLAUSE), row->clause.type);
        put_number(out, row->clause.index);
        put_method(out, definition_of(encoder, OF_FRAME, row->clause.method).name);
        put_object(out, row->clause.object);
        break;
    case EVENT_lock_wait:
        trace = begin_traced(encoder, row->lock_wait.stack, MLPD_MONITOR, MLPD_MONITOR_TRACED);
        put_byte(out, MLPD_WAITS);
        state->lock = address_of(encoder, row->lock_wait.object, row->lock_wait.class);
        put_object(out, state->lock);
        break;
    case EVENT_lock_end:
        put_byte(begin_event(encoder, MLPD_MONITOR),
                 row->lock_end.acquired ? MLPD_ACQUIRES : MLPD_GIVES_UP);
        put_object(out, state->lock);
        break;
    case EVENT_handle_new:
        write_handle(encoder, &row->handle_new);
        break;
    case EVENT_handle_free:
        put_event(out, state->is_announced ? mlpd_thread_id(encoder->thread) : THREAD_OF_COLLECTOR,
                  encoder->time_ns, MLPD_HANDLE_FREE);
        put_number(out, row->handle_free.type % HANDLE_TYPE_COUNT);
        put_number(out, row->handle_free.handle);
        break;
    case EVENT_finalizer_begin:
        state->finalizing =
            address_of(encoder, row->finalizer_begin.object, row->finalizer_begin.class);
        put_object(begin_event(encoder, MLPD_FINALIZER_BEGIN), state->finalizing);
        break;
    case EVENT_finalizer_end:
        if (state->finalizing)
            put_object(begin_event(encoder, MLPD_FINALIZER_END), state->finalizing);
        state->finalizing = 0;
        break;
    default:
        return false;
    }
    put_trace(encoder, trace);
    return true;
}

/* Writes one MLPD sample for each sampling interval in NS. mprof-report finds a sample's method by
 * its address alone, so a method that has no code yet is given one byte. */
static void write_sample(struct mlpd_encoder *encoder, uint64_t thread, uint64_t stack, uint64_t ns)
{
    struct thread_state *state = thread_state_of(encoder, thread);
    uint64_t sample_ns = encoder->limits.sample_ns;
    if (!state || !sample_ns)
        return;
    uint64_t hits = (state->unsampled_ns + ns + sample_ns / 2) / sample_ns;
    state->unsampled_ns += ns - hits * sample_ns;

    encoder->thread = 0;
    uint32_t leaf = definition_of(encoder, OF_STACK, stack).stack.frame_name;
    if (leaf && name_at(&encoder->names, leaf)->kind == NAME_METHOD &&
        !name_at(&encoder->names, leaf)->code_size)
        write_method(encoder, leaf, MLPD_PLACEHOLDER_CODE_SIZE);
    uint32_t count = gather_frames(encoder, stack);
    for (uint64_t hit = 0; hit < hits && hit < HITS_PER_SAMPLE_LIMIT; hit++) {
        struct mlpd_bytes *out = begin_event(encoder, MLPD_SAMPLE);
        put_signed(out, mlpd_thread_id(thread));
        put_number(out, 1); /* the count of addresses */
        put_signed(out, code_address(leaf));
        put_number(out, count);
        for (uint32_t i = 0; i < count; i++)
            put_method(out, encoder->frames[i]);
    }
}

static uint64_t mlpd_unit_of(const struct counter_row *counter)
{
    if (counter->unit == UNIT_NS)
        return MLPD_UNIT_100_NS;
    return counter->unit == UNIT_BYTES ? MLPD_UNIT_BYTES : 0;
}

static void define_counter(struct mlpd_encoder *encoder, const struct counter_row *counter,
                           uint32_t number, uint64_t section)
{
    struct name *name = name_at(&encoder->names, number);
    double value = wire_to_real(counter->value);
    name->is_written = true;
    name->has_fraction =
        counter->unit == UNIT_NONE && (value != trunc(value) || strstr(counter->name, "Average"));
    struct mlpd_bytes *out = begin_event(encoder, MLPD_COUNTERS);
    put_number(out, 1); /* the count of counters */
    put_number(out, section);
    put_text(out, counter->name);
    put_number(out, name->has_fraction ? MLPD_DOUBLE : MLPD_INT64);
    put_number(out, mlpd_unit_of(counter));
    put_number(out, MLPD_VARIABLE);
    put_number(out, number);
}

static void write_counter(struct mlpd_encoder *encoder, const struct counter_row *counter)
{
    uint64_t section = mono_counter_section_named(counter->section);
    if (!section || section == MLPD_PERFORMANCE_SECTION)
        section = MLPD_RUNTIME_SECTION;
    uint32_t number = intern(encoder, NAME_COUNTER, section, counter->name);
    if (!number)
        return;
    struct name *name = name_at(&encoder->names, number);
    if (!name->is_written)
        define_counter(encoder, counter, number, section);
    struct mlpd_bytes *out = begin_event(encoder, MLPD_COUNTER_VALUES);
    put_number(out, number);
    put_number(out, name->has_fraction ? MLPD_DOUBLE : MLPD_INT64);
    if (name->has_fraction) {
        out->at = wire_put_fixed(out->at, __builtin_bswap64(counter->value), sizeof(double));
    } else {
        double divisor = counter->unit == UNIT_NS ? NS_PER_COUNTER_UNIT : 1;
        uint64_t value = (uint64_t)llround(wire_to_real(counter->value) / divisor);
        put_signed(out, value - name->last_value);
        name->last_value = value;
    }
    put_number(out, 0); /* ends the list of values */
}

static struct mlpd_bytes *begin_metadata(struct mlpd_encoder *encoder, enum mlpd_code code,
                                         enum mlpd_metadata kind, uint64_t id)
{
    put_byte(begin_event(encoder, code), kind);
    put_signed(&encoder->out, id);
    return &encoder->out;
}

static void write_image(struct mlpd_encoder *encoder, enum mlpd_code code, uint64_t id)
{
    union definition definition = definition_of(encoder, OF_IMAGE, id);
    put_text(begin_metadata(encoder, code, MLPD_IMAGE, definition.image.name),
             name_text(&encoder->names, definition.image.path));
    if (code == MLPD_LOADED)
        put_text(&encoder->out, name_text(&encoder->names, definition.image.mvid));
}

static void take_runtime_row(struct mlpd_encoder *encoder, enum event_code code,
                             const union any_row *row)
{
    struct mlpd_bytes *out = &encoder->out;
    switch (code) {
    case EVENT_sample:
        write_sample(encoder, row->sample.thread, row->sample.stack, row->sample.cpu_ns);
        break;
    case EVENT_wall_sample:
        write_sample(encoder, row->wall_sample.thread, row->wall_sample.stack,
                     row->wall_sample.wall_ns);
        break;
    case EVENT_jit:
        write_method(encoder, definition_of(encoder, OF_FRAME, row->jit.method).name,
                     row->jit.size);
        break;
    case EVENT_code_buffer:
        put_byte(begin_event(encoder, MLPD_CODE_BUFFER), row->code_buffer.type);
        put_signed(out, row->code_buffer.address);
        put_number(out, row->code_buffer.size);
        if ((uint8_t)row->code_buffer.type == MLPD_NAMED_CODE_BUFFER)
            put_text(out, row->code_buffer.name);
        break;
    case EVENT_counter:
        write_counter(encoder, &row->counter);
        break;
    case EVENT_image_load:
        write_image(encoder, MLPD_LOADED, row->image_load.image);
        break;
    case EVENT_image_unload:
        write_image(encoder, MLPD_UNLOADED, row->image_unload.image);
        break;
    case EVENT_assembly_load: {
        uint32_t image = definition_of(encoder, OF_IMAGE, row->assembly_load.image).image.name;
        put_signed(begin_metadata(encoder, MLPD_LOADED, MLPD_ASSEMBLY, image), image);
        put_text(out, row->assembly_load.name);
        break;
    }
    case EVENT_domain_load:
        begin_metadata(encoder, MLPD_LOADED, MLPD_DOMAIN, row->domain_load.domain);
        break;
    case EVENT_domain_name:
        put_text(begin_metadata(encoder, MLPD_NAMED, MLPD_DOMAIN, row->domain_name.domain),
                 row->domain_name.name);
        break;
    case EVENT_domain_unload:
        begin_metadata(encoder, MLPD_UNLOADED, MLPD_DOMAIN, row->domain_unload.domain);
        break;
    case EVENT_context_load:
        put_signed(begin_metadata(encoder, MLPD_LOADED, MLPD_CONTEXT, row->context_load.context),
                   row->context_load.domain);
        break;
    default:
        break;
    }
}

static void take_other_row(struct mlpd_encoder *encoder, struct thread_state *state,
                           enum event_code code, const union any_row *row)
{
    if (take_definition(encoder, code, row))
        return;
    if (take_thread_row(encoder, code, row))
        return;
    if (take_collection_row(encoder, code, row))
        return;
    if (take_object_row(encoder, state, code, row))
        return;
    take_runtime_row(encoder, code, row);
}

void mlpd_encoder_take(struct mlpd_encoder *encoder, enum event_code code, uint64_t time_ns,
                       const union any_row *row)
{
    if (encoder->has_failed)
        return;
    uint32_t thread = encoder->thread;
    struct thread_state *state = (struct thread_state *)encoder->threads.start + thread;
    /* A thread's time must never go back. The rows that belong to no thread are exempt. */
    if (thread && time_ns < state->time_ns)
        time_ns = state->time_ns;
    state->time_ns = time_ns;
    encoder->time_ns = time_ns;
    if (code == EVENT_alloc_at)
        write_allocation(encoder, row->alloc_at.site, row->alloc_at.size, row->alloc_at.object);
    else if (code == EVENT_alloc)
        write_allocation(encoder, row->alloc.site, 0, 0);
    else if (code == EVENT_alloc_sized)
        write_allocation(encoder, row->alloc_sized.site, row->alloc_sized.size, 0);
    else
        take_other_row(encoder, state, code, row);
    encoder->thread = thread;
}

static void write_sync(struct mlpd_encoder *encoder, uint64_t time_ns)
{
    put_event(&encoder->out, THREAD_OF_PROCESS, time_ns, MLPD_SYNC);
    put_byte(&encoder->out, MLPD_SYNC_PERIODIC);
}

void mlpd_encoder_sync(struct mlpd_encoder *encoder, uint64_t time_ns)
{
    write_sync(encoder, time_ns);
    mlpd_bytes_flush(&encoder->out, false);
}

void mlpd_encoder_finish(struct mlpd_encoder *encoder, uint64_t time_ns, bool whole)
{
    encoder->time_ns = time_ns;
    for (encoder->thread = 0; encoder->thread < encoder->thread_count; encoder->thread++)
        close_calls(encoder, thread_state_of(encoder, encoder->thread), 0);
    write_sync(encoder, time_ns);
    if (whole && !encoder->has_failed)
        write_thread_event(&encoder->out, THREAD_OF_COLLECTOR, time_ns, MLPD_UNLOADED);
    mlpd_bytes_flush(&encoder->out, true);
}

bool mlpd_encoder_has_failed(const struct mlpd_encoder *encoder)
{
    return encoder->has_failed;
}
