/* Namesakes are different methods or classes that a runtime spells alike, in assemblies of one
 * name. They come from different builds of the assembly, or are overloads whose difference a name
 * does not show. Each gets a symbol of its own, whose name ends in a label:
 *
 *     Common.Job:Run () [Lib 2.0.0.0]
 *     Money:op_Explicit (Money) [returns int]
 *     Shop:Add (Item) [overload 2]
 *
 * A name that stands for one thing has no label. So the name of a symbol can change until the last
 * log has been read. */
#ifndef DECODER_MODEL_NAMESAKES_H
#define DECODER_MODEL_NAMESAKES_H

#include "decoder/model/catalog.h"

/* A method or class as a log defines it. */
struct definition {
    const char *name;
    const struct image *image; /* may be null */
    guint64 token;             /* of a method, which is unique within its image; else 0 */
    const char *result;        /* the type that a conversion returns; else empty */
};

/* Call this for each image of a log, in the order of loading, before anything in it is defined. */
void namesakes_add_image(struct catalog *catalog, const struct image *image);

struct symbol *namesakes_symbol(struct catalog *catalog, const struct definition *definition);

/* Settles the labels, now that all definitions of a log are known. */
void namesakes_end_log(struct catalog *catalog);

/* Renames symbols of BEFORE after their counterparts in AFTER, so that the two can be compared by
 * name although their labels differ, as they do when an assembly has been upgraded. */
void namesakes_match(struct catalog *before, struct catalog *after);

#endif
