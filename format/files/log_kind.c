#include "format/files/log_kind.h"

#include "format/chunk.h"
#include "format/mlpd/mlpd.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum log_kind log_kind_at(const char *path)
{
    gzFile file = gzopen(path, "re");
    if (!file)
        return LOG_KIND_OTHER;
    uint8_t start[LOG_MAGIC_SIZE] = {0};
    int size = gzread(file, start, sizeof start);
    bool is_plain = gzdirect(file);
    gzclose(file);
    if (is_plain && size == 0)
        return LOG_KIND_EMPTY;
    if (is_plain && size > 0 && memcmp(start, LOG_MAGIC, (size_t)size) == 0)
        return LOG_KIND_LOGPROF;
    return memcmp(start, MLPD_MAGIC, MLPD_MAGIC_SIZE) == 0 ? LOG_KIND_MLPD : LOG_KIND_OTHER;
}

static bool has_end_marker(int fd, size_t payload_size, struct ending *ending)
{
    uint8_t bytes[CHUNK_HEADER_SIZE + ENDING_SIZE];
    ssize_t marker_size = (ssize_t)(CHUNK_HEADER_SIZE + payload_size);
    struct chunk chunk;
    if (lseek(fd, -marker_size, SEEK_END) < 0 ||
        read(fd, bytes, (size_t)marker_size) != marker_size || !chunk_read_header(&chunk, bytes) ||
        chunk.kind != CHUNK_END)
        return false;
    *ending = ending_decode((struct wire_input){bytes + CHUNK_HEADER_SIZE, bytes + marker_size});
    return true;
}

bool log_read_ending(const char *path, struct ending *ending)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    /* The end marker of a piece that another one follows has no payload. */
    bool has_ended = has_end_marker(fd, ENDING_SIZE, ending) || has_end_marker(fd, 0, ending);
    close(fd);
    return has_ended;
}
