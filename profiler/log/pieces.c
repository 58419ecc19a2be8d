#include "profiler/log/pieces.h"

#include "profiler/clock.h"
#include "profiler/log/log_file.h"
#include "profiler/log/tail.h"
#include "profiler/message.h"
#include "profiler/pool.h"
#include "profiler/quiet_signals.h"
#include "profiler/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static struct {
    struct log_file current;
    struct log_file previous; /* its piece is 0 if there is none */
    char previous_path[PATH_MAX + 32];
    bool begun;
    bool rotates;
    struct clock_pair now;
    uint64_t lost_before; /* the recorder's count when the current piece began */
    uint64_t began_ns;

    atomic_bool failed;
    atomic_bool full;
    _Atomic uint32_t next_first_epoch; /* 0 unless a cut is waiting for its first chunk */
    struct clock_pair next_origin;
} pieces;

static void name_piece(char *path, size_t size, uint64_t piece)
{
    snprintf(path, size, "%s" PIECE_INFIX "%06" PRIu64, pieces.current.output.path, piece);
}

static bool is_piece_of(const char *name, const char *log_name, int folder)
{
    size_t length = strlen(log_name);
    if (strncmp(name, log_name, length) != 0 ||
        strncmp(name + length, PIECE_INFIX, strlen(PIECE_INFIX)) != 0)
        return false;
    const char *number = name + length + strlen(PIECE_INFIX);
    int fd = number[strspn(number, "0123456789")]
                 ? -1
                 : openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    char magic[LOG_MAGIC_SIZE];
    ssize_t size = fd >= 0 ? read(fd, magic, sizeof magic) : -1;
    if (fd >= 0)
        close(fd);
    return size >= 0 && memcmp(magic, LOG_MAGIC, (size_t)size) == 0;
}

/* They belong to the old log that this one replaces. */
static void remove_old_pieces(const char *path)
{
    const char *log_name = basename(path);
    char *folder_path = strndup(path, (size_t)(log_name - path));
    DIR *folder = folder_path ? opendir(folder_path) : NULL;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (is_piece_of(entry->d_name, log_name, dirfd(folder)))
            unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    free(folder_path);
}

static void note_moment(void)
{
    const struct log_file *file = &pieces.current;
    tail_note_moment((struct tail_moment){pieces.now, file->facts.piece, file->facts.first_epoch,
                                          file->lost_events});
}

static void begin_file(struct log_file *file)
{
    const char *path = file->output.path;
    pieces.rotates = settings.rotate_bytes || settings.rotate_ms;
    if (pieces.rotates)
        remove_old_pieces(path);
    struct quiet_signals quiet = quiet_signals_begin();
    log_file_begin(file);
    pieces.begun = true;
    file->facts.has_tail = !file->facts.failure && tail_create(path, file->facts.run);
    log_file_tend(file, true);
    quiet_signals_end(&quiet);
    pieces.now = clock_read_pair();
    note_moment();
}

static bool pieces_start(const struct output *output, const char *options)
{
    (void)options;
    if (!log_files_init())
        return false;
    struct log_file *file = &pieces.current;
    *file = (struct log_file){.output = *output, .facts.piece = 1, .origin = clock_read_pair()};
    if (getrandom(&file->facts.run, sizeof file->facts.run, GRND_NONBLOCK) < 0)
        file->facts.run = clock_ns(CLOCK_REALTIME) ^ (uint64_t)getpid() << 40;
    pieces.began_ns = file->origin.ns;
    if (output->path)
        begin_file(file);
    else if (settings.rotate_bytes || settings.rotate_ms)
        message("%s is no regular file, so it is not rotated; give output= a file's name",
                output->name);
    return true;
}

static void count_losses(void)
{
    pieces.current.lost_events = pool_lost_events() - pieces.lost_before;
}

static void pieces_begin_round(struct clock_pair now)
{
    pieces.now = now;
    if (!pieces.begun)
        log_file_begin(&pieces.current);
    pieces.begun = true;
    count_losses();
    note_moment();
}

static void close_previous(void)
{
    if (pieces.previous.facts.piece && !pieces.previous.ended)
        log_file_end(&pieces.previous, pieces.now);
    if (pieces.previous.facts.piece)
        output_abandon(&pieces.previous.output);
    pieces.previous.facts.piece = 0;
}

/* What a piece could not even count as lost, the next one does. */
static void begin_next_piece(uint32_t first_epoch)
{
    struct log_file *file = &pieces.current;
    char *path = file->output.path;
    close_previous();
    log_file_tend(file, false);
    pieces.lost_before += file->lost_events;
    if (log_file_is_mute(file))
        pieces.lost_before -= file->committed + file->lost_events;

    name_piece(pieces.previous_path, sizeof pieces.previous_path, file->facts.piece);
    if (output_is_at(&file->output, path))
        rename(path, pieces.previous_path);
    pieces.previous = *file;
    pieces.previous.output.path = pieces.previous_path;

    *file = (struct log_file){.output = {.name = file->output.name, .path = path},
                              .facts = {.run = file->facts.run,
                                        .piece = file->facts.piece + 1,
                                        .first_epoch = first_epoch,
                                        .has_tail = file->facts.has_tail},
                              .origin = pieces.next_origin};
    count_losses();
    if (output_create(&file->output)) {
        log_file_begin(file);
    } else {
        file->facts.failure = FAILURE_OTHER;
        log_complain(file->output.name, message_for_errno(errno), "this piece of the log is lost");
    }
    note_moment();
    pieces.began_ns = pieces.next_origin.ns;
    pieces.full = false;
    pieces.next_first_epoch = 0;
}

static void remove_surplus_piece(void)
{
    char path[sizeof pieces.previous_path];
    uint64_t piece = pieces.current.facts.piece;
    if (!settings.kept_pieces || piece <= settings.kept_pieces)
        return;
    if (settings.kept_pieces == 1)
        close_previous();
    name_piece(path, sizeof path, piece - settings.kept_pieces);
    unlink(path);
}

static void pieces_write(struct chunk chunk, const uint8_t *rows, const uint8_t *marks,
                         uint32_t events)
{
    uint32_t next_first_epoch = pieces.next_first_epoch;
    if (next_first_epoch && chunk.epoch >= next_first_epoch) {
        begin_next_piece(next_first_epoch);
        remove_surplus_piece();
    }
    chunk.written = pieces.now;
    if (chunk.epoch >= pieces.current.facts.first_epoch)
        log_file_write(&pieces.current, chunk, rows, marks, events);
    else if (pieces.previous.facts.piece && chunk.epoch >= pieces.previous.facts.first_epoch)
        log_file_write(&pieces.previous, chunk, rows, marks, events);
    else if (settings.kept_pieces != 1)
        pieces.lost_before -= events;
}

static bool pieces_end_round(bool flushed)
{
    struct log_file *file = &pieces.current;
    if (flushed && pieces.previous.facts.piece && !pieces.previous.ended)
        log_file_end(&pieces.previous, pieces.now);
    if (flushed)
        log_file_tend(file, false);
    if (pieces.rotates &&
        ((settings.rotate_bytes && file->produced >= settings.rotate_bytes) ||
         (settings.rotate_ms && pieces.now.ns >= pieces.began_ns + settings.rotate_ms * NS_PER_MS)))
        pieces.full = true;
    pieces.failed = file->facts.failure;
    return pieces.rotates || !log_file_is_mute(file);
}

static void pieces_end(void)
{
    close_previous();
    count_losses();
    log_file_end(&pieces.current, pieces.now);
    tail_remove();
}

static void pieces_close(void)
{
    output_close(&pieces.current.output);
}

static void pieces_abandon(void)
{
    output_abandon(&pieces.current.output);
    if (pieces.previous.facts.piece)
        output_abandon(&pieces.previous.output);
}

const struct log_sink pieces_sink = {500 * NS_PER_MS,  pieces_start,  pieces_begin_round,
                                     pieces_end_round, pieces_write,  pieces_end,
                                     pieces_close,     pieces_abandon};

bool pieces_have_failed(void)
{
    return pieces.failed;
}

bool pieces_rotate(void)
{
    return pieces.rotates;
}

bool pieces_are_full(void)
{
    return !pieces.next_first_epoch && pieces.full;
}

void pieces_cut_before(uint32_t epoch)
{
    pieces.next_origin = clock_read_pair();
    pieces.next_first_epoch = epoch;
}
