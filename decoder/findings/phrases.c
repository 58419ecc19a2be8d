#include "decoder/findings/phrases.h"

#include "decoder/outputs/names.h"

struct figure as_percent(double share)
{
    struct figure figure = {"under 1%"};
    if (share >= 0.01)
        g_snprintf(figure.text, sizeof figure.text, "%.0f%%", 100 * MIN(share, 1));
    return figure;
}

char *place_phrase(const struct symbol *method, const struct location *line)
{
    g_autofree char *name = name_without_namespace(method);
    GString *place = g_string_new(name);
    append_whereabouts(place, method, line);
    return g_string_free(place, FALSE);
}

char *beneath_phrase(const struct culprit *culprit)
{
    if (!culprit->beneath || culprit->beneath_weight < culprit->weight / 4)
        return g_strdup("");
    g_autofree char *name = name_without_namespace(culprit->beneath);
    const char *extent = culprit->beneath_weight >= culprit->weight / 10 * 9 ? ""
                         : culprit->beneath_weight > culprit->weight / 2     ? ", mostly"
                                                                             : ", partly";
    return g_strdup_printf("%s in %s", extent, name);
}

char *class_phrase(const struct symbol *class, const char *fallback)
{
    return class ? name_without_namespace(class) : g_strdup(fallback);
}

char *process_phrase(const GPtrArray *recordings, const struct recording *recording)
{
    g_autofree char *program = recordings->len > 1 ? recording_program(recording) : NULL;
    return program && *program ? g_strconcat(" in ", program, NULL) : g_strdup("");
}
