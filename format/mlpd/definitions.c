/* The log's ids, and the definitions that MLPD needs for them. */
#include "format/mlpd/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void select_epoch(struct mlpd_encoder *encoder, uint32_t epoch)
{
    struct epoch_definitions *all = encoder->epochs.start;
    uint32_t index = 0;
    while (index < encoder->epoch_count && all[index].epoch != epoch)
        index++;
    if (index == encoder->epoch_count) {
        if (!check_memory(encoder, pages_item(&encoder->epochs, index, sizeof *all)))
            return;
        all = encoder->epochs.start;
        all[encoder->epoch_count++] = (struct epoch_definitions){.epoch = epoch};
    }
    struct epoch_definitions selected = all[index];
    all[index] = all[0];
    all[0] = selected;
}

static void free_definitions(struct epoch_definitions *definitions)
{
    for (int kind = 0; kind < DEFINITION_KIND_COUNT; kind++)
        pages_free(&definitions->of[kind]);
}

static void end_epoch(struct mlpd_encoder *encoder, uint64_t epoch)
{
    struct epoch_definitions *all = encoder->epochs.start;
    for (uint32_t index = 1; index < encoder->epoch_count; index++) {
        if (all[index].epoch == epoch) {
            free_definitions(&all[index]);
            all[index] = all[--encoder->epoch_count];
        }
    }
}

void free_epochs(struct mlpd_encoder *encoder)
{
    for (uint32_t index = 0; index < encoder->epoch_count; index++)
        free_definitions((struct epoch_definitions *)encoder->epochs.start + index);
    pages_free(&encoder->epochs);
}

static void define(struct mlpd_encoder *encoder, enum definition_kind kind, uint64_t id,
                   union definition definition)
{
    struct epoch_definitions *selected = encoder->epochs.start;
    union definition *place =
        check_memory(encoder, pages_item(&selected->of[kind], (size_t)id, sizeof definition));
    if (place)
        *place = definition;
}

uint32_t intern(struct mlpd_encoder *encoder, uint32_t kind, uint64_t scope, const char *text)
{
    uint32_t number = name_number(&encoder->names, kind, scope, text);
    if (!number)
        encoder->has_failed = true;
    return number;
}

bool is_first_use(struct mlpd_encoder *encoder, uint32_t number)
{
    if (!number || name_at(&encoder->names, number)->is_written)
        return false;
    name_at(&encoder->names, number)->is_written = true;
    return true;
}

/* mprof-report needs both the class and its vtable before their first use. The two get the same
 * number. */
uint32_t class_named(struct mlpd_encoder *encoder, const char *name, uint32_t image)
{
    uint32_t class = intern(encoder, NAME_CLASS, image, name);
    if (is_first_use(encoder, class)) {
        struct mlpd_bytes *out = begin_event(encoder, MLPD_LOADED);
        put_byte(out, MLPD_CLASS);
        put_signed(out, class);
        put_signed(out, image);
        put_text(out, name);
        put_byte(begin_event(encoder, MLPD_LOADED), MLPD_VTABLE);
        put_signed(out, class);
        put_signed(out, 0); /* the domain */
        put_signed(out, class);
    }
    return class;
}

void write_method(struct mlpd_encoder *encoder, uint32_t method, uint64_t size)
{
    if (!method)
        return;
    name_at(&encoder->names, method)->code_size = size;
    struct mlpd_bytes *out = begin_event(encoder, MLPD_METHOD);
    put_method(out, method);
    put_signed(out, size ? code_address(method) : 0);
    put_number(out, size);
    put_text(out, name_text(&encoder->names, method));
}

static uint32_t method_named(struct mlpd_encoder *encoder, const char *name, uint32_t image)
{
    uint32_t method = intern(encoder, NAME_METHOD, image, name);
    if (is_first_use(encoder, method))
        write_method(encoder, method, 0);
    return method;
}

static uint32_t function_named(struct mlpd_encoder *encoder, const struct native_frame_row *frame)
{
    char place[256];
    const char *library =
        name_text(&encoder->names, definition_of(encoder, OF_IMAGE, frame->library).image.path);
    snprintf(place, sizeof place, "%.200s+0x%" PRIx64, basename(library), frame->function);
    uint32_t function = intern(encoder, NAME_NATIVE, 0, *frame->name ? frame->name : place);
    if (is_first_use(encoder, function)) {
        struct mlpd_bytes *out = begin_event(encoder, MLPD_SYMBOL);
        put_signed(out, code_address(function));
        put_number(out, 1); /* its size */
        put_text(out, name_text(&encoder->names, function));
    }
    return function;
}

static void define_image(struct mlpd_encoder *encoder, const struct image_row *image)
{
    uint32_t name = intern(encoder, NAME_TEXT, 0, image->name);
    uint32_t path = intern(encoder, NAME_TEXT, 0, image->path);
    uint32_t mvid = intern(encoder, NAME_TEXT, 0, image->mvid);
    define(encoder, OF_IMAGE, image->id, (union definition){.image = {name, path, mvid}});
}

static void define_name(struct mlpd_encoder *encoder, enum definition_kind kind, uint64_t id,
                        uint32_t name)
{
    define(encoder, kind, id, (union definition){.name = name});
}

static void define_stack(struct mlpd_encoder *encoder, const struct stack_row *stack)
{
    uint32_t frame_name = definition_of(encoder, OF_FRAME, stack->frame).name;
    uint32_t parent = (uint32_t)(stack->id - stack->parent_distance);
    define(encoder, OF_STACK, stack->id, (union definition){.stack = {frame_name, parent}});
}

static void define_site(struct mlpd_encoder *encoder, const struct site_row *site)
{
    uint32_t class_name = definition_of(encoder, OF_CLASS, site->class).name;
    define(encoder, OF_SITE, site->id,
           (union definition){.site = {class_name, (uint32_t)site->stack, site->size}});
}

bool take_definition(struct mlpd_encoder *encoder, enum event_code code, const union any_row *row)
{
    switch (code) {
    case EVENT_epoch_end:
        end_epoch(encoder, row->epoch_end.epoch);
        return true;
    case EVENT_image:
        define_image(encoder, &row->image);
        return true;
    case EVENT_method:
        define_name(encoder, OF_FRAME, row->method.id,
                    method_named(encoder, row->method.name,
                                 definition_of(encoder, OF_IMAGE, row->method.image).image.name));
        return true;
    case EVENT_line_frame:
        define(encoder, OF_FRAME, row->line_frame.id,
               definition_of(encoder, OF_FRAME, row->line_frame.method));
        return true;
    case EVENT_native_frame:
        define_name(encoder, OF_FRAME, row->native_frame.id,
                    function_named(encoder, &row->native_frame));
        return true;
    case EVENT_class:
        define_name(encoder, OF_CLASS, row->class.id,
                    class_named(encoder, row->class.name,
                                definition_of(encoder, OF_IMAGE, row->class.image).image.name));
        return true;
    case EVENT_stack:
        define_stack(encoder, &row->stack);
        return true;
    case EVENT_site:
        define_site(encoder, &row->site);
        return true;
    default:
        return false;
    }
}

uint32_t gather_frames(struct mlpd_encoder *encoder, uint64_t stack)
{
    uint32_t count = 0;
    while (stack > STACK_CUT && count < MLPD_DEEPEST_TRACE - 1) {
        union definition definition = definition_of(encoder, OF_STACK, stack);
        uint32_t frame = definition.stack.frame_name;
        if (frame && name_at(&encoder->names, frame)->kind == NAME_METHOD)
            encoder->frames[count++] = frame;
        stack = definition.stack.parent;
    }
    if (stack != STACK_ROOT && count < encoder->limits.frames)
        encoder->frames[count++] = method_named(encoder, CUT_FRAME_NAME, 0);
    return count;
}
