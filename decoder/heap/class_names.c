#include "decoder/heap/class_names.h"

#include "decoder/model/order.h"

#include <string.h>

enum {
    COMPARED_LENGTH = 100,  /* edit distances look at no more of a name */
    SUBSTRING_DISTANCE = 2, /* a name that contains the typed text counts as at least this near */
};

char *short_class_name(const char *name)
{
    GString *text = g_string_new(NULL);
    gsize word_start = 0;
    for (; *name; name++) {
        /* The name of a generated class starts with '<', and keeps that of its outer class. A
         * digit follows the dots of a version. */
        if (*name == '.' && text->len > word_start && name[1] != '<' && !g_ascii_isdigit(name[1])) {
            g_string_truncate(text, word_start);
            continue;
        }
        g_string_append_c(text, *name);
        if (strchr("<>,[] :", *name))
            word_start = text->len;
    }
    return g_string_free(text, FALSE);
}

/* The ways to write a class's name, in the order in which they are tried: with or without its
 * namespace, and with or without its type arguments. */
enum name_form {
    FORM_FULL,
    FORM_SHORT,
    FORM_FULL_NO_ARGUMENTS,
    FORM_SHORT_NO_ARGUMENTS,
    FORM_COUNT
};

/* Rewrites NAME for comparison. Spaces are dropped, and '+' and '/' become '.', because people type
 * any of the three before a nested class. The caller frees the result. */
static char *normalize_name(const char *name, enum name_form form, gboolean ignore_case)
{
    gboolean is_short = form == FORM_SHORT || form == FORM_SHORT_NO_ARGUMENTS;
    gboolean keeps_arguments = form == FORM_FULL || form == FORM_SHORT;
    g_autofree char *whole = is_short ? short_class_name(name) : g_strdup(name);
    GString *text = g_string_new(NULL);
    int depth = 0;
    for (const char *at = g_strdelimit(whole, "+/", '.'); *at; at++) {
        if (*at == '<')
            depth++;
        if (!g_ascii_isspace(*at) && (depth == 0 || keeps_arguments))
            g_string_append_c(text, *at);
        if (*at == '>' && depth > 0)
            depth--;
    }
    g_autofree char *normalized = g_string_free(text, FALSE);
    return ignore_case ? g_utf8_casefold(normalized, -1) : g_steal_pointer(&normalized);
}

static const struct symbol *class_at(const struct heap_shot *shot, guint index)
{
    return g_array_index(shot->classes, struct class_total, index).class;
}

/* SPELLING is one of the names of CLASS. The pattern may leave out the label at its end. */
static gboolean name_matches(const char *pattern, const char *spelling, const struct symbol *class,
                             enum name_form form, gboolean ignore_case)
{
    g_autofree char *bare = g_strndup(spelling, strlen(spelling) - strlen(symbol_label(class)));
    g_autofree char *name = normalize_name(bare, form, ignore_case);
    g_autofree char *label = normalize_name(symbol_label(class), FORM_FULL, ignore_case);
    g_autofree char *labelled = g_strconcat(name, label, NULL);
    return g_pattern_match_simple(pattern, name) || g_pattern_match_simple(pattern, labelled);
}

/* Tries each form of the names in turn, and adds to FOUND the matches of the first that has any. */
static void find_matches(GPtrArray *found, const struct heap_shot *shot, const char *typed,
                         gboolean ignore_case)
{
    g_autofree char *pattern = normalize_name(typed, FORM_FULL, ignore_case);
    for (enum name_form form = FORM_FULL; form < FORM_COUNT && found->len == 0; form++) {
        for (guint i = 0; i < shot->classes->len; i++) {
            const struct symbol *class = class_at(shot, i);
            if (name_matches(pattern, class->name, class, form, ignore_case) ||
                (class->source_name != class->name &&
                 (name_matches(pattern, class->source_name, class, form, ignore_case) ||
                  name_matches(pattern, class->distinct_name, class, form, ignore_case))))
                g_ptr_array_add(found, (gpointer) class);
        }
    }
}

GPtrArray *classes_named(const struct heap_shot *shot, const char *typed)
{
    GPtrArray *found = g_ptr_array_new();
    find_matches(found, shot, typed, FALSE);
    if (found->len == 0)
        find_matches(found, shot, typed, TRUE);
    return found;
}

/* The Levenshtein distance, computed with one row of its table at a time. */
static guint edit_distance(const char *a, const char *b)
{
    guint row[COMPARED_LENGTH + 1];
    guint length = (guint)strnlen(b, COMPARED_LENGTH);
    for (guint j = 0; j <= length; j++)
        row[j] = j;
    for (guint i = 0; i < COMPARED_LENGTH && a[i]; i++) {
        guint diagonal = row[0]++;
        for (guint j = 1; j <= length; j++) {
            guint by_substitution = a[i] == b[j - 1] ? diagonal : diagonal + 1;
            guint by_insertion_or_deletion = MIN(row[j], row[j - 1]) + 1;
            guint best = MIN(by_substitution, by_insertion_or_deletion);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[length];
}

struct candidate {
    guint distance;
    const struct symbol *class;
};

DEFINE_ORDER(nearer_first, candidate, distance, ASCENDING)

GPtrArray *nearest_classes(const struct heap_shot *shot, const char *typed, guint limit)
{
    g_autofree char *wanted = normalize_name(typed, FORM_SHORT_NO_ARGUMENTS, TRUE);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    for (guint i = 0; i < shot->classes->len; i++) {
        g_autofree char *name =
            normalize_name(class_at(shot, i)->source_name, FORM_SHORT_NO_ARGUMENTS, TRUE);
        guint distance = edit_distance(wanted, name);
        if (strstr(name, wanted))
            distance = MIN(distance, SUBSTRING_DISTANCE);
        struct candidate candidate = {distance, class_at(shot, i)};
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, nearer_first);
    GPtrArray *nearest = g_ptr_array_new();
    for (guint i = 0; i < MIN(candidates->len, limit); i++)
        g_ptr_array_add(nearest, (gpointer)g_array_index(candidates, struct candidate, i).class);
    return nearest;
}
