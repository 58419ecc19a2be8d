#include "profiler/log/pieces.h"

#include "profiler/base/clock.h"
#include "profiler/base/message.h"
#include "profiler/base/quiet_signals.h"
#include "profiler/base/random_id.h"
#include "profiler/buffers/pool.h"
#include "profiler/buffers/tail.h"
#include "profiler/log/earlier_logs.h"
#include "profiler/log/log_file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    THREAD_OVERHEAD = 256 /* bytes that a thread's move to a new epoch may cost */
};

/* A quota refuses writes although the disk has room, so the tries to resume grow rarer. */
#define FIRST_RETRY_NS (250 * NS_PER_MS)
#define LAST_RETRY_NS (60 * NS_PER_SECOND)

static struct pieces {
    uint64_t rotate_bytes; /* these three are as in the options */
    uint64_t rotate_ms;
    uint32_t kept_pieces;

    struct log_file current;
    struct log_file previous; /* its piece is 0 if there is none */
    char previous_path[PATH_MAX + 32];
    char draft_path[PATH_MAX + 32]; /* hidden, so that LOG* never has a file without its opening */
    bool begun;
    bool rotates;
    bool is_restating;
    struct clock_pair now;
    uint64_t lost_before; /* the recorder's count when the current piece began */
    uint64_t began_ns;
    uint64_t began_size;   /* not 0 after a rotation that failed */
    uint64_t overhead;     /* the bytes that the rotation itself has caused */
    uint64_t oldest_piece; /* the number in its name */

    /* A gap is a stretch of events that could not be written. The later rows of its epochs may
     * depend on definitions in it, so they are counted as lost too. */
    uint64_t *gap_count;        /* the member of current.facts that counts the last gap's events */
    uint32_t first_whole_epoch; /* the first since that gap */
    bool has_lost_tail;         /* and no epoch has begun since */
    bool has_new_facts;
    uint64_t resumed_ns;
    uint64_t retry_ns;
    atomic_bool can_resume;
    _Atomic uint32_t resume_epoch; /* 0 unless it is waiting for its first chunk */

    atomic_bool failed;
    atomic_bool full;
    _Atomic uint32_t next_first_epoch; /* 0 unless the next piece is waiting for its first chunk */
    struct clock_pair next_origin;
    uint32_t next_threads;
} pieces;

static void note_checkpoint(void)
{
    const struct log_file *file = &pieces.current;
    tail_note_checkpoint((struct tail_checkpoint){pieces.now, file->facts.piece,
                                                  file->facts.first_epoch, file->lost_events});
}

static void close_previous(void)
{
    if (pieces.previous.facts.piece && !pieces.previous.ended)
        log_file_end(&pieces.previous, pieces.now, NULL);
    if (pieces.previous.facts.piece)
        checked_fd_abandon(&pieces.previous.output);
    pieces.previous.facts.piece = 0;
}

/* Leaves KEPT files once this run's piece NEWEST has begun. Those of earlier runs count too. */
static void remove_surplus_pieces(uint64_t newest, uint64_t kept)
{
    const struct log_file *file = &pieces.current;
    if (kept == 1)
        close_previous();
    for (; kept && pieces.oldest_piece + kept <= file->facts.earlier_pieces + newest;
         pieces.oldest_piece++)
        piece_remove(file->output.path, pieces.oldest_piece);
}

/* Even under keep=1, the log of a crash outlasts the restart, until the first rotation. */
static void count_earlier_pieces(struct log_file *file)
{
    struct piece_range earlier = earlier_pieces(file->output.path);
    file->facts.earlier_pieces = earlier.newest;
    pieces.oldest_piece = earlier.oldest ? earlier.oldest : 1;
    bool keeps_crash_log = pieces.kept_pieces == 1 && earlier_log_new_name();
    remove_surplus_pieces(1, keeps_crash_log ? 2 : pieces.kept_pieces);
}

static void begin_file(struct log_file *file, const struct options *options)
{
    const char *path = file->output.path;
    file->is_piece = pieces.rotates = options_rotate(options);
    snprintf(pieces.draft_path, sizeof pieces.draft_path, "%.*s.%s.next-piece",
             (int)(basename(path) - path), path, basename(path));
    if (pieces.rotates)
        count_earlier_pieces(file);
    struct quiet_signals quiet = quiet_signals_begin();
    log_file_begin(file);
    pieces.begun = true;
    bool is_sampling = options->sample_hertz || options->wall_sample_hertz;
    file->facts.has_tail = !file->facts.failure && tail_create(path, file->facts.run, is_sampling);
    log_file_refresh(file, true);
    quiet_signals_end(&quiet);
    pieces.now = clock_read_pair();
    note_checkpoint();
}

static bool pieces_start(const struct checked_fd *output, const struct options *options)
{
    pieces = (struct pieces){.rotate_bytes = options->rotate_bytes,
                             .rotate_ms = options->rotate_ms,
                             .kept_pieces = options->kept_pieces};
    struct log_file *file = &pieces.current;
    *file = (struct log_file){.output = *output,
                              .facts = {.run = random_id(), .piece = 1, .lag_ms = LOG_LAG_MS},
                              .origin = clock_read_pair()};
    if (!log_files_init())
        return false;
    pieces.began_ns = file->origin.ns;
    if (output->path)
        begin_file(file, options);
    else if (options_rotate(options))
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
    note_checkpoint();
}

/* On a full disk, removes now what keep= would remove once the next piece has begun. */
static void make_room(void)
{
    struct log_file *file = &pieces.current;
    remove_surplus_pieces(file->facts.piece + 1, pieces.kept_pieces);
    if (pieces.kept_pieces != 1 || !checked_fd_is_at(&file->output, file->output.path) ||
        unlink(file->output.path) != 0)
        return;
    checked_fd_abandon(&file->output);
    file->facts.failure = FAILURE_NO_SPACE;
}

static void discard_draft(struct log_file *draft)
{
    checked_fd_abandon(&draft->output);
    unlink(pieces.draft_path);
}

/* Writes the opening of the next piece under a hidden name. If the old file could not record its
 * count of lost events, that is added to the new file's. */
static bool write_draft(struct log_file *draft, uint32_t first_epoch)
{
    const struct log_file *file = &pieces.current;
    *draft = (struct log_file){
        .output = {.name = file->output.name, .path = pieces.draft_path},
        .facts = {.run = file->facts.run,
                  .piece = file->facts.piece + 1,
                  .first_epoch = first_epoch,
                  .has_tail = file->facts.has_tail,
                  .earlier_pieces = file->facts.earlier_pieces,
                  .lag_ms = LOG_LAG_MS},
        .origin = pieces.next_origin,
        .lost_events = log_file_cannot_count(file) ? file->committed + file->lost_events : 0,
        .is_piece = true,
        .is_draft = true};
    draft->facts.lost_from_previous = draft->lost_events;
    if (checked_fd_create(&draft->output)) {
        log_file_begin(draft);
    } else {
        draft->facts.failure =
            errno == ENOSPC || errno == EDQUOT ? FAILURE_NO_SPACE : FAILURE_OTHER;
        draft->cause = message_for_errno(errno);
    }
    if (draft->facts.failure)
        discard_draft(draft);
    return !draft->facts.failure;
}

/* Gives the old piece its final name, and the draft the log's. Where hard links work, the log's
 * name has a file throughout. Returns null, or the reason why it has changed nothing. */
static const char *put_draft_in_place(void)
{
    const struct log_file *file = &pieces.current;
    const char *path = file->output.path;
    bool is_there = file->output.fd >= 0 && checked_fd_is_at(&file->output, path);
    if (!is_there && file_is_in_use(path))
        return "another process has taken its name";
    bool kept = is_there && file->size + file->opening_size > 0;
    bool linked = kept && link(path, pieces.previous_path) == 0;
    if (kept && !linked && rename(path, pieces.previous_path) != 0)
        return message_for_errno(errno);
    if (rename(pieces.draft_path, path) == 0)
        return NULL;
    const char *cause = message_for_errno(errno);
    if (linked)
        unlink(pieces.previous_path);
    else if (kept)
        rename(pieces.previous_path, path);
    return cause;
}

/* Returns null, or why the current piece has to go on. */
static const char *begin_next_piece(uint32_t first_epoch)
{
    struct log_file *file = &pieces.current;
    struct log_file next;
    close_previous();
    log_file_refresh(file, false);
    if (!write_draft(&next, first_epoch) && next.facts.failure == FAILURE_NO_SPACE &&
        pieces.kept_pieces) {
        make_room();
        write_draft(&next, first_epoch);
    }
    if (next.facts.failure)
        return next.cause;
    piece_name(pieces.previous_path, sizeof pieces.previous_path, file->output.path,
               file->facts.earlier_pieces + file->facts.piece);
    const char *cause = put_draft_in_place();
    if (cause) {
        discard_draft(&next);
        return cause;
    }
    pieces.lost_before += file->lost_events - next.lost_events;
    next.output.path = file->output.path;
    next.is_draft = false;
    pieces.previous = *file;
    pieces.previous.output.name = pieces.previous.output.path = pieces.previous_path;
    *file = next;
    count_losses();
    note_checkpoint();
    remove_surplus_pieces(file->facts.piece, pieces.kept_pieces);
    return NULL;
}

static void switch_to_next_piece(uint32_t first_epoch)
{
    const char *cause = begin_next_piece(first_epoch);
    if (cause)
        log_complain(pieces.current.output.name, cause,
                     "the log is not rotated until a new piece can be made");
    pieces.began_ns = pieces.next_origin.ns;
    pieces.began_size = cause ? pieces.current.produced : 0;
    pieces.overhead = (uint64_t)pieces.next_threads * THREAD_OVERHEAD;
    pieces.is_restating = true;
    pieces.full = false;
    pieces.next_first_epoch = 0;
}

/* The tail file was truncated, and the rows that were not yet written went with it. Later rows may
 * depend on their definitions, so all are left out until a new epoch begins. */
static void give_up_tail(void)
{
    tail_remove();
    log_complain(pieces.current.output.name, "its tail file was truncated",
                 "the log counts the events that went with it");
    pieces.current.facts.has_tail = pieces.previous.facts.has_tail = false;
    pieces.has_lost_tail = pieces.has_new_facts = true;
    pieces.gap_count = &pieces.current.facts.lost_to_cut_tail;
    pieces.resume_epoch = 0; /* that one began too early */
    pieces.can_resume = true;
}

static void count_in_gap(uint64_t events)
{
    pieces.lost_before -= events;
    *pieces.gap_count += events;
    pieces.has_new_facts = true;
    count_losses();
    pool_note_progress();
}

static void resume(uint32_t epoch)
{
    struct log_file *file = &pieces.current;
    if (log_file_can_resume(file)) {
        pieces.gap_count = &file->facts.lost_to_full_disk;
        count_in_gap(log_file_resume(file));
        bool is_soon = pieces.now.ns < pieces.resumed_ns + 2 * pieces.retry_ns;
        pieces.retry_ns = !is_soon                              ? FIRST_RETRY_NS
                          : pieces.retry_ns < LAST_RETRY_NS / 2 ? 2 * pieces.retry_ns
                                                                : LAST_RETRY_NS;
        pieces.resumed_ns = pieces.now.ns;
        pieces.first_whole_epoch = epoch;
    }
    if (pieces.has_lost_tail)
        pieces.first_whole_epoch = epoch;
    file->facts.resumed_epoch = pieces.first_whole_epoch;
    log_file_refresh(file, true);
    pieces.has_lost_tail = false;
    pieces.can_resume = false;
    pieces.resume_epoch = 0;
}

static void pieces_write(struct chunk chunk, const uint8_t *rows, const uint8_t *marks,
                         uint32_t events)
{
    uint32_t next_first_epoch = pieces.next_first_epoch;
    uint32_t resume_epoch = pieces.resume_epoch;
    if (next_first_epoch && chunk.epoch >= next_first_epoch)
        switch_to_next_piece(next_first_epoch);
    if (resume_epoch && chunk.epoch >= resume_epoch)
        resume(resume_epoch);
    if (pieces.has_lost_tail || chunk.epoch < pieces.first_whole_epoch) {
        count_in_gap(events);
        return;
    }
    chunk.written = pieces.now;
    struct log_file *file =
        chunk.epoch >= pieces.current.facts.first_epoch ? &pieces.current : &pieces.previous;
    if (!file->facts.piece || chunk.epoch < file->facts.first_epoch) {
        if (pieces.kept_pieces != 1)
            pieces.lost_before -= events;
        return;
    }
    uint64_t before = file->produced;
    if (!log_file_write(file, chunk, rows, marks, events)) {
        give_up_tail();
        count_in_gap(events);
        return;
    }
    if (!file->facts.failure)
        tail_note_written(file->facts.piece, file->ended ? file->sequence - 1 : file->sequence);
    if (file == &pieces.previous && log_file_cannot_count(file)) {
        pieces.lost_before -= events;
        pieces.current.facts.lost_from_previous += events;
        log_file_refresh(&pieces.current, true);
    }
    if (file == &pieces.current && pieces.is_restating && chunk.thread == SHARED_STREAM)
        pieces.overhead += file->produced - before;
}

/* A new piece begins by defining names and threads again. It must be allowed to grow well beyond
 * that, or it would be full at once and rotation would never rest. */
static bool is_full(void)
{
    uint64_t size = pieces.current.produced - pieces.began_size;
    return (pieces.rotate_bytes && size >= pieces.rotate_bytes &&
            size >= pieces.current.opening_size + 2 * pieces.overhead) ||
           (pieces.rotate_ms && pieces.now.ns >= pieces.began_ns + pieces.rotate_ms * NS_PER_MS);
}

static bool pieces_end_round(bool flushed)
{
    struct log_file *file = &pieces.current;
    if (flushed && pieces.previous.facts.piece && !pieces.previous.ended)
        log_file_end(&pieces.previous, pieces.now, NULL);
    if (flushed && file->facts.has_tail && tail_was_truncated())
        give_up_tail();
    if (flushed) {
        log_file_refresh(file, pieces.has_new_facts);
        pieces.is_restating = pieces.has_new_facts = false;
    }
    if (flushed && pieces.now.ns >= pieces.resumed_ns + pieces.retry_ns &&
        log_file_can_resume(file))
        pieces.can_resume = true;
    if (pieces.rotates && is_full())
        pieces.full = true;
    pieces.failed = file->facts.failure;
    return pieces.rotates || !log_file_cannot_count(file);
}

static void pieces_end(struct ending ending)
{
    close_previous();
    count_losses();
    log_file_refresh(&pieces.current, pieces.has_new_facts);
    log_file_end(&pieces.current, pieces.now, &ending);
    tail_remove();
}

static void pieces_close(void)
{
    checked_fd_close(&pieces.current.output);
}

static void pieces_abandon(void)
{
    checked_fd_abandon(&pieces.current.output);
    if (pieces.previous.facts.piece)
        checked_fd_abandon(&pieces.previous.output);
}

const struct log_sink pieces_sink = {.kind = LOG_KIND_LOGPROF,
                                     .start = pieces_start,
                                     .begin_round = pieces_begin_round,
                                     .write = pieces_write,
                                     .end_round = pieces_end_round,
                                     .end = pieces_end,
                                     .close = pieces_close,
                                     .release = log_files_release,
                                     .abandon = pieces_abandon};

bool pieces_have_failed(void)
{
    return pieces.failed;
}

bool pieces_rotate(void)
{
    return pieces.rotates;
}

static bool wants_next_piece(void)
{
    return !pieces.next_first_epoch && pieces.full;
}

static bool wants_resume(void)
{
    return !pieces.resume_epoch && pieces.can_resume;
}

bool pieces_want_epoch(void)
{
    return wants_next_piece() || wants_resume();
}

void pieces_expect_epoch(uint32_t epoch, uint32_t threads)
{
    if (wants_resume())
        pieces.resume_epoch = epoch;
    if (!wants_next_piece())
        return;
    pieces.next_threads = threads;
    pieces.next_origin = clock_read_pair();
    pieces.next_first_epoch = epoch;
}
