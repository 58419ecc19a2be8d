/* Where our programs find the module: relative to themselves, so an installed tree can be moved. */
#ifndef FORMAT_LAUNCH_MODULE_FOLDER_H
#define FORMAT_LAUNCH_MODULE_FOLDER_H

#include "paths.h"

#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* Looks for FILE in the module's folder of the build tree and then of the installed tree, and sets
 * PATH. If it is in neither, this returns false, and PATH is where it would be installed. */
static inline bool find_in_module_folder(const char *file, char path[static PATH_MAX])
{
    static const char *const folders[] = {MODULE_FOLDER_IN_BUILD, MODULE_FOLDER_FROM_BINDIR};
    char program[PATH_MAX] = "";
    const char *home =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? dirname(program) : BINDIR;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (snprintf(path, PATH_MAX, "%s/%s/%s", home, folders[i], file) < PATH_MAX &&
            access(path, F_OK) == 0)
            return true;
    return false;
}

#endif
