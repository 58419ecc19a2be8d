#include "profiler/options/option_list.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Copies from the rest of LIST up to one of STOPS into WORD. Quotes and backslashes protect what
 * they cover; unprotected space around the word is dropped. */
static void take_word(struct option_list *list, const char *stops, char *word)
{
    const char *at = list->rest;
    char *end = word;
    char quote = 0;
    bool follows_semicolon = false;
    list->last_word = NULL;
    list->has_comment = false;
    while (isspace((unsigned char)*at))
        at++;
    for (; *at && (quote || !strchr(stops, *at)); at++) {
        bool protected = quote;
        bool follows_space = end < word; /* `end` stays behind while spaces are copied */
        if ((follows_space || follows_semicolon) && !isspace((unsigned char)*at))
            list->last_word = word;
        list->has_comment |= follows_space && *at == '#';
        follows_semicolon = !quote && *at == ';';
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
    list->rest = at;
    list->has_open_quote = quote;
}

struct option_list option_list_new(const char *text)
{
    return (struct option_list){.rest = text, .name = malloc(strlen(text) + 2)};
}

bool option_list_next(struct option_list *list)
{
    while (list->name && *list->rest) {
        take_word(list, ",=", list->name);
        list->value = list->last_word = NULL;
        if (*list->rest == '=') {
            char *value = strchr(list->name, '\0') + 1;
            list->rest++;
            take_word(list, ",", value);
            list->value = value;
        }
        if (*list->rest == ',')
            list->rest++;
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
