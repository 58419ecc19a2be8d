#include "format/launch/command_line.h"

#include <glib.h>
#include <string.h>

/* A | stands between the words. */
static void test_program(void)
{
    static const char *const cases[][2] = {
        {"/usr/bin/mono|--debug|/opt/app.exe|private.dll", "mono app.exe"},
        {"mono-sgen|--config|other.dll|App.EXE", "mono-sgen App.EXE"},
        {"mono|My Tools/My App.exe", "mono My App.exe"},
        {"mono|service|--login|user:private@host.exe", "mono"},
        {"mono|--config|--config|app.exe", "mono app.exe"},
        {"mono", "mono"},
        {"dotnet|exec|--depsfile|app.deps.json|--roll-forward|Major|app.dll|x", "dotnet app.dll"},
        {"dotnet|run|--|private.dll", "dotnet"},
        {"/opt/My Tools/app|private.dll", "app"},
        {"monolith|private.exe", "monolith"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *words = g_strdelimit(g_strdup(cases[i][0]), "|", '\0');
        g_autofree char *program = command_line_program(words, strlen(cases[i][0]) + 1);
        g_assert_cmpstr(program, ==, cases[i][1]);
    }
    g_assert_null(command_line_program(NULL, 0));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/command_line/program", test_program);
    return g_test_run();
}
