#include "arch/arch.h"

const uint8_t arch_stub_code[] = {
    0xEB, 0x6E, 0xF0, 0x30, 0x00, 0x24, /*    stmg %r6,%r14,48(%r15)  */
    0xB9, 0x04, 0x00, 0xBF,             /*    lgr %r11,%r15           */
    0xA7, 0xFB, 0xFF, 0x60,             /*    aghi %r15,-160          */
    0xE3, 0xB0, 0xF0, 0x00, 0x00, 0x24, /*    stg %r11,0(%r15)        */
    0xA7, 0x47, 0x00, 0x00,             /* 1: brctg %r4,1b            */
    0x0D, 0xE3,                         /*    basr %r14,%r3           */
    0xA7, 0xFB, 0x00, 0xA0,             /*    aghi %r15,160           */
    0xEB, 0x6E, 0xF0, 0x30, 0x00, 0x04, /*    lmg %r6,%r14,48(%r15)   */
    0x07, 0xFE,                         /*    br %r14                 */
};
const size_t arch_stub_code_size = sizeof arch_stub_code;
