/* Names for native frames, from ELF symbols and separate debug files. A file is used only if its
 * build id is the one in the log. */
#ifndef DECODER_SYMBOLS_NATIVE_H
#define DECODER_SYMBOLS_NATIVE_H

#include "decoder/model/catalog.h"

/* SYSROOT may be null. */
struct native_symbols *native_symbols_new(struct catalog *catalog, const char *sysroot);
void native_symbols_free(struct native_symbols *symbols);

/* Names the frame at ADDRESS, which is an address in the ELF file and not in the process. If no
 * symbol covers it, the name is LIBRARY+0xFUNCTION. A library that cannot be used joins the
 * catalog's `unusable_libraries`. */
struct frame native_symbols_frame(struct native_symbols *symbols, const struct image *library,
                                  guint64 address, guint64 function);

#endif
