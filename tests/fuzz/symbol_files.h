/* What the fuzz targets for images and symbol files share. Each keeps to inputs of its own kind. */
#ifndef TESTS_FUZZ_SYMBOL_FILES_H
#define TESTS_FUZZ_SYMBOL_FILES_H

#include "decoder/symbols/symbol_file.h"
#include "tests/fuzz/fuzz.h"

/* Reads its lines, and puts it through every output. */
void fuzz_use_symbol_file(const struct symbol_file *file);

/* Parses and uses it. Null if it is refused. */
struct symbol_file *fuzz_symbol_file(const uint8_t *data, size_t size);

#endif
