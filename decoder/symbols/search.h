/* Looks for an image's symbol files: in each --symbols folder, flat or laid out as a symbol store,
 * and then beside the image. For an image of a single-file program, it also looks beside and in
 * that program. */
#ifndef DECODER_SYMBOLS_SEARCH_H
#define DECODER_SYMBOLS_SEARCH_H

#include "decoder/model/catalog.h"
#include "decoder/model/search_paths.h"
#include "decoder/symbols/symbol_file.h"

enum symbol_purpose {
    FOR_LINES,
    FOR_NAMES, /* of precompiled code */
    PURPOSE_COUNT
};

/* A file of the right name that was not used. Texts are valid UTF-8. */
struct refusal {
    char *path;
    char *reason; /* a sentence that names the file */
    char *wanted; /* both identities are null unless the file is from another build */
    char *found;
};

struct symbol_result {
    struct symbol_file *file; /* matches the image; may be null */
    GArray *refusals;
};

/* PATHS may be null, and else must outlast the search. */
struct symbol_search *symbol_search_new(const struct search_paths *paths);
void symbol_search_free(struct symbol_search *search);

/* Tells the search which file the process ran from. PATH may be empty, and must outlast SEARCH. */
void symbol_search_set_executable(struct symbol_search *search, const char *path);

/* The result is cached, and is valid as long as SEARCH. IMAGE's catalog must live as long. */
const struct symbol_result *symbol_search_find(struct symbol_search *search,
                                               const struct image *image,
                                               enum symbol_purpose purpose);

/* Returns the part of PATH after its last '/' or '\'. */
const char *file_name_of(const char *path);

/* Returns the image's file name, or its assembly's name if it was loaded from memory. */
const char *image_label(const struct image *image);

#endif
