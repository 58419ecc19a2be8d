/* A PE image's headers and debug directory. Nothing is allocated, and nothing is read outside the
 * headers and the sections, between which a mapped image may have holes. */
#ifndef FORMAT_PE_PE_H
#define FORMAT_PE_PE_H

#include "format/pe/identity.h"

enum pe_layout {
    PE_FLAT,   /* as in the file */
    PE_MAPPED, /* each section at its RVA */
};

/* A size to pass for an image that a runtime has loaded. Its headers can be trusted, so the real
 * size is taken from them. */
#define PE_SIZE_UNKNOWN ((size_t)INT32_MAX)

struct pe_image {
    struct span all;
    enum pe_layout layout;
    uint16_t machine;
    uint32_t timestamp;
    uint32_t image_size;
    struct span directories;
    struct span sections;
};

enum pe_debug_type {
    PE_DEBUG_CODEVIEW = 2,
    PE_DEBUG_EMBEDDED_PDB = 17,
    PE_DEBUG_PERF_MAP = 21,
};

struct pe_debug_entry {
    uint32_t type;
    uint32_t stamp;
    uint16_t major;
    uint16_t minor;
    uint32_t size;
    struct span data; /* has null bytes if it lies outside the image */
};

bool pe_recognize(struct span bytes);
bool pe_open(struct pe_image *image, struct span bytes, enum pe_layout layout);

/* Fails past the last entry. */
bool pe_debug_entry(const struct pe_image *image, size_t index, struct pe_debug_entry *entry);

/* The data of the debug entry that holds a deflated PDB. It has null bytes if there is none. */
struct span pe_embedded_pdb(const struct pe_image *image);

/* Whether the headers point to a debug directory or metadata that is not there. */
bool pe_is_incomplete(const struct pe_image *image);

/* A composite ReadyToRun image holds the precompiled code of several assemblies, which are its
 * parts. The first of these needs only the headers. */
bool pe_is_composite(const struct pe_image *image);
bool pe_is_composite_part(const struct pe_image *image);

/* Returns the RVA at which the precompiled method or handler around RVA starts, or 0 if there is
 * none. The image is one for Linux, on x86-64 or aarch64. */
uint32_t pe_find_function(const struct pe_image *image, uint32_t rva);

/* The paths in the result point into the image. */
struct image_identity pe_identity(const struct pe_image *image);

#endif
