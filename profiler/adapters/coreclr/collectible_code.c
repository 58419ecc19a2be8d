#include "profiler/adapters/coreclr/collectible_code.h"

#include "profiler/adapters/coreclr/types.h"
#include "profiler/core/code_map.h"
#include "profiler/core/tracking.h"
#include "profiler/sampling/sampler.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    OWNER_LIMIT = 4
};

/* The code goes with the first of its owners: the modules of the method and its type arguments. */
struct collectible_code {
    const uint8_t *start;
    size_t size;
    clr_id owners[OWNER_LIMIT];
    unsigned owner_count;
    struct collectible_code *next;
};

/* The lock's holder never calls the runtime. */
static struct {
    pthread_mutex_t lock;
    struct collectible_code *first;
    atomic_bool is_expected;
} collectible = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_owned_by(const struct collectible_code *code, clr_id module)
{
    for (unsigned i = 0; i < code->owner_count; i++)
        if (code->owners[i] == module)
            return true;
    return false;
}

static void add_owner(struct collectible_code *code, clr_id module)
{
    if (module && code->owner_count < OWNER_LIMIT && !is_owned_by(code, module) &&
        type_is_collectible(&(struct type){.module = module}))
        code->owners[code->owner_count++] = module;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as types nest, up to TYPE_DEPTH_LIMIT */
static void add_owners_of_class(struct collectible_code *code, clr_id class, unsigned depth)
{
    if (!class || depth == TYPE_DEPTH_LIMIT)
        return;
    struct type type;
    type_describe(class, &type);
    add_owner(code, type.module);
    add_owners_of_class(code, type.element, depth + 1);
    for (uint32_t i = 0; i < type.arguments.count; i++)
        add_owners_of_class(code, type.arguments.classes[i], depth + 1);
}

/* A dynamic method gets none, as the runtime does report when one is freed. */
static void find_owners(struct collectible_code *code, clr_id function)
{
    clr_id class;
    clr_id module;
    struct type_arguments arguments;
    if (CLR(GetDynamicFunctionInfo, function, NULL, NULL, NULL, 0, NULL, NULL) ||
        !CLR(GetFunctionInfo2, function, NULL, &class, &module, NULL, TYPE_ARGUMENT_LIMIT,
             &arguments.count, arguments.classes))
        return;
    add_owner(code, module);
    add_owners_of_class(code, class, 0);
    for (uint32_t i = 0; i < arguments.count && i < TYPE_ARGUMENT_LIMIT; i++)
        add_owners_of_class(code, arguments.classes[i], 0);
}

void collectible_code_expect(void)
{
    collectible.is_expected = true;
}

void collectible_code_add(const struct code_info *code)
{
    struct collectible_code found = {.start = code->start, .size = code->size};
    if (collectible.is_expected && code->start)
        find_owners(&found, code->method);
    if (found.owner_count == 0 || !lock_if_tracking(&collectible.lock))
        return;
    struct collectible_code *kept = malloc(sizeof *kept);
    if (kept) {
        *kept = found;
        kept->next = collectible.first;
        collectible.first = kept;
    }
    pthread_mutex_unlock(&collectible.lock);
}

void collectible_code_forget_module(clr_id module)
{
    if (!lock_if_tracking(&collectible.lock))
        return;
    struct collectible_code *gone = NULL;
    for (struct collectible_code **link = &collectible.first; *link;) {
        struct collectible_code *code = *link;
        if (is_owned_by(code, module)) {
            *link = code->next;
            code->next = gone;
            gone = code;
        } else {
            link = &code->next;
        }
    }
    pthread_mutex_unlock(&collectible.lock);
    if (gone)
        sampler_catch_up();
    while (gone) {
        struct collectible_code *next = gone->next;
        code_map_remove(gone->start, gone->size);
        free(gone);
        gone = next;
    }
}
