/* The log's ids, and the definitions that MLPD needs for them. */
#include "format/mlpd/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void select_epoch(struct mlpd_encoder *encoder, uint32_t epoch)
{
    struct epoch_meanings *all = encoder->epochs.start;
    uint32_t index = 0;
    while (index < encoder->epoch_count && all[index].epoch != epoch)
        index++;
    if (index == encoder->epoch_count) {
        if (!unless_failed(encoder, pages_item(&encoder->epochs, index, sizeof *all)))
            return;
        all = encoder->epochs.start;
        all[encoder->epoch_count++] = (struct epoch_meanings){.epoch = epoch};
    }
    struct epoch_meanings selected = all[index];
    all[index] = all[0];
    all[0] = selected;
}

static void free_meanings(struct epoch_meanings *meanings)
{
    for (int kind = 0; kind < MEANING_KIND_COUNT; kind++)
        pages_free(&meanings->of[kind]);
}

static void end_epoch(struct mlpd_encoder *encoder, uint64_t epoch)
{
    struct epoch_meanings *all = encoder->epochs.start;
    for (uint32_t index = 1; index < encoder->epoch_count; index++) {
        if (all[index].epoch == epoch) {
            free_meanings(&all[index]);
            all[index] = all[--encoder->epoch_count];
        }
    }
}

void free_epochs(struct mlpd_encoder *encoder)
{
    for (uint32_t index = 0; index < encoder->epoch_count; index++)
        free_meanings((struct epoch_meanings *)encoder->epochs.start + index);
    pages_free(&encoder->epochs);
}

static void define(struct mlpd_encoder *encoder, enum meaning_kind kind, uint64_t id,
                   struct meaning meaning)
{
    struct epoch_meanings *selected = encoder->epochs.start;
    struct meaning *place =
        unless_failed(encoder, pages_item(&selected->of[kind], (size_t)id, sizeof meaning));
    if (place)
        *place = meaning;
}

uint32_t intern(struct mlpd_encoder *encoder, uint32_t kind, uint64_t scope, const char *text)
{
    uint32_t number = name_number(&encoder->names, kind, scope, text);
    encoder->has_failed |= !number;
    return number;
}

static bool is_first_use(struct mlpd_encoder *encoder, uint32_t number)
{
    if (!number || name_at(&encoder->names, number)->is_written)
        return false;
    return name_at(&encoder->names, number)->is_written = true;
}

/* mprof-report needs both before their first use. The vtable has the class's number. */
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
        put_signed(out, 0);
        put_signed(out, class);
    }
    return class;
}

void give_code(struct mlpd_encoder *encoder, uint32_t method, uint64_t size)
{
    if (!method)
        return;
    name_at(&encoder->names, method)->value = size;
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
        give_code(encoder, method, 0);
    return method;
}

static uint32_t function_named(struct mlpd_encoder *encoder, const struct native_frame_row *frame)
{
    char place[256];
    const char *library =
        name_text(&encoder->names, meaning_of(encoder, OF_IMAGE, frame->library).outer);
    snprintf(place, sizeof place, "%.200s+0x%" PRIx64, basename(library), frame->function);
    uint32_t function = intern(encoder, NAME_NATIVE, 0, *frame->name ? frame->name : place);
    if (is_first_use(encoder, function)) {
        struct mlpd_bytes *out = begin_event(encoder, MLPD_SYMBOL);
        put_signed(out, code_address(function));
        put_number(out, 1);
        put_text(out, name_text(&encoder->names, function));
    }
    return function;
}

static void define_image(struct mlpd_encoder *encoder, const struct image_row *image)
{
    struct meaning meaning = {.name = intern(encoder, NAME_TEXT, 0, image->name)};
    meaning.outer = intern(encoder, NAME_TEXT, 0, image->path);
    meaning.extra = intern(encoder, NAME_TEXT, 0, image->mvid);
    define(encoder, OF_IMAGE, image->id, meaning);
}

static void define_name(struct mlpd_encoder *encoder, enum meaning_kind kind, uint64_t id,
                        uint32_t name)
{
    define(encoder, kind, id, (struct meaning){.name = name});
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
                                 meaning_of(encoder, OF_IMAGE, row->method.image).name));
        return true;
    case EVENT_line_frame:
        define(encoder, OF_FRAME, row->line_frame.id,
               meaning_of(encoder, OF_FRAME, row->line_frame.method));
        return true;
    case EVENT_native_frame:
        define_name(encoder, OF_FRAME, row->native_frame.id,
                    function_named(encoder, &row->native_frame));
        return true;
    case EVENT_class:
        define_name(encoder, OF_CLASS, row->class.id,
                    class_named(encoder, row->class.name,
                                meaning_of(encoder, OF_IMAGE, row->class.image).name));
        return true;
    case EVENT_stack:
        define(encoder, OF_STACK, row->stack.id,
               (struct meaning){meaning_of(encoder, OF_FRAME, row->stack.frame).name,
                                (uint32_t)(row->stack.id - row->stack.parent_distance), 0});
        return true;
    case EVENT_site:
        define(encoder, OF_SITE, row->site.id,
               (struct meaning){meaning_of(encoder, OF_CLASS, row->site.class).name,
                                (uint32_t)row->site.stack, row->site.size});
        return true;
    default:
        return false;
    }
}

uint32_t gather_frames(struct mlpd_encoder *encoder, uint64_t stack)
{
    uint32_t count = 0;
    while (stack > STACK_CUT && count < MLPD_DEEPEST_TRACE - 1) {
        struct meaning innermost = meaning_of(encoder, OF_STACK, stack);
        if (innermost.name && name_at(&encoder->names, innermost.name)->kind == NAME_METHOD)
            encoder->frames[count++] = innermost.name;
        stack = innermost.outer;
    }
    if (stack != STACK_ROOT && count < encoder->limits.frames)
        encoder->frames[count++] = method_named(encoder, CUT_FRAME_NAME, 0);
    return count;
}
