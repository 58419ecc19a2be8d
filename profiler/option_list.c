#include "profiler/option_list.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Copies from *TEXT up to one of STOPS into WORD. Quotes and backslashes protect what they cover;
 * unprotected space around the word is dropped. LAST_WORD is set to what follows the last such
 * space within it. Fails on a quote that is not closed. */
static bool take_word(const char **text, const char *stops, char *word, const char **last_word)
{
    const char *at = *text;
    char *end = word;
    char quote = 0;
    *last_word = NULL;
    while (isspace((unsigned char)*at))
        at++;
    for (; *at && (quote || !strchr(stops, *at)); at++) {
        bool protected = quote;
        if (end < word && !isspace((unsigned char)*at))
            *last_word = word;
        if (*at == '\\' && at[1]) {
            *word++ = *++at;
            protected = true;
        } else if (*at == quote) {
            quote = 0;
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else {
            *word++ = *at;
        }
        if (protected || !isspace((unsigned char)*at))
            end = word;
    }
    *end = '\0';
    *text = at;
    return !quote;
}

struct option_list option_list_new(const char *text)
{
    return (struct option_list){.rest = text, .name = malloc(strlen(text) + 2)};
}

bool option_list_next(struct option_list *list)
{
    while (list->name && *list->rest) {
        list->has_open_quote = !take_word(&list->rest, ",=", list->name, &list->last_word);
        list->value = list->last_word = NULL;
        if (*list->rest == '=') {
            char *value = strchr(list->name, '\0') + 1;
            list->rest++;
            list->has_open_quote = !take_word(&list->rest, ",", value, &list->last_word);
            list->value = value;
        }
        list->rest += *list->rest == ',';
        if (*list->name || list->value || list->has_open_quote)
            return true;
    }
    return false;
}

bool parse_number(const char *text, uint32_t limit, uint32_t *number)
{
    if (!text)
        return false;
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value > limit)
        return false;
    *number = (uint32_t)value;
    return true;
}

bool parse_hertz(const char *text, uint32_t *hertz)
{
    const char *slash = strchr(text, '/');
    return parse_number(slash ? slash + 1 : text, HERTZ_LIMIT, hertz) && *hertz > 0;
}
