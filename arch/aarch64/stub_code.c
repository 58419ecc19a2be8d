#include "arch/arch.h"

const uint8_t arch_stub_code[] = {
    0xFD, 0x7B, 0xBE, 0xA9, /*    stp x29, x30, [sp, #-32]!  */
    0xFD, 0x03, 0x00, 0x91, /*    mov x29, sp                */
    0x42, 0x04, 0x00, 0xF1, /* 1: subs x2, x2, #1            */
    0xE1, 0xFF, 0xFF, 0x54, /*    b.ne 1b                    */
    0x20, 0x00, 0x3F, 0xD6, /*    blr x1                     */
    0xFD, 0x7B, 0xC2, 0xA8, /*    ldp x29, x30, [sp], #32    */
    0xC0, 0x03, 0x5F, 0xD6, /*    ret                        */
};
const size_t arch_stub_code_size = sizeof arch_stub_code;
