#include "profiler/log/earlier_logs.h"

#include "format/facts.h"
#include "format/files/log_kind.h"
#include "format/files/tail_file.h"
#include "format/tail.h"
#include "profiler/base/quiet_signals.h"
#include "profiler/buffers/stale_tails.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EARLIER_INFIX ".earlier-"

enum {
    NAME_SIZE = PATH_MAX + 32
};

static char *moved_to;

struct earlier_log earlier_log_inspect(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (struct earlier_log){0};
    uint8_t opening[LOG_OPENING_SIZE];
    ssize_t opening_size = read(fd, opening, sizeof opening);
    struct log_facts facts;
    struct ending ending;
    struct earlier_log log = {
        .is_piece = opening_size > 0 &&
                    facts_read_from_start(&facts, opening, (size_t)opening_size) && facts.piece > 1,
        .ended_cleanly = log_read_ending(path, &ending) && ending.cause != ENDING_EXCEPTION};
    close(fd);
    return log;
}

bool earlier_log_is_kept(struct earlier_log log, bool rotates)
{
    return rotates || log.is_piece || !log.ended_cleanly;
}

/* The range of N among the logs that are named PATH, INFIX and N. */
static struct piece_range find_numbered(const char *path, const char *infix)
{
    struct piece_range range = {0};
    const char *log_name = basename(path);
    size_t length = strlen(log_name);
    char *folder_path = strndup(path, (size_t)(log_name - path));
    DIR *folder = folder_path ? opendir(folder_path) : NULL;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, log_name, length) != 0 ||
            strncmp(entry->d_name + length, infix, strlen(infix)) != 0)
            continue;
        const char *digits = entry->d_name + length + strlen(infix);
        char *end;
        uint64_t number = strtoull(digits, &end, 10);
        if (!isdigit((unsigned char)*digits) || *end || number == 0 || number > UINT32_MAX)
            continue;
        range.oldest = range.oldest && range.oldest < number ? range.oldest : number;
        range.newest = range.newest > number ? range.newest : number;
    }
    if (folder)
        closedir(folder);
    free(folder_path);
    return range;
}

struct piece_range earlier_pieces(const char *path)
{
    return find_numbered(path, PIECE_INFIX);
}

void piece_name(char *name, size_t size, const char *path, uint64_t number)
{
    snprintf(name, size, "%s" PIECE_INFIX "%06" PRIu64, path, number);
}

static bool starts_like_log(const char *path)
{
    char magic[LOG_MAGIC_SIZE];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, magic, sizeof magic);
    close(fd);
    return size >= 0 && memcmp(magic, LOG_MAGIC, (size_t)size) == 0;
}

void piece_remove(const char *path, uint64_t number)
{
    char name[NAME_SIZE + sizeof TAIL_SUFFIX];
    piece_name(name, NAME_SIZE, path, number);
    if (!starts_like_log(name))
        return;
    unlink(name);
    memcpy(strchr(name, '\0'), TAIL_SUFFIX, sizeof TAIL_SUFFIX);
    stale_tail_remove(name);
}

/* The tail file is moved first. Another process that found it there without its log would take it
 * for a stale one, and remove it. */
static bool move_with_tail(const char *from_log, const char *to_log)
{
    char from[NAME_SIZE + sizeof TAIL_SUFFIX];
    char to[sizeof from];
    snprintf(from, sizeof from, "%s" TAIL_SUFFIX, from_log);
    snprintf(to, sizeof to, "%s" TAIL_SUFFIX, to_log);
    bool has_tail = rename(from, to) == 0;
    bool moved = rename(from_log, to_log) == 0;
    int failure = errno;
    struct quiet_signals quiet = quiet_signals_begin();
    if (has_tail && moved)
        tail_file_move_to_disk(to);
    else if (has_tail)
        rename(to, from);
    quiet_signals_end(&quiet);
    errno = failure;
    return moved;
}

bool earlier_log_move_aside(const char *path, struct earlier_log log, bool rotates)
{
    char name[NAME_SIZE];
    if (rotates || log.is_piece)
        piece_name(name, sizeof name, path, earlier_pieces(path).newest + 1);
    else
        snprintf(name, sizeof name, "%s" EARLIER_INFIX "%" PRIu64, path,
                 find_numbered(path, EARLIER_INFIX).newest + 1);
    if (log.ended_cleanly)
        return rename(path, name) == 0;
    if (!move_with_tail(path, name))
        return false;
    free(moved_to);
    moved_to = strdup(name);
    return true;
}

void earlier_log_forget(void)
{
    free(moved_to);
    moved_to = NULL;
}

const char *earlier_log_new_name(void)
{
    return moved_to;
}
