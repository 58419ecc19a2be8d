#include "decoder/model/builds.h"

struct assembly {
    const char *name;
    GPtrArray *builds;
    GPtrArray *unclaimed; /* builds of earlier logs that none of the current log has joined */
    GHashTable *by_mvid;  /* the current log's */
    GHashTable *versions; /* the set of those of all its builds */
    gboolean repeats_a_version;
};

struct build {
    const struct assembly *assembly;
    guint number;
    const char *mvid;    /* of its first image */
    GPtrArray *versions; /* more than one only if logs of several versions are merged */
};

struct builds {
    GHashTable *assemblies; /* by name */
};

static void free_build(gpointer data)
{
    struct build *build = data;
    g_ptr_array_unref(build->versions);
    g_free(build);
}

static void free_assembly(gpointer data)
{
    struct assembly *assembly = data;
    g_ptr_array_unref(assembly->builds);
    g_ptr_array_unref(assembly->unclaimed);
    g_hash_table_unref(assembly->by_mvid);
    g_hash_table_unref(assembly->versions);
    g_free(assembly);
}

struct builds *builds_new(void)
{
    struct builds *builds = g_new(struct builds, 1);
    builds->assemblies = g_hash_table_new_full(NULL, NULL, NULL, free_assembly);
    return builds;
}

void builds_free(struct builds *builds)
{
    g_hash_table_unref(builds->assemblies);
    g_free(builds);
}

static struct assembly *assembly_named(struct builds *builds, const char *name)
{
    struct assembly *assembly = g_hash_table_lookup(builds->assemblies, name);
    if (!assembly) {
        assembly = g_new(struct assembly, 1);
        *assembly = (struct assembly){.name = name,
                                      .builds = g_ptr_array_new_with_free_func(free_build),
                                      .unclaimed = g_ptr_array_new(),
                                      .by_mvid = g_hash_table_new(NULL, NULL),
                                      .versions = g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(builds->assemblies, (gpointer)name, assembly);
    }
    return assembly;
}

/* Takes the build of an earlier log that has the same MVID, or else the same version. As long as
 * the assembly has just one build, any other joins that. */
static struct build *claim(struct assembly *assembly, const char *mvid, const char *version)
{
    GPtrArray *unclaimed = assembly->unclaimed;
    guint chosen = assembly->builds->len == 1 ? 0 : unclaimed->len;
    for (guint i = 0; i < unclaimed->len; i++) {
        const struct build *build = g_ptr_array_index(unclaimed, i);
        if (build->mvid == mvid)
            return g_ptr_array_steal_index(unclaimed, i);
        if (i < chosen && g_ptr_array_find(build->versions, version, NULL))
            chosen = i;
    }
    return chosen < unclaimed->len ? g_ptr_array_steal_index(unclaimed, chosen) : NULL;
}

static struct build *add_build(struct assembly *assembly, const char *mvid)
{
    struct build *build = g_new(struct build, 1);
    *build = (struct build){assembly, assembly->builds->len + 1, mvid, g_ptr_array_new()};
    g_ptr_array_add(assembly->builds, build);
    return build;
}

static void add_version(struct assembly *assembly, struct build *build, const char *version)
{
    if (g_ptr_array_find(build->versions, version, NULL))
        return;
    g_ptr_array_add(build->versions, (gpointer)version);
    if (!g_hash_table_add(assembly->versions, (gpointer)version))
        assembly->repeats_a_version = TRUE;
}

const struct build *builds_add(struct builds *builds, const char *assembly, const char *mvid,
                               const char *version)
{
    struct assembly *known = assembly_named(builds, assembly);
    struct build *build = g_hash_table_lookup(known->by_mvid, mvid);
    if (!build)
        build = claim(known, mvid, version);
    if (!build)
        build = add_build(known, mvid);
    add_version(known, build, version);
    g_hash_table_insert(known->by_mvid, (gpointer)mvid, build);
    return build;
}

const struct build *builds_find(const struct builds *builds, const char *assembly, const char *mvid)
{
    const struct assembly *known = g_hash_table_lookup(builds->assemblies, assembly);
    return known ? g_hash_table_lookup(known->by_mvid, mvid) : NULL;
}

void builds_end_log(struct builds *builds)
{
    GHashTableIter assemblies;
    gpointer value;
    g_hash_table_iter_init(&assemblies, builds->assemblies);
    while (g_hash_table_iter_next(&assemblies, NULL, &value)) {
        struct assembly *assembly = value;
        g_hash_table_remove_all(assembly->by_mvid);
        g_ptr_array_set_size(assembly->unclaimed, 0);
        g_ptr_array_extend(assembly->unclaimed, assembly->builds, NULL, NULL);
    }
}

void build_append_label(GString *text, const struct build *build)
{
    const char *joint = " ";
    g_string_append(text, build->assembly->name);
    for (guint i = 0; i < build->versions->len; i++) {
        const char *version = g_ptr_array_index(build->versions, i);
        if (*version) {
            g_string_append_printf(text, "%s%s", joint, version);
            joint = " or ";
        }
    }
    if (build->assembly->repeats_a_version)
        g_string_append_printf(text, ", build %u", build->number);
}

const char *build_version(const struct build *build)
{
    return g_ptr_array_index(build->versions, 0);
}

guint build_number(const struct build *build)
{
    return build->number;
}
