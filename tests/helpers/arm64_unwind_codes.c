/* arm64_unwind_codes IMAGE...: compares the rule that the back end reads from the machine code, at
 * every instruction of ReadyToRun images for linux-arm64, with the rule that follows from the
 * unwind codes that the compiler wrote. Their format is that of Windows on ARM64.
 *
 * It prints the first differences, and last the numbers of methods, handlers, instructions and
 * differences. */
#include "arch/arch.h"
#include "format/pe/pe.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    WORD = 8,
    INSTRUCTION_SIZE = 4,
    EXCEPTION_DIRECTORY = 3 * 8, /* its offset among the directories */
    FUNCTION_ENTRY_SIZE = 8,
    SECTION_SIZE = 40,
    FIRST_SAVED_REGISTER = 19,
    FRAME_POINTER = 29,
    CODE_END = 0xE4,
    DIFFERENCES_SHOWN = 20,
};

/* What one instruction of a prologue does, and one of an epilogue undoes. */
struct unwind_code {
    size_t size;
    intptr_t reserved; /* bytes of the stack */
    intptr_t pair;     /* the first of two general registers that are stored, or 0 */
    bool stores_next;  /* the pair after that of the previous instruction, just above it */
    bool sets_fp;
    intptr_t above_sp; /* where the pair is stored, or fp points */
};

static struct unwind_code read_code(const uint8_t *at)
{
    intptr_t first = at[0];
    intptr_t second = at[1];
    intptr_t pair = FIRST_SAVED_REGISTER + ((first & 3) << 2 | second >> 6);
    if (first < 0x20) /* alloc_s */
        return (struct unwind_code){1, .reserved = first * 16};
    if (first < 0x40) /* save_r19r20_x */
        return (struct unwind_code){1, (first & 0x1F) * WORD, .pair = FIRST_SAVED_REGISTER};
    if (first < 0x80) /* save_fplr */
        return (struct unwind_code){1, .pair = FRAME_POINTER, .above_sp = (first & 0x3F) * WORD};
    if (first < 0xC0) /* save_fplr_x */
        return (struct unwind_code){1, ((first & 0x3F) + 1) * WORD, .pair = FRAME_POINTER};
    if (first < 0xC8) /* alloc_m */
        return (struct unwind_code){2, .reserved = ((first & 7) << 8 | second) * 16};
    if (first < 0xCC) /* save_regp */
        return (struct unwind_code){2, .pair = pair, .above_sp = (second & 0x3F) * WORD};
    if (first < 0xD0) /* save_regp_x */
        return (struct unwind_code){2, ((second & 0x3F) + 1) * WORD, .pair = pair};
    if ((first & 0xFE) == 0xDA) /* save_fregp_x */
        return (struct unwind_code){2, .reserved = ((second & 0x3F) + 1) * WORD};
    if ((first & 0xFE) == 0xD4 || first == 0xDE) /* save_reg_x, save_freg_x */
        return (struct unwind_code){2, .reserved = ((second & 0x1F) + 1) * WORD};
    if (first < 0xE0) /* the other stores */
        return (struct unwind_code){.size = 2};
    if (first == 0xE0) /* alloc_l */
        return (struct unwind_code){4, .reserved = (second << 16 | at[2] << 8 | at[3]) * 16L};
    if (first == 0xE1) /* set_fp */
        return (struct unwind_code){1, .sets_fp = true};
    if (first == 0xE2) /* add_fp */
        return (struct unwind_code){2, .sets_fp = true, .above_sp = second * WORD};
    g_assert_true(first == 0xE3 || first == 0xE6); /* nop, save_next */
    return (struct unwind_code){1, .stores_next = first == 0xE6};
}

static size_t count_codes(const uint8_t *codes)
{
    size_t count = 0;
    for (; *codes != CODE_END; codes += read_code(codes).size)
        count++;
    return count;
}

/* Returns the rule that holds where all CODES but the first SKIPPED remain to be undone. */
static struct step_rule rule_of_codes(const uint8_t *codes, size_t skipped)
{
    for (; skipped > 0; skipped--)
        codes += read_code(codes).size;
    struct step_rule rule = {.base = STEP_FROM_SP};
    bool has_record = false;
    intptr_t record = 0;    /* above the base */
    intptr_t following = 0; /* the registers that are stored after the pair of the next code */
    for (; *codes != CODE_END; codes += read_code(codes).size) {
        struct unwind_code code = read_code(codes);
        if (code.sets_fp)
            rule = (struct step_rule){.base = STEP_FROM_FP, .sp_offset = -code.above_sp};
        if (code.pair && code.pair + following == FRAME_POINTER) {
            has_record = true;
            record = rule.sp_offset + code.above_sp + following * WORD;
        }
        following = code.stores_next ? following + 2 : 0;
        rule.sp_offset += code.reserved;
    }
    if (has_record) {
        rule.fp_slot = record - rule.sp_offset;
        rule.pc_slot = rule.fp_slot + WORD;
    }
    return rule;
}

/* A method's body, or one of its handlers. */
struct function {
    uint32_t start; /* an RVA */
    size_t size;
    const uint8_t *codes; /* starting with the prologue's, last instruction first */
    struct span epilogues;
    const uint8_t *final_epilogue; /* its codes, if there is no list of epilogues */
};

static struct function read_function(struct span image, struct span entry)
{
    struct span data = span_from(image, span_u32(entry, 4));
    uint32_t header = span_u32(data, 0);
    bool is_extended = header >> 22 == 0;
    bool has_list = !(header >> 21 & 1);
    size_t epilogues = is_extended ? span_u16(data, 4) : header >> 22 & 0x1F;
    struct function function = {
        .start = span_u32(entry, 0),
        .size = (size_t)(header & 0x3FFFF) * INSTRUCTION_SIZE,
        .epilogues = span_part(data, is_extended ? 8 : 4, has_list ? epilogues * 4 : 0)};
    g_assert(function.epilogues.bytes);
    function.codes = function.epilogues.bytes + function.epilogues.size;
    function.final_epilogue = has_list ? NULL : function.codes + epilogues;
    return function;
}

static struct step_rule expected_rule(const struct function *function, size_t instruction)
{
    size_t in_prologue = count_codes(function->codes);
    if (instruction < in_prologue)
        return rule_of_codes(function->codes, in_prologue - instruction);

    const uint8_t *epilogue = function->final_epilogue;
    size_t first = epilogue ? function->size / INSTRUCTION_SIZE - count_codes(epilogue) - 1 : 0;
    for (size_t at = 0; at < function->epilogues.size; at += 4) {
        uint32_t scope = span_u32(function->epilogues, at);
        if ((scope & 0x3FFFF) <= instruction) {
            first = scope & 0x3FFFF;
            epilogue = function->codes + (scope >> 22);
        }
    }
    struct step_rule in_body = rule_of_codes(function->codes, 0);
    if (!epilogue || instruction < first || instruction - first > count_codes(epilogue))
        return in_body;
    /* The codes start from sp, but fp is as good until the record is loaded. */
    struct step_rule leaving = rule_of_codes(epilogue, instruction - first);
    return leaving.fp_slot && in_body.base == STEP_FROM_FP ? in_body : leaving;
}

struct comparison {
    const char *path;
    size_t methods;
    size_t handlers;
    size_t instructions;
    size_t differences;
};

static void print_rule(const char *title, struct step_rule rule)
{
    printf(" %s base %d %+" PRIdPTR ", pc at %" PRIdPTR ", fp at %" PRIdPTR ";", title, rule.base,
           rule.sp_offset, rule.pc_slot, rule.fp_slot);
}

static void compare(struct comparison *comparison, size_t rva, struct step_rule got,
                    struct step_rule expected)
{
    if ((got.base == expected.base && got.sp_offset == expected.sp_offset &&
         got.pc_slot == expected.pc_slot && got.fp_slot == expected.fp_slot) ||
        ++comparison->differences > DIFFERENCES_SHOWN)
        return;
    printf("%s+0x%zx:", comparison->path, rva);
    print_rule("got", got);
    print_rule("expected", expected);
    putchar('\n');
}

/* METHOD is the body that FUNCTION is, or is a handler of. */
static void compare_function(struct comparison *comparison, struct span image,
                             const struct function *method, const struct function *function)
{
    const uint8_t *code = image.bytes + method->start;
    size_t start = function->start - method->start;
    size_t size = start + function->size;
    struct step_rule in_body = rule_of_codes(method->codes, 0);
    compare(comparison, method->start, arch_ryujit_rule(code, size, 0), in_body);
    for (size_t at = 0; at < function->size; at += INSTRUCTION_SIZE, comparison->instructions++)
        compare(comparison, function->start + at,
                arch_ryujit_interrupted_rule(code, size, 0, start + at),
                start ? in_body : expected_rule(function, at / INSTRUCTION_SIZE));
}

/* Returns the image with each section at its RVA. The caller frees it. */
static uint8_t *map_sections(const struct pe_image *image)
{
    uint8_t *mapped = g_malloc0(image->image_size);
    for (size_t at = 0; at < image->sections.size; at += SECTION_SIZE) {
        uint32_t rva = span_u32(image->sections, at + 12);
        struct span stored = span_part(image->all, span_u32(image->sections, at + 20),
                                       span_u32(image->sections, at + 16));
        g_assert_true(stored.bytes && rva < image->image_size);
        memcpy(mapped + rva, stored.bytes, MIN(stored.size, image->image_size - rva));
    }
    return mapped;
}

static void compare_image(struct comparison *comparison)
{
    g_autofree char *file = NULL;
    gsize size;
    struct pe_image pe;
    g_assert_true(g_file_get_contents(comparison->path, &file, &size, NULL));
    g_assert_true(pe_open(&pe, (struct span){(const uint8_t *)file, size}, PE_FLAT));
    g_autofree uint8_t *mapped = map_sections(&pe);
    struct span image = {mapped, pe.image_size};
    struct span table = span_part(image, span_u32(pe.directories, EXCEPTION_DIRECTORY),
                                  span_u32(pe.directories, EXCEPTION_DIRECTORY + 4));
    struct function method = {0};
    for (size_t at = 0; at + FUNCTION_ENTRY_SIZE <= table.size; at += FUNCTION_ENTRY_SIZE) {
        struct function function = read_function(image, span_from(table, at));
        bool is_method = rule_of_codes(function.codes, 0).base == STEP_FROM_FP;
        if (is_method)
            method = function;
        g_assert(method.codes);
        comparison->methods += is_method;
        comparison->handlers += !is_method;
        compare_function(comparison, image, &method, &function);
    }
}

int main(int argc, char **argv)
{
    struct comparison comparison = {0};
    for (int i = 1; i < argc; i++) {
        comparison.path = argv[i];
        compare_image(&comparison);
    }
    printf("%zu %zu %zu %zu\n", comparison.methods, comparison.handlers, comparison.instructions,
           comparison.differences);
    return 0;
}
