/* Options as a file of environment variables leaves them. */
#ifndef FORMAT_LAUNCH_OPTION_TEXT_H
#define FORMAT_LAUNCH_OPTION_TEXT_H

#include <string.h>

/* Takes off, in place, the space around TEXT and any quotes that enclose all of it: Docker's
 * --env-file keeps those, where a shell and systemd would not. */
static inline void option_text_unwrap(char *text)
{
    static const char space[] = " \t\r\n";
    const char *start = text + strspn(text, space);
    const char *end = strchr(start, '\0');
    while (end > start && strchr(space, end[-1]) && (end - start < 2 || end[-2] != '\\'))
        end--;
    char quote = *start == '"' || *start == '\'' ? *start : '\0';
    const char *closing = quote ? start + 1 : end;
    while (closing < end && *closing != quote)
        closing += *closing == '\\' && closing + 1 < end ? 2 : 1;
    if (closing + 1 == end) {
        start++;
        end--;
    } else {
        quote = '\0';
    }
    for (; start < end; start++)
        if (!quote || start[0] != '\\' || start[1] != quote)
            *text++ = *start;
    *text = '\0';
}

#endif
