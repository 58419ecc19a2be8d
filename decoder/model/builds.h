/* The builds of each assembly. Images with one name and one MVID are one build, however often they
 * are loaded. Within a log, another MVID is another build. Across logs it is not, because rows of
 * several logs merge by name and assembly: a build of a later log joins one of an earlier log. */
#ifndef DECODER_MODEL_BUILDS_H
#define DECODER_MODEL_BUILDS_H

#include <glib.h>

struct build;

struct builds *builds_new(void);
void builds_free(struct builds *builds);

/* Returns the current log's build with that ASSEMBLY and MVID, adding it if need be. The texts must
 * be the catalog's. MVID and VERSION may be empty. */
const struct build *builds_add(struct builds *builds, const char *assembly, const char *mvid,
                               const char *version);

/* Like builds_add(), but returns null if the current log has not defined such an image. */
const struct build *builds_find(const struct builds *builds, const char *assembly,
                                const char *mvid);

void builds_end_log(struct builds *builds);

/* Appends "Lib 1.0.0.0", and ", build 2" if the version does not tell the builds apart. */
void build_append_label(GString *text, const struct build *build);

/* The version of its first image, which may be empty. */
const char *build_version(const struct build *build);

/* Its place among the builds of its assembly, in the order of loading, from 1. */
guint build_number(const struct build *build);

#endif
