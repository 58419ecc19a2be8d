/* Looks for an image's symbol files: in each --symbols folder, flat or laid out as a symbol store,
 * and then beside the image. */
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
    char *wanted; /* these two are null unless it is from another build */
    char *found;
};

struct finding {
    struct symbol_file *file; /* matches the image; may be null */
    GArray *refusals;
};

/* PATHS may be null, and else must outlast the search. */
struct symbol_search *symbol_search_new(const struct search_paths *paths);
void symbol_search_free(struct symbol_search *search);

/* The answer is remembered, and lasts as long as the search. So must IMAGE's catalog. */
const struct finding *symbol_search_find(struct symbol_search *search, const struct image *image,
                                         enum symbol_purpose purpose);

/* The part after the last separator of either system. */
const char *file_name_of(const char *path);

/* The name of the image's file, or failing that its own. */
const char *image_label(const struct image *image);

#endif
