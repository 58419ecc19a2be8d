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

/* The copy gets the original's owner, because `record` may run as root and the program as another
 * user. */
static bool copy_file(int from, const struct stat *status, int to)
{
    if (disk_room_at(to).usable < (uint64_t)status->st_size ||
        (status->st_uid != geteuid() && fchown(to, status->st_uid, status->st_gid) != 0))
        return false;
    ssize_t copied;
    do {
        copied = sendfile(to, from, NULL, (size_t)status->st_size);
    } while (copied > 0);
    return copied == 0;
}

/* Copies FROM to a temporary file, and renames that to PATH. The link is checked again first,
 * because a restarted program may have replaced it during the copy. */
static bool replace_by_copy(const char *path, const char *target, int from,
                            const struct stat *status)
{
    char *draft;
    const char *name = basename(path);
    if (asprintf(&draft, "%.*s.%s.XXXXXX", (int)(name - path), path, name) < 0)
        return false;
    int to = mkostemp(draft, O_CLOEXEC);
    bool replaced = false;
    if (to >= 0) {
        bool copied = copy_file(from, status, to);
        bool closed = close(to) == 0;
        if (copied && closed && tail_file_links_to(path, target))
            replaced = rename(draft, path) == 0;
        if (!replaced)
            unlink(draft);
    }
    free(draft);
    return replaced;
}

/* Without this test, a link could make `record` copy and remove the file of another user. */
static bool is_file_of_link_owner(const char *link_path, const struct stat *file)
{
    struct stat link;
    return S_ISREG(file->st_mode) && lstat(link_path, &link) == 0 && link.st_uid == file->st_uid;
}

void tail_file_move_to_disk(const char *path)
{
    char target[TAIL_MEMORY_PATH_SIZE];
    if (!tail_file_read_link(path, target))
        return;
    int from = open(target, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (from < 0)
        return;
    struct stat status;
    bool is_abandoned = fstat(from, &status) == 0 && is_file_of_link_owner(path, &status) &&
                        !tail_file_is_locked(from);
    if (is_abandoned && replace_by_copy(path, target, from, &status))
        unlink(target);
    close(from);
}
