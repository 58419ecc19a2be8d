#include "decoder/analyses/grouping.h"

#include <string.h>

const char *const grouping_names[GROUPING_COUNT] = {
    [GROUP_BY_ASSEMBLY] = "assembly", [GROUP_BY_NAMESPACE] = "namespace"};

struct code_groups {
    struct catalog *catalog;
    enum grouping grouping;
    GHashTable *of_methods; /* by member */
    GHashTable *of_classes;
    GHashTable *by_name; /* by the source name, which is a text of the catalog */
    GHashTable *types;   /* the type_key() of each symbol */
};

/* The name up to its type arguments, its method, or a nested class that is marked as such or was
 * made by a compiler. A wrapper has the type of the method that it wraps. The caller frees the
 * text. */
static char *type_of(const struct symbol *symbol)
{
    const char *name = symbol->bare_name;
    const char *wrapped = g_str_has_prefix(name, "(wrapper ") ? strstr(name, ") ") : NULL;
    const char *start = wrapped ? wrapped + 2 : name;
    gsize length = strcspn(start, ":/+`<[*&( ");
    return g_strndup(start, length > 0 && start[length - 1] == '.' ? length - 1 : length);
}

/* For the first LENGTH bytes of TYPE, in the assembly of SYMBOL. The caller frees it. */
static char *type_key(const struct symbol *symbol, const char *type, int length)
{
    return g_strdup_printf("%s/%.*s", symbol->assembly, length, type);
}

struct code_groups *code_groups_new(struct catalog *catalog, enum grouping grouping)
{
    struct code_groups groups = {catalog,
                                 grouping,
                                 g_hash_table_new(NULL, NULL),
                                 g_hash_table_new(NULL, NULL),
                                 g_hash_table_new(NULL, NULL),
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (guint i = 0; grouping == GROUP_BY_NAMESPACE && i < catalog->symbols->len; i++) {
        const struct symbol *symbol = g_ptr_array_index(catalog->symbols, i);
        g_autofree char *type = type_of(symbol);
        g_hash_table_add(groups.types, type_key(symbol, type, (int)strlen(type)));
    }
    return g_memdup2(&groups, sizeof groups);
}

void code_groups_free(struct code_groups *groups)
{
    g_hash_table_unref(groups->types);
    g_hash_table_unref(groups->by_name);
    g_hash_table_unref(groups->of_classes);
    g_hash_table_unref(groups->of_methods);
    g_free(groups);
}

/* In a method's name, the runtimes spell these classes of System as C# does. */
static gboolean is_keyword(const char *type)
{
    static const char *const keywords[] = {"bool",   "byte",   "char",       "double", "int",
                                           "int16",  "intptr", "long",       "object", "sbyte",
                                           "single", "string", "uint",       "uint16", "uintptr",
                                           "ulong",  "void",   "typedbyref", NULL};
    return g_strv_contains(keywords, type);
}

/* A type has the namespace of its outermost class, whatever its arguments are. The name of a nested
 * class has only dots, as in Shop.Cart.Line, so it takes another symbol to tell that Shop.Cart is a
 * class. The caller frees the text. */
static char *namespace_of(const struct code_groups *groups, const struct symbol *symbol)
{
    if (g_str_has_prefix(symbol->name, "(wrapper dynamic-method)") ||
        g_str_has_prefix(symbol->name, "(trampoline)"))
        return g_strdup("[generated code]");
    g_autofree char *type = type_of(symbol);
    const char *end = NULL;
    for (const char *dot = strchr(type, '.'); dot; dot = strchr(dot + 1, '.')) {
        g_autofree char *key = type_key(symbol, type, (int)(dot - type));
        if (g_hash_table_contains(groups->types, key))
            break;
        end = dot;
    }
    if (end && end > type)
        return g_strndup(type, (gsize)(end - type));
    return g_strdup(is_keyword(type) ? "System" : "[global namespace]");
}

static struct symbol *find_group(struct code_groups *groups, const struct symbol *member,
                                 const char *suffix)
{
    gboolean is_native = member->kind == SYMBOL_NATIVE;
    gboolean by_file = is_native || groups->grouping == GROUP_BY_ASSEMBLY;
    const char *no_file = is_native ? UNNAMED_CODE : "[no assembly]";
    g_autofree char *name = by_file ? g_strdup(*member->assembly ? member->assembly : no_file)
                                    : namespace_of(groups, member);
    g_autofree char *suffixed = g_strconcat(name, suffix, NULL);
    const char *source_name = catalog_text(groups->catalog, suffixed);
    struct symbol *group = g_hash_table_lookup(groups->by_name, source_name);
    if (!group) {
        group = catalog_add_symbol(groups->catalog, catalog_text(groups->catalog, name),
                                   by_file ? member->assembly : catalog_text(groups->catalog, ""));
        group->source_name = group->distinct_name = source_name;
        group->kind = member->kind;
        group->is_group = TRUE;
        g_hash_table_insert(groups->by_name, (gpointer)source_name, group);
    }
    return group;
}

static const struct symbol *group_of(struct code_groups *groups, GHashTable *known,
                                     const struct symbol *member, const char *suffix)
{
    if (member->name[0] == '[')
        return member;
    struct symbol *group = g_hash_table_lookup(known, member);
    if (!group) {
        group = find_group(groups, member, suffix);
        if (member->role == ROLE_PROGRAM || member->role == ROLE_RECORDER)
            group->role = member->role;
        g_hash_table_insert(known, (gpointer)member, group);
    }
    return group;
}

const struct symbol *group_of_method(struct code_groups *groups, const struct symbol *method)
{
    return group_of(groups, groups->of_methods, method, "");
}

const struct symbol *group_of_class(struct code_groups *groups, const struct symbol *class)
{
    return group_of(groups, groups->of_classes, class, " [classes]");
}

struct topic layout_by_frame(const struct topic *topic, enum grouping grouping)
{
    struct topic layout = *topic;
    layout.flags &= ~(guint)(TOPIC_BY_CLASS | TOPIC_STACKS_IN_JSON);
    layout.subject = frame_noun(topic, grouping);
    layout.json_subject = "name";
    memmove(&layout.metrics[2], &layout.metrics[1], (METRIC_LIMIT - 2) * sizeof *layout.metrics);
    layout.metrics[1] = (struct metric){.measure = topic->metrics[0].measure,
                                        .with_callees = TRUE,
                                        .heading = "total",
                                        .json_key = "total"};
    return layout;
}

void group_frames(struct code_groups *groups, const GPtrArray *tallies)
{
    struct catalog *catalog = groups->catalog;
    guint count = catalog->stacks->len;
    g_autofree const struct stack **grouped = g_new(const struct stack *, count);
    grouped[0] = catalog->root;
    for (guint i = 1; i < count; i++) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        const struct stack *parent = grouped[stack->parent->index];
        const struct symbol *group = group_of_method(groups, stack->method);
        grouped[i] = parent->method == group ? parent : catalog_stack(catalog, parent, group);
    }
    for (guint i = 0; i < tallies->len; i++)
        tally_replace_stacks(g_ptr_array_index(tallies, i), grouped);
}

static const struct symbol *replace_class(const struct symbol *class, gpointer groups)
{
    return group_of_class(groups, class);
}

void group_classes(struct code_groups *groups, const GPtrArray *tallies)
{
    for (guint i = 0; i < tallies->len; i++)
        tally_replace_classes(g_ptr_array_index(tallies, i), replace_class, groups);
}
