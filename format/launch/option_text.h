/* Cleans up options that come from a file of environment variables. */
#ifndef FORMAT_LAUNCH_OPTION_TEXT_H
#define FORMAT_LAUNCH_OPTION_TEXT_H

#include <stdbool.h>
#include <string.h>

/* Whether the text from START up to END is one quoted string. A backslash escapes a quote. */
static inline bool option_text_is_quoted(const char *start, const char *end)
{
    if (*start != '"' && *start != '\'')
        return false;
    const char *at = start + 1;
    while (at < end && *at != *start) {
        if (*at == '\\' && at + 1 < end)
            at++;
        at++;
    }
    return at + 1 == end;
}

/* Removes, in place, the white space around TEXT and any quotes that enclose all of it. Docker's
 * --env-file leaves those in a value, while a shell and systemd remove them. */
static inline void option_text_unwrap(char *text)
{
    static const char space[] = " \t\r\n";
    const char *start = text + strspn(text, space);
    const char *end = strchr(start, '\0');
    while (end > start && strchr(space, end[-1])) {
        bool is_escaped = end - start >= 2 && end[-2] == '\\';
        if (is_escaped)
            break;
        end--;
    }
    bool is_quoted = option_text_is_quoted(start, end);
    char quote = *start;
    if (is_quoted) {
        start++;
        end--;
    }
    for (; start < end; start++) {
        bool escapes_quote = is_quoted && start[0] == '\\' && start[1] == quote;
        if (!escapes_quote)
            *text++ = *start;
    }
    *text = '\0';
}

#endif
