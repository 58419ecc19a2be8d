#include "format/log_kind.h"

#include "format/chunk.h"
#include "format/mlpd.h"

#include <string.h>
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
