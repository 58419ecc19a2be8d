/* What the fuzz targets share. Each is linked with libFuzzer by `make fuzz`, and with replay.c for
 * the tests. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes the named file into a folder that lasts for the process. The caller frees the path. */
char *fuzz_file(const char *name, const void *data, size_t size);

FILE *fuzz_nowhere(void);

/* Puts the log through every analysis and output. */
void fuzz_decode(char *path);

#endif
