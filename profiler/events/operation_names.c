#include "profiler/events/operation_names.h"

#include "profiler/base/id_map.h"
#include "profiler/events/events.h"

#include <stdlib.h>

enum {
    NAME_LIMIT = 2000,
    TABLE_SIZE = 4096,
    NAME_LENGTH_LIMIT = 300, /* bytes */
};

struct operation_name route_not_yet_known = {.class.name = (char *)ROUTE_NOT_YET_KNOWN};
static struct operation_name beyond_limit = {.class.name = (char *)ROUTE_BEYOND_LIMIT};

/* Entries are only ever added, so the table is searched without a lock. */
static struct {
    _Atomic(struct operation_name *) table[TABLE_SIZE];
    atomic_uint count;
    atomic_bool has_told;
} names;

static struct operation_name *name_beyond_limit(void)
{
    if (!names.has_told && !atomic_exchange(&names.has_told, true))
        record_lasting_notice("routes and spans have over 2,000 different names, so the later ones "
                              "are all called " ROUTE_BEYOND_LIMIT "; keep ids out of such names");
    return &beyond_limit;
}

static struct operation_name *new_name(const char *text)
{
    size_t size = strlen(text) + 1;
    struct operation_name *name = calloc(1, sizeof *name + size);
    if (name)
        name->class.name = memcpy(name + 1, text, size);
    return name;
}

struct operation_name *operation_name_of(const char *text)
{
    char shortened[NAME_LENGTH_LIMIT + sizeof "..."];
    if (!text || !*text)
        text = "[unnamed]";
    if (strlen(text) >= sizeof shortened) {
        memcpy(mempcpy(shortened, text, NAME_LENGTH_LIMIT), "...", sizeof "...");
        text = shortened;
    }
    for (size_t i = id_map_hash_text(0, text) >> 32;; i++) {
        _Atomic(struct operation_name *) *place = &names.table[i % TABLE_SIZE];
        struct operation_name *found = *place;
        if (!found) {
            struct operation_name *added = names.count < NAME_LIMIT ? new_name(text) : NULL;
            if (!added)
                return name_beyond_limit();
            if (atomic_compare_exchange_strong(place, &found, added)) {
                names.count++;
                return added;
            }
            free(added);
        }
        if (strcmp(found->class.name, text) == 0)
            return found;
    }
}

void operation_names_each(void (*visit)(struct operation_name *name, void *data), void *data)
{
    visit(&route_not_yet_known, data);
    visit(&beyond_limit, data);
    for (size_t i = 0; i < TABLE_SIZE; i++)
        if (names.table[i])
            visit(names.table[i], data);
}
