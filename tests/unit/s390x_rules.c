/* The s390x rules, on every form of prologue and epilogue that Mono and the Mono inside .NET emit.
 *
 * Each method is put together from its instructions, along with what each does to the registers and
 * the stack. Before every instruction, the rule must then lead to the caller's true registers. */
#include "arch/arch.h"

#include <glib.h>

enum {
    CALLER_PC = 0x1234,
    CALLER_FP = 0x5678,
    CALLER_SP = 0x400000,
    JUNK = 0xBAD0,
    LARGEST_SHORT_STEP = 32767,
};

enum way_out {
    RETURN,
    TAIL_CALL,         /* to a fixed address, which older versions build in r1 */
    VIRTUAL_TAIL_CALL, /* through a slot of a table */
    WAY_OUT_COUNT,
};

struct shape {
    bool is_dotnet;
    bool has_stack_arguments;
    bool has_handler;
    unsigned floats; /* how many of f8 to f15 it uses */
    intptr_t frame_size;
    enum way_out way_out;
};

struct machine {
    size_t offset; /* of the next instruction */
    bool is_at_call;
    intptr_t r11;
    intptr_t r14;
    intptr_t r15;
    bool has_saved;   /* r11 and r14 are in the caller's frame */
    intptr_t chained; /* the address that holds the caller's sp; 0 if none does */
};

struct method {
    GByteArray *code;
    GArray *states; /* a struct machine from before each instruction */
    struct machine now;
};

static void emit(struct method *method, unsigned size, uint64_t bits)
{
    method->now.offset = method->code->len;
    g_array_append_val(method->states, method->now);
    while (size-- > 0)
        g_byte_array_append(method->code, &(guint8){(guint8)(bits >> 8 * size)}, 1);
}

static void emit_sp_change(struct method *method, const struct shape *shape, intptr_t change)
{
    if (shape->is_dotnet && ABS(change) > LARGEST_SHORT_STEP) {
        emit(method, 6, 0xC2F800000000 | (uint32_t)change); /* agfi %r15 */
        method->now.r15 += change;
        return;
    }
    while (change != 0) {
        intptr_t step = CLAMP(change, -LARGEST_SHORT_STEP, LARGEST_SHORT_STEP);
        emit(method, 4, 0xA7FB0000 | (uint16_t)step); /* aghi %r15 */
        method->now.r15 += step;
        change -= step;
    }
}

static void emit_prologue(struct method *method, const struct shape *shape)
{
    emit(method, 6, shape->is_dotnet ? 0xEB6FF0300024 : 0xEB6EF0300024); /* stmg */
    method->now.has_saved = true;
    if (shape->has_stack_arguments)
        emit(method, 4, 0xB90400CF); /* lgr %r12,%r15 */
    emit(method, 4, 0xB90400BF);     /* lgr %r11,%r15 */
    method->now.r11 = method->now.r15;
    emit_sp_change(method, shape, -shape->frame_size);
    emit(method, 6, 0xE3B0F0000024); /* stg %r11,0(%r15) */
    method->now.chained = method->now.r15;
    if (shape->floats > 0) {
        emit(method, 4, 0xB904001B);                                    /* lgr %r1,%r11 */
        emit(method, 4, 0xA71B0000 | (uint16_t) - (8 * shape->floats)); /* aghi %r1 */
    }
    for (unsigned i = 0; i < shape->floats; i++)
        emit(method, 4, 0x60801000 | i << 20 | 8 * i); /* std */
    if (shape->has_handler) {
        emit(method, 4, 0xB90400BF); /* lgr %r11,%r15 */
        method->now.r11 = method->now.r15;
    }
}

/* A handler runs further down the stack, where the back chain leads to dead frames. */
static void emit_body(struct method *method, const struct shape *shape)
{
    intptr_t frame = method->now.r15;
    emit(method, 4, 0xA7290001); /* lghi %r2,1 */
    if (shape->has_handler)
        method->now.r15 -= 4096;
    else
        method->now.r11 = JUNK;
    emit(method, 6, 0xE310F0A00004); /* lg %r1,160(%r15) */
    emit(method, 2, 0x0DE1);         /* basr %r14,%r1 */
    method->now.r14 = JUNK;
    method->now.is_at_call = true;
    emit(method, 6, 0xED80F0A80065); /* ldy %f8,168(%r15), as in an epilogue */
    method->now.is_at_call = false;
    emit(method, 4, 0xB9040012); /* lgr %r1,%r2, as in a tail call */
    emit(method, 4, 0xA7290000); /* lghi %r2,0 */
    if (shape->has_handler)
        emit(method, 4, 0xB90400FB); /* lgr %r15,%r11 */
    method->now.r15 = frame;
}

static void emit_float_loads(struct method *method, const struct shape *shape)
{
    for (uint64_t i = 0; i < shape->floats; i++) {
        uint64_t low_displacement = 0x1000 - 8 * (shape->floats - i);
        emit(method, 6, 0xED80F000FF65 | i << 36 | low_displacement << 16); /* ldy */
    }
}

static void emit_epilogue(struct method *method, const struct shape *shape)
{
    emit_sp_change(method, shape, shape->frame_size);
    if (shape->way_out == RETURN)
        emit_float_loads(method, shape);
    if (shape->way_out == VIRTUAL_TAIL_CALL)
        emit(method, 4, 0xB9040018); /* lgr %r1,%r8 */
    emit(method, 6, 0xEB6EF0300004); /* lmg */
    method->now.r11 = CALLER_FP;
    method->now.r14 = CALLER_PC;
    if (shape->way_out == RETURN) {
        emit(method, 2, 0x07FE); /* br %r14 */
        return;
    }
    emit_float_loads(method, shape);
    if (shape->way_out == VIRTUAL_TAIL_CALL) {
        emit(method, 6, 0xE31010480004); /* lg %r1,72(%r1) */
    } else {
        emit(method, 6, 0xC018000003FF); /* iihf %r1 */
        emit(method, 6, 0xC01912345678); /* iilf %r1 */
    }
    emit(method, 2, 0x07F1); /* br %r1 */
}

static intptr_t load(const struct machine *machine, intptr_t address)
{
    if (machine->has_saved && address == CALLER_SP + 88)
        return CALLER_FP;
    if (machine->has_saved && address == CALLER_SP + 112)
        return CALLER_PC;
    return address == machine->chained ? CALLER_SP : JUNK;
}

static void assert_finds_caller(struct step_rule rule, const struct machine *machine)
{
    g_assert_true(rule.base == STEP_FROM_SP || rule.base == STEP_FROM_FP ||
                  rule.base == STEP_FROM_CHAIN);
    intptr_t sp = rule.base == STEP_FROM_CHAIN ? load(machine, machine->r15)
                  : rule.base == STEP_FROM_SP  ? machine->r15 + rule.sp_offset
                                               : machine->r11 + rule.sp_offset;
    g_assert_cmphex((guint64)sp, ==, CALLER_SP);
    g_assert_cmpint(rule.pc_slot ? load(machine, sp + rule.pc_slot) : machine->r14, ==, CALLER_PC);
    g_assert_cmpint(rule.fp_slot ? load(machine, sp + rule.fp_slot) : machine->r11, ==, CALLER_FP);
}

static void check_shape(const struct shape *shape)
{
    g_autoptr(GByteArray) code = g_byte_array_new();
    g_autoptr(GArray) states = g_array_new(FALSE, FALSE, sizeof(struct machine));
    struct method method = {code, states, {.r11 = CALLER_FP, .r14 = CALLER_PC, .r15 = CALLER_SP}};
    emit_prologue(&method, shape);
    emit_body(&method, shape);
    emit_epilogue(&method, shape);

    /* The code that raises exceptions comes after the epilogue, but runs within the frame. */
    for (guint i = 0; !method.now.is_at_call; i++)
        method.now = g_array_index(states, struct machine, i);
    method.now.is_at_call = false;
    emit(&method, 6, 0xC01800000000); /* iihf %r1 */
    emit(&method, 6, 0xC01900000000); /* iilf %r1 */
    emit(&method, 2, 0x07F1);         /* br %r1 */

    for (guint i = 0; i < states->len; i++) {
        const struct machine *machine = &g_array_index(states, struct machine, i);
        assert_finds_caller(arch_interrupted_rule(code->data, code->len, machine->offset), machine);
        if (machine->is_at_call)
            assert_finds_caller(arch_managed_rule(code->data, code->len), machine);
    }
}

static void test_every_shape(gconstpointer is_dotnet)
{
    static const intptr_t frame_sizes[] = {160, 32760, 32768, 100000};
    struct shape shape = {.is_dotnet = is_dotnet != NULL};
    for (unsigned traits = 0; traits < 4; traits++) {
        shape.has_stack_arguments = traits & 1;
        shape.has_handler = traits & 2;
        for (shape.floats = 0; shape.floats <= 8; shape.floats++) {
            for (size_t i = 0; i < G_N_ELEMENTS(frame_sizes); i++) {
                shape.frame_size = frame_sizes[i];
                for (shape.way_out = RETURN; shape.way_out < WAY_OUT_COUNT; shape.way_out++)
                    check_shape(&shape);
            }
        }
    }
}

static void test_code_without_frame(void)
{
    /* lg %r1,0(%r2); br %r1 */
    static const uint8_t code[] = {0xE3, 0x10, 0x20, 0x00, 0x00, 0x04, 0x07, 0xF1};
    const struct machine machine = {.r11 = CALLER_FP, .r14 = CALLER_PC, .r15 = CALLER_SP};
    g_assert_cmpint(arch_managed_rule(code, sizeof code).base, ==, STEP_UNKNOWN);
    assert_finds_caller(arch_interrupted_rule(code, sizeof code, 0), &machine);
    assert_finds_caller(arch_interrupted_rule(code, sizeof code, 6), &machine);
    assert_finds_caller(arch_interrupted_rule(code, 0, 0), &machine);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/s390x_rules/mono", NULL, test_every_shape);
    g_test_add_data_func("/s390x_rules/dotnet", "", test_every_shape);
    g_test_add_func("/s390x_rules/no_frame", test_code_without_frame);
    return g_test_run();
}
