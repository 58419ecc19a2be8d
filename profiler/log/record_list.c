#include "profiler/log/record_list.h"

#include "format/launch/record_list.h"
#include "profiler/base/message.h"
#include "profiler/base/quiet_signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

int record_list_open(bool *first)
{
    const char *path = secure_getenv(RECORD_LIST_VARIABLE);
    int list = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW) : -1;
    /* A list that is gone belonged to a command that this process has outlived. */
    *first = !path || (list >= 0 && flock(list, LOCK_EX) == 0 && lseek(list, 0, SEEK_END) == 0);
    return list;
}

bool record_list_has(const char *log_path)
{
    const char *path = secure_getenv(RECORD_LIST_VARIABLE);
    FILE *list = path ? fopen(path, "re") : NULL;
    if (!list)
        return false;
    char *entry = NULL;
    bool found = false;
    for (size_t capacity = 0; !found && getdelim(&entry, &capacity, '\0', list) > 0;)
        found = strcmp(entry, log_path) == 0;
    free(entry);
    fclose(list);
    return found;
}

void record_list_append(int list, const struct checked_fd *log)
{
    if (list < 0)
        return;
    const char *log_path = "";
    if (log)
        log_path = log->path && log->name[0] != '/' ? log->path : log->name;
    struct quiet_signals quiet = quiet_signals_begin();
    if (write(list, log_path, strlen(log_path) + 1) < 0)
        message("cannot tell `logprof record` about %s: %s", log_path, message_for_errno(errno));
    quiet_signals_end(&quiet);
}

void record_list_close(int list)
{
    if (list >= 0)
        close(list);
}

void record_list_note_refusal(void)
{
    bool is_first;
    int list = record_list_open(&is_first);
    record_list_append(list, NULL);
    record_list_close(list);
}
