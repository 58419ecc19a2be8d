#include "decoder/model/namesakes.h"

#include "decoder/model/builds.h"
#include "decoder/model/order.h"

#include <string.h>

/* The symbols that have one name and assembly. Most names never need one. */
struct group {
    const char *name;
    const char *assembly;
    GPtrArray *members;
    gboolean spans_builds;
};

/* The members of a group that have one build and result, and so differ only in their tokens. */
struct overloads {
    GPtrArray *members;
    GHashTable *claimed_counts; /* by MVID: how many of the members its tokens stand for */
};

struct namesakes {
    struct builds *builds;
    GHashTable *groups;        /* a set */
    GHashTable *overloads;     /* by overloads_key() */
    GHashTable *by_definition; /* the members of all groups, by definition_key() */
};

static void free_group(gpointer data)
{
    struct group *group = data;
    g_ptr_array_unref(group->members);
    g_free(group);
}

static void free_overloads(gpointer data)
{
    struct overloads *overloads = data;
    g_ptr_array_unref(overloads->members);
    g_hash_table_unref(overloads->claimed_counts);
    g_free(overloads);
}

static void namesakes_free(struct namesakes *namesakes)
{
    g_hash_table_unref(namesakes->by_definition);
    g_hash_table_unref(namesakes->overloads);
    g_hash_table_unref(namesakes->groups);
    builds_free(namesakes->builds);
    g_free(namesakes);
}

static struct namesakes *namesakes_of(struct catalog *catalog)
{
    if (!catalog->namesakes) {
        struct namesakes namesakes = {
            builds_new(),
            g_hash_table_new_full(hash_pointer_pair, pointer_pairs_equal, free_group, NULL),
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_overloads),
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        catalog->namesakes = g_memdup2(&namesakes, sizeof namesakes);
        catalog->free_namesakes = namesakes_free;
    }
    return catalog->namesakes;
}

void namesakes_add_image(struct catalog *catalog, const struct image *image)
{
    builds_add(namesakes_of(catalog)->builds, image->name, image->mvid,
               catalog_text(catalog, image->identity ? image->identity->version : ""));
}

static char *overloads_key(const struct group *group, const struct origin *origin)
{
    return g_strdup_printf("%p %p %p", (const void *)group, (const void *)origin->build,
                           (const void *)origin->result);
}

static char *definition_key(const struct group *group, const struct origin *origin)
{
    return g_strdup_printf("%p %p %p %p %x", (const void *)group, (const void *)origin->build,
                           (const void *)origin->result, (const void *)origin->mvid, origin->token);
}

static struct overloads *overloads_of(struct namesakes *namesakes, const struct group *group,
                                      const struct origin *origin)
{
    g_autofree char *key = overloads_key(group, origin);
    struct overloads *overloads = g_hash_table_lookup(namesakes->overloads, key);
    if (!overloads) {
        overloads = g_new(struct overloads, 1);
        *overloads = (struct overloads){g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(namesakes->overloads, g_steal_pointer(&key), overloads);
    }
    return overloads;
}

static struct group *find_group(struct catalog *catalog, const char *name, const char *assembly)
{
    return g_hash_table_lookup(namesakes_of(catalog)->groups,
                               &(struct group){.name = name, .assembly = assembly});
}

static GString *next_part(GString *label)
{
    return g_string_append(label, label->len ? ", " : " [");
}

static void set_label(struct catalog *catalog, const struct group *group, struct symbol *member)
{
    const struct origin *origin = &member->origin;
    g_autoptr(GString) label = g_string_new(NULL);
    if (group->spans_builds)
        build_append_label(next_part(label), origin->build);
    if (origin->result && group->members->len > 1)
        g_string_append_printf(next_part(label), "returns %s", origin->result);
    if (overloads_of(namesakes_of(catalog), group, origin)->members->len > 1)
        g_string_append_printf(next_part(label), "overload %u", origin->overload);
    catalog_set_label(catalog, member, label->len ? g_string_append_c(label, ']')->str : "");
}

/* Tokens change from one build to the next. So where the builds of several logs are merged, the
 * first token that a log shows is taken for the first overload that is known, and so on. SPARE, if
 * it is not null, is the symbol to use for a new member. */
static struct symbol *add_definition(struct catalog *catalog, struct group *group,
                                     struct origin origin, struct symbol *spare)
{
    struct namesakes *namesakes = namesakes_of(catalog);
    struct overloads *overloads = overloads_of(namesakes, group, &origin);
    guint claimed = GPOINTER_TO_UINT(g_hash_table_lookup(overloads->claimed_counts, origin.mvid));
    g_hash_table_insert(overloads->claimed_counts, (gpointer)origin.mvid,
                        GUINT_TO_POINTER(claimed + 1));
    if (claimed == overloads->members->len) {
        struct symbol *added = spare;
        if (!added)
            added = catalog_add_namesake(catalog, g_ptr_array_index(group->members, 0));
        added->origin = origin;
        added->origin.overload = claimed + 1;
        g_ptr_array_add(overloads->members, added);
        g_ptr_array_add(group->members, added);

        /* These labels serve the outputs that are written while the log is read. */
        struct symbol *first = g_ptr_array_index(group->members, 0);
        group->spans_builds |= origin.build != first->origin.build;
        set_label(catalog, group, first);
        set_label(catalog, group, added);
    }
    struct symbol *member = g_ptr_array_index(overloads->members, claimed);
    g_hash_table_insert(namesakes->by_definition, definition_key(group, &origin), member);
    return member;
}

static struct group *start_group(struct catalog *catalog, struct symbol *first)
{
    struct group *group = g_new(struct group, 1);
    *group = (struct group){first->bare_name, first->assembly, g_ptr_array_new(), FALSE};
    g_hash_table_add(namesakes_of(catalog)->groups, group);
    add_definition(catalog, group, first->origin, first);
    return group;
}

static gboolean origins_equal(const struct origin *a, const struct origin *b)
{
    return a->build == b->build && a->mvid == b->mvid && a->result == b->result &&
           a->token == b->token;
}

struct symbol *namesakes_symbol(struct catalog *catalog, const struct definition *definition)
{
    const struct image *image = definition->image;
    const struct build *build =
        image ? builds_find(namesakes_of(catalog)->builds, image->name, image->mvid) : NULL;
    if (!build)
        return catalog_symbol(catalog, definition->name, image ? image->name : "");
    struct origin origin = {
        .build = build,
        .mvid = image->mvid,
        .result = *definition->result ? catalog_text(catalog, definition->result) : NULL,
        .token = (guint32)definition->token};
    const char *name = catalog_text(catalog, definition->name);
    struct group *group = find_group(catalog, name, image->name);
    if (!group) {
        struct symbol *symbol = catalog_symbol_of_texts(catalog, name, image->name);
        if (!symbol->origin.build)
            symbol->origin = origin;
        if (origins_equal(&symbol->origin, &origin))
            return symbol;
        group = start_group(catalog, symbol);
    }
    g_autofree char *key = definition_key(group, &origin);
    struct symbol *member = g_hash_table_lookup(namesakes_of(catalog)->by_definition, key);
    return member ? member : add_definition(catalog, group, origin, NULL);
}

DEFINE_POINTER_ORDER(by_token, symbol, origin.token, ASCENDING)

/* Overloads are numbered in the order of their declarations, which is the same in every run. */
static void number_overloads(gpointer key G_GNUC_UNUSED, gpointer value,
                             gpointer unused G_GNUC_UNUSED)
{
    const struct overloads *overloads = value;
    if (overloads->members->len < 2)
        return;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    g_ptr_array_extend(members, overloads->members, NULL, NULL);
    g_ptr_array_sort(members, by_token);
    for (guint i = 0; i < members->len; i++)
        ((struct symbol *)g_ptr_array_index(members, i))->origin.overload = i + 1;
}

static void label_group(gpointer key, gpointer value G_GNUC_UNUSED, gpointer catalog)
{
    const struct group *group = key;
    for (guint i = 0; group->members->len > 1 && i < group->members->len; i++)
        set_label(catalog, group, g_ptr_array_index(group->members, i));
}

void namesakes_end_log(struct catalog *catalog)
{
    g_hash_table_foreach(namesakes_of(catalog)->overloads, number_overloads, NULL);
    g_hash_table_foreach(namesakes_of(catalog)->groups, label_group, catalog);
    builds_end_log(namesakes_of(catalog)->builds);
}

static int by_build_and_token(gconstpointer a, gconstpointer b)
{
    const struct origin *first = &(*(const struct symbol *const *)a)->origin;
    const struct origin *second = &(*(const struct symbol *const *)b)->origin;
    int order = ASCENDING(build_number(first->build), build_number(second->build));
    return order ? order : by_token(a, b);
}

/* Returns the defined symbols that have the name and assembly of a GROUP from any catalog. */
static GPtrArray *symbols_named_as(struct catalog *catalog, const struct group *group)
{
    const char *name = catalog_text(catalog, group->name);
    const char *assembly = catalog_text(catalog, group->assembly);
    const struct group *own = find_group(catalog, name, assembly);
    struct symbol *single = catalog_find_symbol(catalog, name, assembly);
    GPtrArray *symbols = g_ptr_array_new();
    if (own)
        g_ptr_array_extend(symbols, own->members, NULL, NULL);
    else if (single && single->origin.build)
        g_ptr_array_add(symbols, single);
    g_ptr_array_sort(symbols, by_build_and_token);
    return symbols;
}

/* How much two symbols must share to be paired. The closest pairs are made first. */
enum likeness {
    SAME_DEFINITION,
    SAME_VERSION,
    SAME_RESULT,
    LIKENESS_COUNT
};

static char *pairing_key(const struct symbol *symbol, enum likeness likeness)
{
    const struct origin *origin = &symbol->origin;
    if (likeness == SAME_DEFINITION)
        return g_strdup_printf("%s %x", origin->mvid, origin->token);
    return g_strconcat(likeness == SAME_VERSION ? build_version(origin->build) : "", " ",
                       origin->result, NULL);
}

/* Pairs the symbols that have equal keys in their order, and takes those out of both lists. */
static void pair_up(struct catalog *before, GPtrArray *old, GPtrArray *new, enum likeness likeness)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < new->len; i++) {
        if (!new->pdata[i])
            continue;
        g_autofree char *key = pairing_key(new->pdata[i], likeness);
        if (!g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, key), &new->pdata[i]);
    }
    for (guint i = 0; i < old->len; i++) {
        g_autofree char *key = old->pdata[i] ? pairing_key(old->pdata[i], likeness) : NULL;
        GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
        gpointer *place = queue ? g_queue_pop_head(queue) : NULL;
        if (place) {
            const struct symbol *partner = g_steal_pointer(place);
            catalog_set_label(before, g_steal_pointer(&old->pdata[i]), symbol_label(partner));
        }
    }
}

static void match_groups_of(struct catalog *owner, struct catalog *before, struct catalog *after)
{
    GHashTableIter groups;
    gpointer group;
    g_hash_table_iter_init(&groups, namesakes_of(owner)->groups);
    while (g_hash_table_iter_next(&groups, &group, NULL)) {
        g_autoptr(GPtrArray) old = symbols_named_as(before, group);
        g_autoptr(GPtrArray) new = symbols_named_as(after, group);
        for (enum likeness likeness = SAME_DEFINITION; likeness < LIKENESS_COUNT; likeness++)
            pair_up(before, old, new, likeness);
    }
}

void namesakes_match(struct catalog *before, struct catalog *after)
{
    match_groups_of(before, before, after);
    match_groups_of(after, before, after);
}
