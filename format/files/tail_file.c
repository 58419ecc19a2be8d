#include "format/files/tail_file.h"

#include "format/files/disk_room.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

bool tail_file_read_link(const char *path, char target[TAIL_MEMORY_PATH_SIZE])
{
    static const char start[] = TAIL_MEMORY_FOLDER "/" TAIL_MEMORY_PREFIX;
    ssize_t size = readlink(path, target, TAIL_MEMORY_PATH_SIZE - 1);
    target[size > 0 ? size : 0] = '\0';
    return strncmp(target, start, strlen(start)) == 0 && !strchr(target + strlen(start), '/');
}

bool tail_file_links_to(const char *path, const char *memory_path)
{
    char target[TAIL_MEMORY_PATH_SIZE];
    return tail_file_read_link(path, target) && strcmp(target, memory_path) == 0;
}

bool tail_file_is_locked(int fd)
{
    struct flock lock = {.l_type = F_RDLCK};
    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* `record` may run as root, and the program as another user. */
static bool copy_file(int from, const struct stat *status, int to)
{
    if (disk_room_at(to).usable < (uint64_t)status->st_size ||
        (status->st_uid != geteuid() && fchown(to, status->st_uid, status->st_gid) != 0))
        return false;
    ssize_t copied;
    while ((copied = sendfile(to, from, NULL, (size_t)status->st_size)) > 0)
        continue;
    return copied == 0;
}

/* A restart may have given the name to a new link during the copy. */
static bool replace_by_copy(const char *path, const char *target, int from,
                            const struct stat *status)
{
    char *draft;
    const char *name = basename(path);
    if (asprintf(&draft, "%.*s.%s.XXXXXX", (int)(name - path), path, name) < 0)
        return false;
    int to = mkostemp(draft, O_CLOEXEC);
    bool copied = to >= 0 && copy_file(from, status, to);
    bool replaced = to >= 0 && close(to) == 0 && copied && tail_file_links_to(path, target) &&
                    rename(draft, path) == 0;
    if (to >= 0 && !replaced)
        unlink(draft);
    free(draft);
    return replaced;
}

void tail_file_settle(const char *path)
{
    char target[TAIL_MEMORY_PATH_SIZE];
    int from = tail_file_read_link(path, target)
                   ? open(target, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                   : -1;
    if (from < 0)
        return;
    struct stat link;
    struct stat status;
    if (fstat(from, &status) == 0 && S_ISREG(status.st_mode) && lstat(path, &link) == 0 &&
        link.st_uid == status.st_uid && !tail_file_is_locked(from) &&
        replace_by_copy(path, target, from, &status))
        unlink(target);
    close(from);
}
