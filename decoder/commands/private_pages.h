/* The files that `logprof open` gives to the browser. They outlive the command, so that a page can
 * be reloaded, in a folder that only the user can enter. */
#ifndef DECODER_COMMANDS_PRIVATE_PAGES_H
#define DECODER_COMMANDS_PRIVATE_PAGES_H

#include <glib.h>

/* Creates an empty file that is named after LOG, and returns its absolute path, or null. */
char *create_private_page(const char *log, GError **error);

/* Leaves only PAGE and the few newest others in its folder. */
void remove_old_pages(const char *page);

#endif
