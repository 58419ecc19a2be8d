/* Looks for the source files of methods. A file is tried at the path that its symbol file states.
 * Then ever shorter ends of that path are tried in each --source folder, and in the current folder,
 * the assembly's folder and those above them. The checksum decides, so a guess can do no harm. */
#ifndef DECODER_SYMBOLS_SOURCE_SEARCH_H
#define DECODER_SYMBOLS_SOURCE_SEARCH_H

#include "decoder/model/recording.h"
#include "decoder/model/search_paths.h"
#include "decoder/symbols/source_text.h"

struct source_file {
    enum source_state state;
    GPtrArray *lines; /* null unless it matches */
};

/* FOLDERS ends with a null pointer, and may be null. All arguments must outlast the search. */
struct source_search *source_search_new(const struct catalog *catalog, const GPtrArray *recordings,
                                        const struct search_paths *paths, char **folders);
void source_search_free(struct source_search *search);

/* Returns the file that METHOD's symbols call PATH, which is valid as long as SEARCH. Appends to
 * STATEMENTS, as guint32, each line of it on which a statement of METHOD starts. */
const struct source_file *source_search_find(struct source_search *search,
                                             const struct symbol *method, const char *path,
                                             GArray *statements);

#endif
