#include "decoder/readers/logprof_log.h"

#include "decoder/model/error.h"
#include "decoder/readers/chunks.h"
#include "decoder/readers/rows.h"
#include "decoder/readers/tail.h"

#include <inttypes.h>
#include <string.h>

enum {
    SEARCHED_SIZE = 256 << 10,
    UNSTATED_LAG_MS = 500,
};

struct logprof_log {
    struct recording *recording;
    struct clock_map clock;
    struct row_reader *rows;
    guint pieces_read;
    gboolean stops_at_process;
};

/* What is known of the file being read. */
struct piece {
    struct chunk_reader chunks;
    struct log_facts facts; /* all 0 if it has none */
    struct tail tail;
    guint64 events_before;
    guint64 lost_events;
    gboolean is_midway;
};

static gboolean has_chunk_at(const guint8 *bytes, gsize available, gsize offset,
                             struct chunk *chunk)
{
    return offset + CHUNK_HEADER_SIZE <= available && chunk_read_header(chunk, bytes + offset);
}

static gboolean has_magic(const guint8 *bytes, gsize available)
{
    return available >= LOG_MAGIC_SIZE && memcmp(bytes, LOG_MAGIC, LOG_MAGIC_SIZE) == 0;
}

gboolean logprof_log_recognize(struct input *input)
{
    gsize available;
    const guint8 *bytes = input_peek(input, LOG_MAGIC_SIZE, &available);
    if (has_magic(bytes, available))
        return TRUE;
    bytes = input_peek(input, SEARCHED_SIZE, &available);
    struct chunk chunk;
    for (gsize offset = 0; offset < MIN(available, SEARCHED_SIZE); offset++)
        if (has_chunk_at(bytes, available, offset, &chunk))
            return TRUE;
    return FALSE;
}

gboolean logprof_log_peek_facts(struct input *input, struct log_facts *facts)
{
    gsize available;
    const guint8 *bytes = input_peek(input, LOG_OPENING_SIZE, &available);
    return facts_read_from_start(facts, bytes, available);
}

struct logprof_log *logprof_log_new(const struct reading *reading, struct recording *recording)
{
    struct logprof_log *log = g_new0(struct logprof_log, 1);
    log->recording = recording;
    clock_map_init(&log->clock);
    log->rows = row_reader_new(reading, recording, &log->clock);
    return log;
}

void logprof_log_finish(struct logprof_log *log)
{
    log->recording->duration_ns = clock_map_latest(&log->clock);
    log->recording->resolution_ns = clock_map_duration(&log->clock, 1);
    row_reader_finish(log->rows);
    clock_map_clear(&log->clock);
    g_free(log);
}

/* Another version is read as long as its chunks are framed as ours. */
static gboolean read_preamble(struct recording *recording, struct input *input, GError **error)
{
    gsize available;
    const guint8 *bytes = input_peek(input, LOG_PREAMBLE_SIZE + CHUNK_HEADER_SIZE, &available);
    if (!has_magic(bytes, available)) {
        recording_add_problem(recording, "its first bytes are damaged or missing");
        return TRUE;
    }
    struct chunk chunk;
    guint64 version = available < LOG_PREAMBLE_SIZE
                          ? LOG_FORMAT_VERSION
                          : wire_fixed(bytes + LOG_MAGIC_SIZE, LOG_PREAMBLE_SIZE - LOG_MAGIC_SIZE);
    if (version != LOG_FORMAT_VERSION && !has_chunk_at(bytes, available, LOG_PREAMBLE_SIZE, &chunk))
        return FAIL(error,
                    "%s has format version %" PRIu64
                    ", but this logprof reads only version %d; use the release that wrote it, or a "
                    "later one",
                    input->name, version, LOG_FORMAT_VERSION);
    if (version != LOG_FORMAT_VERSION)
        recording_add_problem(
            recording,
            "it has format version %" PRIu64
            ", and was read as far as version %d goes; a later logprof may show more",
            version, LOG_FORMAT_VERSION);
    input_skip(input, MIN(available, LOG_PREAMBLE_SIZE));
    return TRUE;
}

static void take_facts(struct logprof_log *log, struct piece *piece)
{
    if (!facts_decode(&piece->facts, piece->chunks.rows) || piece->facts.piece <= 1 ||
        log->pieces_read > 0)
        return;
    piece->is_midway = TRUE;
    row_reader_start_midway(log->rows, TRUE);
    recording_add_note(
        log->recording,
        g_strdup_printf("%s starts at piece %" PRIu64
                        " of a rotated log; what happened before is in the earlier pieces",
                        log->recording->path, piece->facts.earlier_pieces + piece->facts.piece));
}

/* After a rotation that failed, a piece restates its open calls a second time. */
static gboolean read_events(struct logprof_log *log, const struct piece *piece,
                            const struct chunk *chunk, struct wire_input rows,
                            struct wire_input marks)
{
    if (piece->is_midway && chunk->thread == SHARED_STREAM &&
        chunk->epoch > piece->facts.first_epoch)
        row_reader_start_midway(log->rows, FALSE);
    return row_reader_read(log->rows, chunk, rows, marks);
}

static gboolean has_read_enough(const struct logprof_log *log)
{
    return log->stops_at_process && log->recording->pid;
}

static void read_chunks(struct logprof_log *log, struct piece *piece)
{
    struct chunk_reader *chunks = &piece->chunks;
    while (!row_reader_excess(log->rows) && !has_read_enough(log) && chunk_reader_next(chunks)) {
        if (chunks->is_damaged)
            row_reader_note_damage(log->rows);
        if (chunks->chunk.kind == CHUNK_FACTS)
            take_facts(log, piece);
        else if (chunks->chunk.kind == CHUNK_SCHEMA)
            row_reader_take_schema(log->rows, chunks->rows);
        else if (chunks->chunk.kind == CHUNK_EVENTS &&
                 !read_events(log, piece, &chunks->chunk, chunks->rows, chunks->marks))
            recording_add_problem(log->recording,
                                  "the chunk at byte %" PRIu64
                                  " has a malformed event; the rest of that chunk is missing",
                                  chunks->chunk_offset);
    }
    piece->lost_events = chunks->lost_events;
    if (chunks->has_ended)
        log->recording->ending = ending_decode(chunks->rows);
}

static double latest_seconds(const struct logprof_log *log)
{
    return (double)clock_map_latest(&log->clock) / 1e9;
}

/* Returns whether the tail follows on from the log without a hole. */
static gboolean read_tail(struct logprof_log *log, struct piece *piece)
{
    const struct tail *tail = &piece->tail;
    if (tail->checkpoint.piece == piece->facts.piece) {
        clock_map_add(&log->clock, tail->checkpoint.alive);
        piece->lost_events = MAX(piece->lost_events, tail->checkpoint.lost_events);
    }
    clock_map_extend(&log->clock, tail->latest_ticks);
    gboolean whole = !tail->is_partial && !tail->is_damaged;
    if (tail->is_damaged && !piece->chunks.has_ended)
        recording_add_problem(
            log->recording,
            "the tail file %s is damaged or cut short, so some of the last events "
            "are left out",
            tail->path);
    for (guint i = 0; i < tail->chunks->len && !row_reader_excess(log->rows); i++) {
        struct tail_chunk found = g_array_index(tail->chunks, struct tail_chunk, i);
        guint64 position = row_reader_position(log->rows, found.chunk.thread);
        if (!tail_chunk_skip(&found, position))
            continue;
        whole &= found.chunk.position == position || (position == 0 && piece->facts.piece > 1);
        whole &= read_events(log, piece, &found.chunk, found.rows, found.marks);
    }
    return whole;
}

static void explain_failure(struct logprof_log *log, struct piece *piece)
{
    static const char *const causes[] = {[FAILURE_OTHER] = "it could not be written",
                                         [FAILURE_NO_SPACE] = "the disk was full, or nearly so",
                                         [FAILURE_SIZE_LIMIT] = "it reached the limit on file size",
                                         [FAILURE_TRUNCATED] =
                                             "it was truncated while it was written"};
    const struct recording *recording = log->recording;
    double seconds = latest_seconds(log);
    guint64 in_file = recording->event_count;
    if (!piece->tail.is_live && !tail_load(&piece->tail, &piece->facts))
        read_tail(log, piece);
    guint64 decoded = recording->event_count + recording->unknown_events - piece->events_before;
    guint64 lost = piece->facts.expected_events - MIN(decoded, piece->facts.expected_events);
    recording_add_problem(
        log->recording, "the log was cut short at %.3f s, as %s: %s%" PRIu64 " events are lost",
        seconds,
        causes[piece->facts.failure < G_N_ELEMENTS(causes) ? piece->facts.failure : FAILURE_OTHER],
        piece->tail.exists ? "at least " : "", lost);
    if (recording->event_count > in_file)
        recording_add_problem(log->recording,
                              "the process was then killed or crashed, and %" PRIu64
                              " later events were recovered from the tail file",
                              recording->event_count - in_file);
    log->recording->lost_events += lost;
    piece->lost_events = 0;
}

static void explain_live(struct logprof_log *log)
{
    guint64 pid = log->recording->pid;
    g_autofree char *process =
        pid ? g_strdup_printf("process %" PRIu64, pid) : g_strdup("its process");
    recording_add_problem(log->recording,
                          "%s is still running and writing the log, which was read up to %.3f s",
                          process, latest_seconds(log));
}

static void explain_truncation(struct logprof_log *log, struct piece *piece, const char *cause)
{
    chunk_reader_note_torn_end(&piece->chunks);
    recording_add_problem(log->recording,
                          "the log was cut short at %.3f s, and later events are missing: %s",
                          latest_seconds(log), cause);
    if (!piece->tail.is_live && !tail_load(&piece->tail, &piece->facts))
        read_tail(log, piece);
}

static void explain_kill(struct logprof_log *log, struct piece *piece)
{
    struct recording *recording = log->recording;
    const char *trouble = !piece->facts.has_tail ? "was not kept"
                          : piece->tail.path     ? tail_load(&piece->tail, &piece->facts)
                                                 : "cannot be found without the log's name";
    if (trouble) {
        chunk_reader_note_torn_end(&piece->chunks);
        recording_add_problem(
            recording,
            "the log was cut short at %.3f s, and later events are missing: the process was killed "
            "or is still running, or the "
            "file is not whole. A kill loses up to the last %" PRIu64
            " ms, as the tail file%s%s %s",
            latest_seconds(log), piece->facts.lag_ms ? piece->facts.lag_ms : UNSTATED_LAG_MS,
            piece->facts.has_tail && piece->tail.path ? " " : "",
            piece->facts.has_tail && piece->tail.path ? piece->tail.path : "", trouble);
        return;
    }
    gboolean whole = read_tail(log, piece);
    recording_add_problem(
        recording, "the log was cut short at %.3f s, as the process was killed or crashed. %s%s",
        latest_seconds(log),
        whole ? "Its last events were recovered from the tail file"
              : "The tail file had only some of its last events",
        piece->tail.header.is_sampling ? ", apart from any samples of the last quarter second"
                                       : "");
}

static gboolean is_named_as_piece(const char *path)
{
    guint64 number = 0;
    if (path)
        g_free(piece_log_name(path, &number));
    return number != 0;
}

static void explain_early_end(struct logprof_log *log, struct piece *piece, const char *path)
{
    const struct tail *tail = &piece->tail;
    gboolean is_own_tail = tail->header.magic && tail->header.run == piece->facts.run;
    if (tail_knows_more_of(tail, &piece->facts, piece->chunks.next_sequence))
        explain_truncation(log, piece, "the file is not whole, as more was written to it");
    else if (tail->is_live && (is_own_tail || !piece->facts.piece))
        explain_live(log);
    else if (!is_own_tail && is_named_as_piece(path))
        explain_truncation(log, piece, "the file is not whole, or its process had not finished it");
    else
        explain_kill(log, piece);
}

static void explain_losses(struct recording *recording, const struct piece *piece)
{
    const struct {
        guint64 count;
        const char *cause;
    } losses[] = {
        {piece->facts.lost_from_previous,
         "with the piece before, which was deleted or could not be written"},
        {piece->facts.lost_to_full_disk,
         "while the disk was nearly full; recording resumed once there was room"},
        {piece->facts.lost_to_cut_tail, "as the tail file was truncated while the process ran"},
    };
    guint64 rest = piece->lost_events;
    for (gsize i = 0; i < G_N_ELEMENTS(losses); i++) {
        guint64 count = MIN(losses[i].count, rest);
        if (count > 0)
            recording_add_problem(recording, "%" PRIu64 " events were lost %s", count,
                                  losses[i].cause);
        rest -= count;
    }
    if (rest > 0)
        recording_add_problem(recording,
                              "the recorder dropped %" PRIu64
                              " events, as its output stalled or failed, or memory ran out; write "
                              "the log to a local file",
                              rest);
    recording->lost_events += piece->lost_events;
}

static void read_ending(struct logprof_log *log, struct piece *piece, const char *path)
{
    log->recording->is_cut_short = !piece->chunks.has_ended;
    if (piece->facts.failure)
        explain_failure(log, piece);
    else if (log->recording->is_cut_short)
        explain_early_end(log, piece, path);
    else if (!piece->tail.is_live && !tail_load(&piece->tail, &piece->facts))
        read_tail(log, piece); /* a slow thread may have added to a piece that was finished */
    explain_losses(log->recording, piece);
}

gboolean logprof_log_read(struct logprof_log *log, struct input *input, GError **error)
{
    struct recording *recording = log->recording;
    if (!read_preamble(recording, input, error))
        return FALSE;
    struct piece piece = {.tail = tail_find(input->path),
                          .events_before = recording->event_count + recording->unknown_events};
    input_catch_up(input, piece.tail.is_live);
    chunk_reader_init(&piece.chunks, input, recording, &log->clock);
    row_reader_start_midway(log->rows, FALSE);
    read_chunks(log, &piece);
    if (!has_read_enough(log))
        read_ending(log, &piece, input->path);
    log->pieces_read++;
    chunk_reader_clear(&piece.chunks);
    tail_clear(&piece.tail);

    const char *excess = row_reader_excess(log->rows);
    return !excess ||
           FAIL(error,
                "%s has %s, which is over logprof's limit; record less, or cut the log "
                "into %spieces with rotate=",
                input->name, excess, recording_setting(recording, "rotate") ? "smaller " : "");
}

static gboolean read_and_finish(struct logprof_log *log, struct input *input, GError **error)
{
    gboolean succeeded = logprof_log_read(log, input, error);
    logprof_log_finish(log);
    return succeeded;
}

gboolean logprof_log_read_whole(struct input *input, const struct reading *reading,
                                struct recording *recording, GError **error)
{
    return read_and_finish(logprof_log_new(reading, recording), input, error);
}

gboolean logprof_log_read_process(struct input *input, const struct reading *reading,
                                  struct recording *recording, GError **error)
{
    struct logprof_log *log = logprof_log_new(reading, recording);
    log->stops_at_process = TRUE;
    row_reader_take_only_process(log->rows);
    return read_and_finish(log, input, error);
}
