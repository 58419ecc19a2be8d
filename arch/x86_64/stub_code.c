#include "arch/arch.h"

const uint8_t arch_stub_code[] = {
    0x55,                   /*    push rbp        */
    0x48, 0x8B, 0xEC,       /*    mov rbp, rsp    */
    0x48, 0xFF, 0xCA,       /* 1: dec rdx         */
    0x75, 0xFB,             /*    jnz 1b          */
    0xFF, 0xD6,             /*    call rsi        */
    0x48, 0x8D, 0x65, 0x00, /*    lea rsp, [rbp]  */
    0x5D,                   /*    pop rbp         */
    0xC3,                   /*    ret             */
};
const size_t arch_stub_code_size = sizeof arch_stub_code;
