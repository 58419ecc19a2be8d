#include "profiler/adapters/coreclr/collectible_classes.h"

#include "profiler/base/array.h"
#include "profiler/events/events.h"
#include "profiler/heap/schedule.h"

#include <pthread.h>
#include <stdatomic.h>

#define DATA_INCOMPLETE ((clr_result)0x80131351)

enum {
    IS_NOT_FULLY_LOADED = 0x40,
    NO_FIELD = 0x04000000, /* the token of row 0 in the table of fields */
    FIRST_VERSION_WITH_SAFE_LIVE_CLASSES = 9,
};

/* The start of the runtime's MethodTable, to which the id of a class points. */
struct method_table {
    uint32_t flags_and_sizes[4];
    const void *parent;
    const void *module;
    _Atomic uint32_t *load_flags;
};

struct collectible_class {
    const struct method_table *table;
    clr_id module;
    bool is_hidden;
};

/* The classes that have not been seen dead. The lock's holder never waits for a collection. Unlike
 * the adapter's other locks, it is taken even while the process exits, as a walk may be under
 * way just then. */
static struct {
    pthread_mutex_t lock;
    struct collectible_class *items;
    uint32_t count;
    uint32_t capacity;
    bool has_seen_flag;
    atomic_bool has_missed_class; /* one could not be listed, so no walk is safe any more */
} classes = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The runtime announces a class before it is fully loaded, so the flag must be set at that time.
 * This tells whether a future version still keeps it there. Once is enough: for a later class,
 * another thread may have finished the loading first. */
void collectible_classes_add(clr_id class, clr_id module)
{
    const struct method_table *table = class;
    struct collectible_class *items = NULL;
    pthread_mutex_lock(&classes.lock);
    classes.has_seen_flag |= (*table->load_flags & IS_NOT_FULLY_LOADED) != 0;
    if (classes.has_seen_flag)
        items = array_reserve(classes.items, &classes.capacity, classes.count + 1, sizeof *items);
    if (items) {
        classes.items = items;
        items[classes.count++] = (struct collectible_class){.table = table, .module = module};
    }
    pthread_mutex_unlock(&classes.lock);
    if (!items) {
        classes.has_missed_class = true;
        collectible_classes_forbid_unsafe_shots();
    }
}

void collectible_classes_forbid_unsafe_shots(void)
{
    if (classes.has_missed_class && schedule_is_open()) {
        schedule_close();
        record_lasting_notice(
            "heap shots stopped when a collectible assembly was loaded, as they could "
            "crash this runtime");
    }
}

void collectible_classes_forget_module(clr_id module)
{
    pthread_mutex_lock(&classes.lock);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < classes.count; i++)
        if (classes.items[i].module != module)
            classes.items[kept++] = classes.items[i];
    classes.count = kept;
    pthread_mutex_unlock(&classes.lock);
}

/* Asked for a static field, the runtime tests whether the assembly has died before it looks for the
 * field. In an assembly that lives, a field that does not exist gets another error. */
static bool assembly_is_dead(clr_id class)
{
    void *address;
    return CLR_FUNCTION(coreclr.info, GetAppDomainStaticAddress)(
               coreclr.info, class, NO_FIELD, coreclr.domain, &address) == DATA_INCOMPLETE;
}

/* Returns false if the flag was set already, which leaves it to the runtime to clear. */
static bool hide(const struct method_table *table)
{
    return !(atomic_fetch_or(table->load_flags, IS_NOT_FULLY_LOADED) & IS_NOT_FULLY_LOADED);
}

void collectible_classes_hide(bool walk_is_expected)
{
    bool hides_live =
        walk_is_expected && coreclr.major_version < FIRST_VERSION_WITH_SAFE_LIVE_CLASSES;
    clr_id last_module = NULL;
    bool is_dead = false;
    uint32_t kept = 0;
    pthread_mutex_lock(&classes.lock);
    for (uint32_t i = 0; i < classes.count; i++) {
        struct collectible_class class = classes.items[i];
        if (class.module != last_module)
            is_dead = assembly_is_dead(class.table);
        last_module = class.module;
        if (is_dead || hides_live)
            class.is_hidden |= hide(class.table);
        if (!is_dead)
            classes.items[kept++] = class;
    }
    classes.count = kept;
    pthread_mutex_unlock(&classes.lock);
}

void collectible_classes_reveal(void)
{
    pthread_mutex_lock(&classes.lock);
    for (uint32_t i = 0; i < classes.count; i++) {
        if (classes.items[i].is_hidden)
            atomic_fetch_and(classes.items[i].table->load_flags, ~(uint32_t)IS_NOT_FULLY_LOADED);
        classes.items[i].is_hidden = false;
    }
    pthread_mutex_unlock(&classes.lock);
}
