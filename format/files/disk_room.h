/* How much of a disk a log and its tail file may still take. The rest is for the program. */
#ifndef FORMAT_FILES_DISK_ROOM_H
#define FORMAT_FILES_DISK_ROOM_H

#include <stdint.h>
#include <sys/vfs.h>

struct disk_room {
    uint64_t usable;
    uint64_t reserve; /* a tenth of the disk, or 128 MiB if that is less */
};

/* If the file system does not report its size, there is no limit. */
static inline struct disk_room disk_room_at(int fd)
{
    const uint64_t largest_reserve = 128 << 20;
    struct statfs disk;
    if (fstatfs(fd, &disk) != 0 || disk.f_blocks == 0)
        return (struct disk_room){UINT64_MAX, 0};
    uint64_t tenth = disk.f_blocks * (uint64_t)disk.f_bsize / 10;
    uint64_t reserve = tenth < largest_reserve ? tenth : largest_reserve;
    uint64_t available = disk.f_bavail * (uint64_t)disk.f_bsize;
    return (struct disk_room){available > reserve ? available - reserve : 0, reserve};
}

#endif
