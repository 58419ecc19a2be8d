/* Starts the user's web browser. */
#ifndef DECODER_COMMANDS_BROWSER_H
#define DECODER_COMMANDS_BROWSER_H

#include <glib.h>

/* Whether BROWSER is set, or there is a desktop. */
gboolean has_browser(void);

/* Tries the commands in BROWSER if that is set, and else the desktop's openers. PATH is absolute.
 * It does not wait for the browser to be closed. */
gboolean show_in_browser(const char *path, GError **error);

#endif
