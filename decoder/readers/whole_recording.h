/* Finds the files that a log's name stands for.
 *
 * The first process of a recording writes the name that the user chose, and each later one puts its
 * pid in a name of its own. Rotation adds earlier pieces to both. Names only suggest which files
 * belong together, as earlier recordings leave theirs behind. The ids in the logs decide. */
#ifndef DECODER_READERS_WHOLE_RECORDING_H
#define DECODER_READERS_WHOLE_RECORDING_H

#include <glib.h>

/* Returns PATHS, each followed by the files that it stands for and that are not among them. A first
 * process stands for the later ones, and a log for its earlier pieces unless some of those are
 * given. NOTES gets a sentence for each file that may belong too, but does not say. */
GStrv whole_recordings(char **paths, GPtrArray *notes);

/* Whether the two are different processes or pieces of one recording. */
gboolean are_parts_of_one_recording(const char *path, const char *other_path);

#endif
