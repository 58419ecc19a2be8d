/* namer OPTIONS TEXT COUNT: the thread "thread TEXT" calls "method TEXT" once, which allocates
 * COUNT objects of "class TEXT", of 16 bytes each. TEXT may be any bytes. */
#include "include/logprof.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 4 || logprof_start("namer", argv[1]) != LOGPROF_OK)
        return 2;
    char name[256];
    const struct logprof_definition definition = {.size = sizeof definition, .name = name};
    snprintf(name, sizeof name, "thread %s", argv[2]);
    logprof_define_thread(name);
    snprintf(name, sizeof name, "method %s", argv[2]);
    const logprof_method *method = logprof_define_method(&definition);
    snprintf(name, sizeof name, "class %s", argv[2]);
    const logprof_class *class = logprof_define_class(&definition);

    logprof_enter(method);
    for (long count = strtol(argv[3], NULL, 10); count > 0; count--)
        logprof_allocation(class, 16);
    logprof_leave(method);
    return 0;
}
