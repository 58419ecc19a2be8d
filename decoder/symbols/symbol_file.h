/* An image or a symbol file of any kind. The kind is recognized from the content, not the name. */
#ifndef DECODER_SYMBOLS_SYMBOL_FILE_H
#define DECODER_SYMBOLS_SYMBOL_FILE_H

#include "decoder/symbols/mdb.h"
#include "decoder/symbols/r2r_map.h"
#include "decoder/symbols/windows_pdb.h"
#include "format/pe/pe.h"
#include "format/pe/portable_pdb.h"

#include <sys/stat.h>

enum file_kind {
    FILE_IMAGE,
    FILE_PORTABLE_PDB,
    FILE_EMBEDDED_PDB,
    FILE_WINDOWS_PDB,
    FILE_MDB,
    FILE_R2R_MAP,
    FILE_KIND_COUNT
};

extern const struct file_kind_names {
    const char *key;
    const char *title;
} file_kind_names[FILE_KIND_COUNT];

struct symbol_file {
    enum file_kind kind;
    char *path; /* valid UTF-8, for messages */
    GBytes *bytes;
    union {
        struct {
            struct pe_image pe;
            struct image_identity identity;
        };
        struct portable_pdb portable; /* also when embedded */
        struct windows_pdb windows;
        struct mdb mdb;
        struct r2r_map map;
    };
};

/* Whether it is a regular file that starts like one of the kinds. */
gboolean symbol_file_recognize(const char *path);

/* Opens only regular files. Errors name the file. */
struct symbol_file *symbol_file_open(const char *path, GError **error);

/* Opens BYTES, and keeps a reference to them. PATH is only used in messages. */
struct symbol_file *symbol_file_parse(const char *path, GBytes *bytes, GError **error);

/* Opens the file NAME inside the single-file program at PATH. Returns null without setting ERROR if
 * PATH is no such program, or has no such file. */
struct symbol_file *symbol_file_open_bundled(const char *path, const char *name, GError **error);
void symbol_file_free(struct symbol_file *file);

typedef struct symbol_file SymbolFile; /* for g_autoptr() */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolFile, symbol_file_free)

gboolean symbol_file_embeds_pdb(const struct symbol_file *file);

/* Opens the PDB inside an image for which symbol_file_embeds_pdb() is true. */
struct symbol_file *symbol_file_open_embedded(const struct symbol_file *file, GError **error);

/* Returns how many methods may have lines, which is 0 for a kind of file without lines. */
guint32 symbol_file_method_count(const struct symbol_file *file);

/* Returns the token of one of those methods. */
guint32 symbol_file_token(const struct symbol_file *file, guint32 index);

/* Returns an array of struct point, or null if the method's record is damaged. */
GArray *symbol_file_points(const struct symbol_file *file, guint32 token);

/* Returns the path of a source file, or null if there is no such DOCUMENT. The caller frees it. */
char *symbol_file_document(const struct symbol_file *file, guint32 document);

/* Documents are numbered from 1 to this. */
guint32 symbol_file_document_count(const struct symbol_file *file);

struct source_checksum symbol_file_checksum(const struct symbol_file *file, guint32 document);

/* Opens PATH for reading unless it is something other than a regular file, and fills in STATUS.
 * Returns -1 on failure, with errno EINVAL for a file of another type. */
int open_regular_file(const char *path, struct stat *status);

#endif
