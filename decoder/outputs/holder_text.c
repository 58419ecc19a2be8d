#include "decoder/outputs/holder_text.h"

#include "decoder/outputs/names.h"

char *holder_activity(const struct lock_holder *holder)
{
    if (holder->wait)
        return g_strdup(holder->wait);
    return holder->callee ? name_without_namespace(holder->callee) : g_strdup("its own code");
}

char *describe_holder(const struct lock_holder *holder)
{
    GString *text = g_string_new(NULL);
    append_method_at(text, holder->method, holder->line);
    g_autofree char *activity = holder_activity(holder);
    if (holder->method->role == ROLE_PROGRAM || holder->wait || holder->callee)
        g_string_append_printf(text, ", in %s", activity);
    return g_string_free(text, FALSE);
}
