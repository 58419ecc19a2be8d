#include "arch/arch.h"

const uint8_t arch_stub_code[1];
const size_t arch_stub_code_size = 0;
