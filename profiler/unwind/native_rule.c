/* libunwind steps once through an imaginary frame, in which every register and every word of the
 * stack holds a value that tells where it came from. The rule is read off the result. So a rule
 * depends on the address alone, and no real stack is touched. */
#include "profiler/unwind/native_rule.h"

#include "profiler/unwind/libunwind_setup.h"

#include <libunwind.h>
#include <pthread.h>
#include <sys/auxv.h>

/* An imaginary value has, from its highest bits down: a mark that no real address has; flags for
 * having been loaded from memory once or twice; the register that it derives from; and its offset
 * from that register's value, plus half of OFFSET_RANGE. */
#define IMAGINARY UINT64_C(0x7E57000000000000)
#define IMAGINARY_MASK UINT64_C(0xFFFF000000000000)
#define LOADED (UINT64_C(1) << 40)
#define LOADED_TWICE (UINT64_C(1) << 41)
#define OFFSET_RANGE (UINT64_C(1) << 32)

struct query {
    uintptr_t pc;
    bool has_tables;
};

static struct {
    pthread_once_t once;
    unw_accessors_t *local;
    unw_addr_space_t space;
} unwinder = {.once = PTHREAD_ONCE_INIT};

static uint64_t register_value(unw_regnum_t reg)
{
    return IMAGINARY + (uint64_t)reg * OFFSET_RANGE + OFFSET_RANGE / 2;
}

static bool is_near(uint64_t value, uint64_t base)
{
    return value - base + OFFSET_RANGE / 2 < OFFSET_RANGE;
}

static int read_register(unw_addr_space_t space, unw_regnum_t reg, unw_word_t *value, int write,
                         void *query)
{
    (void)space;
    *value =
        reg == ARCH_PC_REGISTER ? ((struct query *)query)->pc : (unw_word_t)register_value(reg);
    return write ? -UNW_EREADONLYREG : 0;
}

/* Leaf functions on s390x park general registers in these. */
static int read_float_register(unw_addr_space_t space, unw_regnum_t reg, unw_fpreg_t *value,
                               int write, void *query)
{
    (void)space;
    (void)reg;
    (void)query;
    *value = 0;
    return write ? -UNW_EREADONLYREG : 0;
}

/* Only unwind tables and the code at PC are read from real memory. */
static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                       void *query)
{
    (void)space;
    (void)query;
    if (write || ((address & IMAGINARY_MASK) == IMAGINARY && (address & LOADED_TWICE)))
        return -UNW_EINVAL;
    if ((address & IMAGINARY_MASK) == IMAGINARY)
        *value = (unw_word_t)(address | (address & LOADED ? LOADED_TWICE : LOADED));
    else
        *value = *(const unw_word_t *)address;
    return 0;
}

static int find_tables(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info, int need,
                       void *query)
{
    int status = unwinder.local->find_proc_info(space, pc, info, need, query);
    ((struct query *)query)->has_tables |= status >= 0;
    return status;
}

static int no_dynamic_tables(unw_addr_space_t space, unw_word_t *address, void *query)
{
    (void)space;
    (void)query;
    *address = 0;
    return -UNW_ENOINFO;
}

static void create_space(void)
{
    libunwind_make_safe((const void *)unw_get_accessors);
    unwinder.local = unw_get_accessors(unw_local_addr_space);
    unw_accessors_t accessors = {
        .find_proc_info = find_tables,
        .put_unwind_info = unwinder.local->put_unwind_info,
        .get_dyn_info_list_addr = no_dynamic_tables,
        .access_mem = read_memory,
        .access_reg = read_register,
        .access_fpreg = read_float_register,
    };
    unwinder.space = unw_create_addr_space(&accessors, 0);
    if (unwinder.space)
        unw_set_caching_policy(unwinder.space, UNW_CACHE_NONE);
}

static struct step_rule read_rule(unw_cursor_t *caller)
{
    struct step_rule unknown = {.base = STEP_UNKNOWN};
    unw_word_t sp;
    unw_word_t pc;
    unw_word_t fp;
    if (unw_get_reg(caller, ARCH_CFA_REGISTER, &sp) || unw_get_reg(caller, UNW_REG_IP, &pc) ||
        unw_get_reg(caller, ARCH_FP_REGISTER, &fp))
        return unknown;
    sp -= ARCH_CFA_BIAS;

    uint64_t own_sp = register_value(UNW_REG_SP);
    uint64_t own_fp = register_value(ARCH_FP_REGISTER);
    /* GCC's frames for over-aligned locals; Mono's thread pool runs on one. */
    if (is_near(sp, own_fp | LOADED) && is_near(pc, sp | LOADED_TWICE) && fp == (own_fp | LOADED))
        return (struct step_rule){.base = STEP_REALIGNED,
                                  .sp_offset = (intptr_t)((own_fp | LOADED) - sp),
                                  .pc_slot = (intptr_t)(pc - (sp | LOADED_TWICE))};

    uint64_t base = is_near(sp, own_sp) ? own_sp : own_fp;
    uint64_t slots = sp | LOADED;
    bool in_link_register = pc == register_value(ARCH_LINK_REGISTER);
    if (!is_near(sp, base) || (!in_link_register && !is_near(pc, slots)) ||
        (fp != own_fp && !is_near(fp, slots)))
        return unknown;
    return (struct step_rule){
        .base = base == own_sp ? STEP_FROM_SP : STEP_FROM_FP,
        .sp_offset = (intptr_t)(sp - base),
        .pc_slot = in_link_register ? 0 : (intptr_t)(pc - slots),
        .fp_slot = fp == own_fp ? 0 : (intptr_t)(fp - slots),
    };
}

/* Older C libraries have no tables for _start. */
static bool is_program_entry(uintptr_t pc)
{
    enum {
        ENTRY_SIZE = 48
    };
    return pc - getauxval(AT_ENTRY) < ENTRY_SIZE;
}

struct step_rule native_rule(uintptr_t pc, uintptr_t *function)
{
    pthread_once(&unwinder.once, create_space);
    struct query query = {.pc = pc};
    unw_cursor_t cursor;
    unw_proc_info_t info;
    /* Without tables unw_step() would guess, and read wherever the guess leads. */
    if (!unwinder.space || unw_init_remote(&cursor, unwinder.space, &query) != 0 ||
        unw_get_proc_info(&cursor, &info) != 0 || !query.has_tables)
        return (struct step_rule){.base = is_program_entry(pc) ? STEP_OUTERMOST : STEP_UNKNOWN};
    if (function)
        *function = info.start_ip;

    int status = unw_step(&cursor);
    if (status <= 0)
        return (struct step_rule){.base = status == 0 ? STEP_OUTERMOST : STEP_UNKNOWN};
    return read_rule(&cursor);
}
