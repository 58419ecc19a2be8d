/* A .NET program that was published as a single file: an executable with its assemblies and a list
 * of them appended. */
#ifndef DECODER_SYMBOLS_BUNDLE_H
#define DECODER_SYMBOLS_BUNDLE_H

#include <glib.h>

/* Returns the content of the file NAME in EXECUTABLE. Returns null if there is no such file, or if
 * EXECUTABLE is no bundle. It sets ERROR only if the bundle is damaged. */
GBytes *bundle_extract(GBytes *executable, const char *name, GError **error);

#endif
