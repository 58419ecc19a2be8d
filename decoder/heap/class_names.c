#include "decoder/heap/class_names.h"

#include "decoder/model/order.h"

#include <string.h>

enum {
    COMPARED_LENGTH = 100
};

char *short_class_name(const char *name)
{
    GString *text = g_string_new(NULL);
    gsize word = 0;
    for (; *name; name++) {
        if (*name == '.' && text->len > word &&
            name[1] != '<') { /* a generated class keeps its outer one */
            g_string_truncate(text, word);
            continue;
        }
        g_string_append_c(text, *name);
        if (strchr("<>,[] ", *name))
            word = text->len;
    }
    return g_string_free(text, FALSE);
}

enum form {
    FORM_FULL,
    FORM_SHORT,
    FORM_FULL_OPEN, /* without type arguments */
    FORM_SHORT_OPEN,
    FORM_COUNT
};

/* Nested classes are typed with any of . + and /. */
static char *spell(const char *name, enum form form, gboolean folded)
{
    g_autofree char *whole =
        form == FORM_SHORT || form == FORM_SHORT_OPEN ? short_class_name(name) : g_strdup(name);
    GString *text = g_string_new(NULL);
    int depth = 0;
    for (const char *at = g_strdelimit(whole, "+/", '.'); *at; at++) {
        depth += *at == '<';
        if (!g_ascii_isspace(*at) && (depth == 0 || form < FORM_FULL_OPEN))
            g_string_append_c(text, *at);
        depth -= *at == '>' && depth > 0;
    }
    g_autofree char *spelled = g_string_free(text, FALSE);
    return folded ? g_utf8_casefold(spelled, -1) : g_steal_pointer(&spelled);
}

static const struct symbol *class_at(const struct heap_shot *shot, guint index)
{
    return g_array_index(shot->classes, struct class_total, index).class;
}

GPtrArray *classes_named(const struct heap_shot *shot, const char *typed)
{
    GPtrArray *found = g_ptr_array_new();
    for (int attempt = 0; attempt < 2 * FORM_COUNT && found->len == 0; attempt++) {
        gboolean folded = attempt >= FORM_COUNT;
        g_autofree char *pattern = spell(typed, FORM_FULL, folded);
        for (guint i = 0; i < shot->classes->len; i++) {
            g_autofree char *name =
                spell(class_at(shot, i)->name, (enum form)(attempt % FORM_COUNT), folded);
            if (g_pattern_match_simple(pattern, name))
                g_ptr_array_add(found, (gpointer)class_at(shot, i));
        }
    }
    return found;
}

static guint edit_distance(const char *a, const char *b)
{
    guint row[COMPARED_LENGTH + 1];
    guint length = (guint)strnlen(b, COMPARED_LENGTH);
    for (guint j = 0; j <= length; j++)
        row[j] = j;
    for (guint i = 0; i < COMPARED_LENGTH && a[i]; i++) {
        guint diagonal = row[0]++;
        for (guint j = 1; j <= length; j++) {
            guint best = MIN(MIN(row[j], row[j - 1]) + 1, diagonal + (a[i] != b[j - 1]));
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
    g_autofree char *wanted = spell(typed, FORM_SHORT_OPEN, TRUE);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    for (guint i = 0; i < shot->classes->len; i++) {
        g_autofree char *name = spell(class_at(shot, i)->name, FORM_SHORT_OPEN, TRUE);
        guint distance = edit_distance(wanted, name);
        struct candidate candidate = {strstr(name, wanted) ? MIN(distance, 2) : distance,
                                      class_at(shot, i)};
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, nearer_first);
    GPtrArray *nearest = g_ptr_array_new();
    for (guint i = 0; i < MIN(candidates->len, limit); i++)
        g_ptr_array_add(nearest, (gpointer)g_array_index(candidates, struct candidate, i).class);
    return nearest;
}
