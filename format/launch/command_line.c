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
    while (*list && strcmp(word, *list) != 0)
        list++;
    return *list;
}

static bool is_assembly(const char *word)
{
    const char *ending = strrchr(word, '.');
    return ending && (strcasecmp(ending, ".exe") == 0 || strcasecmp(ending, ".dll") == 0);
}

/* Only the first word that is not the runtime's own can be it. The rest are arguments. */
const char *command_line_assembly(const char *arguments, size_t size)
{
    if (size == 0 || !is_one_of(basename(arguments), runtimes))
        return NULL;
    bool is_value = false;
    for (const char *word = arguments; (word = argz_next(arguments, size, word));) {
        if (!is_value && word[0] != '-' && strcmp(word, "exec") != 0)
            return is_assembly(word) ? word : NULL;
        is_value = !is_value && is_one_of(word, options_before_value);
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
