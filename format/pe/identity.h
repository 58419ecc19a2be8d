/* What tells one build of an image from another, and names the symbol files that belong to it.
 * GUIDs and signatures are upper-case text, as logs keep them, and empty if absent. */
#ifndef FORMAT_PE_IDENTITY_H
#define FORMAT_PE_IDENTITY_H

#include "format/events.h"
#include "format/span.h"

enum {
    GUID_SIZE = 16,
    GUID_TEXT_SIZE = 37,
    SIGNATURE_SIZE = 16,
    SIGNATURE_TEXT_SIZE = 33,
    VERSION_TEXT_SIZE = sizeof "65535.65535.65535.65535"
};

struct codeview_entry {
    enum pdb_format format;
    char guid[GUID_TEXT_SIZE];
    uint32_t age;   /* with the GUID, identifies a Windows PDB */
    uint32_t stamp; /* with the GUID, identifies a portable one */
    const char *path;
};

struct perf_map_entry {
    char signature[SIGNATURE_TEXT_SIZE];
    uint32_t version;
    const char *path;
};

struct image_identity {
    char mvid[GUID_TEXT_SIZE];
    char version[VERSION_TEXT_SIZE]; /* of the assembly; empty for a mere module */
    uint32_t timestamp;              /* with the size, the image's own key in a symbol store */
    uint32_t image_size;
    struct codeview_entry codeview;
    struct perf_map_entry perf_map;
};

/* Writes the first 16 bytes as a GUID with dashes, or the empty text if there are fewer. */
void format_guid(struct span bytes, char text[GUID_TEXT_SIZE]);

/* Writes the first 16 bytes in hexadecimal, or the empty text if there are fewer. */
void format_signature(struct span bytes, char text[SIGNATURE_TEXT_SIZE]);

#endif
