#include "format/launch/command_line.h"

#include <argz.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char *const runtimes[] = {"mono", "mono-sgen", "mono-boehm", "cli", "dotnet", NULL};

/* The options of those runtimes whose value is the next word. */
static const char *const options_before_value[] = {
    "--config",       "--depsfile",        "--runtimeconfig",         "--fx-version",
    "--roll-forward", "--additional-deps", "--additionalprobingpath", NULL};

static bool is_one_of(const char *word, const char *const *list)
{
    for (; *list; list++)
        if (strcmp(word, *list) == 0)
            return true;
    return false;
}

static bool is_assembly(const char *word)
{
    const char *ending = strrchr(word, '.');
    return ending && (strcasecmp(ending, ".exe") == 0 || strcasecmp(ending, ".dll") == 0);
}

/* The assembly can only be the first word that is not an option of the runtime. All later words are
 * the program's arguments. */
const char *command_line_assembly(const char *arguments, size_t size)
{
    if (size == 0 || !is_one_of(basename(arguments), runtimes))
        return NULL;
    bool expects_value = false;
    for (const char *word = argz_next(arguments, size, arguments); word;
         word = argz_next(arguments, size, word)) {
        if (expects_value)
            expects_value = false;
        else if (word[0] == '-' || strcmp(word, "exec") == 0)
            expects_value = is_one_of(word, options_before_value);
        else
            return is_assembly(word) ? word : NULL;
    }
    return NULL;
}

char *command_line_program(const char *arguments, size_t size)
{
    const char *assembly = command_line_assembly(arguments, size);
    char *program;
    if (size == 0 || asprintf(&program, "%s%s%s", basename(arguments), assembly ? " " : "",
                              assembly ? basename(assembly) : "") < 0)
        return NULL;
    return program;
}
