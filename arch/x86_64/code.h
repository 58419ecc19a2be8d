/* Reads the few instructions that build and release frames. */
#ifndef ARCH_X86_64_CODE_H
#define ARCH_X86_64_CODE_H

#include "arch/arch.h"

#include <string.h>

enum {
    WORD = 8,
    RBP = 5
};

struct code {
    const uint8_t *at;
    const uint8_t *end;
};

static inline bool take_bytes(struct code *code, const char *bytes, size_t size)
{
    if ((size_t)(code->end - code->at) < size || memcmp(code->at, bytes, size) != 0)
        return false;
    code->at += size;
    return true;
}
#define TAKE(code, literal) take_bytes(code, literal, sizeof(literal) - 1)

/* Reads a non-negative immediate or displacement of 0, 1 or 4 bytes. */
static inline bool take_number(struct code *code, size_t size, intptr_t *number)
{
    if ((size_t)(code->end - code->at) < size || (size > 0 && code->at[size - 1] >= 0x80))
        return false;
    *number = 0;
    memcpy(number, code->at, size);
    code->at += size;
    return true;
}

/* sub rsp, N */
static inline bool take_reservation(struct code *code, intptr_t *size)
{
    if (TAKE(code, "\x48\x83\xEC"))
        return take_number(code, 1, size);
    return TAKE(code, "\x48\x81\xEC") && take_number(code, 4, size);
}

#endif
