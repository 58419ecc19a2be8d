#include "profiler/adapters/mono_log/mlpd_file.h"

#include "format/mlpd/encoder.h"
#include "format/schema.h"
#include "format/steps.h"
#include "profiler/base/clock.h"
#include "profiler/base/message.h"
#include "profiler/buffers/pool.h"
#include "profiler/log/log_file.h"
#include "profiler/options/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TEXTS_IN_A_ROW = 4
};

static struct {
    const char *options_text;
    uint16_t port;
    bool zip;
    struct checked_fd output;
    uint64_t size;
    struct mlpd_encoder *encoder;
    bool has_failed;
    bool has_news; /* since the last sync point */
    struct clock_pair origin;
    struct clock_pair now;
    double ns_per_tick;
    struct steps steps;
    char texts[TEXTS_IN_A_ROW][LOG_TEXT_LIMIT + 1];
} file;

static void fail(const char *cause)
{
    file.has_failed = true;
    log_complain(file.output.name, cause, "the log ends here");
}

static void write_bytes(const uint8_t *bytes, size_t size, void *unused)
{
    (void)unused;
    if (!file.has_failed && !checked_fd_has_room(&file.output, size))
        fail("its disk is nearly full");
    for (size_t done = 0; done < size && !file.has_failed;) {
        ssize_t written =
            checked_fd_write(&file.output, file.size + done, bytes + done, size - done);
        if (written < 0)
            fail(message_for_errno(errno));
        done += (size_t)written;
        pool_note_progress();
    }
    file.size += size;
}

static bool start(const struct checked_fd *output, const struct options *options UNUSED)
{
    file.output = *output;
    char *description;
    if (asprintf(&description, "log%s%s", *file.options_text ? ":" : "", file.options_text) < 0)
        return false;
    file.origin = clock_read_pair();
    struct mlpd_header_fields preface = {
        description,    ARCH_NAME, (uint64_t)getpid(), file.port, clock_ns(CLOCK_REALTIME),
        file.origin.ns, file.zip};
    file.encoder = mlpd_encoder_new(&preface, (struct mlpd_output){write_bytes, NULL});
    free(description);
    return file.encoder;
}

static void begin_round(struct clock_pair now)
{
    file.now = now;
    if (now.ticks > file.origin.ticks)
        file.ns_per_tick =
            (double)(now.ns - file.origin.ns) / (double)(now.ticks - file.origin.ticks);
    mlpd_encoder_limit(file.encoder, (struct mlpd_limits){NS_PER_SECOND / settings.sample_hertz,
                                                          settings.max_frames});
}

static uint64_t time_of(uint64_t ticks)
{
    uint64_t ns = file.now.ns +
                  (uint64_t)(int64_t)((double)(int64_t)(ticks - file.now.ticks) * file.ns_per_tick);
    return ticks > file.origin.ticks && ns > file.origin.ns ? ns : file.origin.ns;
}

/* The rows are this process's own, and so are sound. */
static void read_row(struct wire_input *rows, enum event_code code, union any_row *row)
{
    const struct field_schema *fields = log_schema[code].fields;
    for (size_t i = 0, texts = 0; fields[i].name; i++) {
        struct wire_input text;
        if (fields[i].type != FIELD_TEXT) {
            wire_get_varint(rows, &row->fields[i].number);
        } else if (wire_get_counted(rows, &text)) {
            char *copy = file.texts[texts++ % TEXTS_IN_A_ROW];
            *(char *)mempcpy(copy, text.at, (size_t)(text.end - text.at)) = '\0';
            row->fields[i].text = copy;
        }
        if (fields[i].type == FIELD_DURATION)
            row->fields[i].number = (uint64_t)((double)row->fields[i].number * file.ns_per_tick);
    }
    if (code == EVENT_gc_begin)
        file.steps = (struct steps){0};
    else if (code == EVENT_move)
        steps_take_move(&file.steps, &row->move.from, &row->move.to);
    else if (code == EVENT_object)
        steps_take_object(&file.steps, row->object.class, &row->object.address);
    else if (code == EVENT_reference)
        steps_take_reference(&file.steps, &row->reference.offset, &row->reference.target);
}

static void write_chunk(struct chunk chunk, const uint8_t *rows_start, const uint8_t *marks_start,
                        uint32_t events)
{
    (void)events;
    struct wire_input rows = {rows_start, rows_start + chunk.rows_size};
    struct wire_input marks = {marks_start, marks_start + chunk.marks_size};
    struct mark mark = chunk_first_mark(&chunk, &marks);
    uint64_t time_ns = time_of(chunk.mark_ticks);
    union any_row row = {0};
    mlpd_encoder_select(file.encoder, (uint32_t)chunk.epoch, (uint32_t)chunk.thread);
    while (rows.at < rows.end && !file.has_failed) {
        for (; mark.offset <= (uint64_t)(rows.at - rows_start); mark_advance(&mark, &marks))
            time_ns = time_of(mark.ticks);
        enum event_code code = *rows.at++;
        read_row(&rows, code, &row);
        mlpd_encoder_take(file.encoder, code, time_ns, &row);
    }
    file.has_news = true;
    pool_note_progress();
}

/* Readers order the events between two sync points by time, and keep all of them to do so. */
static bool end_round(bool flushed)
{
    if (flushed)
        file.output.allowance = 0;
    if (flushed && file.has_news)
        mlpd_encoder_sync(file.encoder, file.now.ns);
    file.has_news &= !flushed;
    if (mlpd_encoder_has_failed(file.encoder))
        fail("memory has run out");
    return !file.has_failed;
}

static void end(struct ending ending)
{
    (void)ending;
    uint64_t lost = pool_lost_events();
    if (lost > 0 && !file.has_failed)
        message("%s lacks %" PRIu64 " events, which MLPD cannot say; write it to a local file",
                file.output.name, lost);
    mlpd_encoder_finish(file.encoder, file.now.ns, lost == 0);
}

static void close_file(void)
{
    checked_fd_close(&file.output);
}

static void abandon(void)
{
    checked_fd_abandon(&file.output);
}

static void release(void)
{
    if (file.encoder)
        mlpd_encoder_free(file.encoder);
    file.encoder = NULL;
}

const struct log_sink *mlpd_sink(const char *options_text, uint16_t port, bool zip)
{
    static const struct log_sink sink = {.kind = LOG_KIND_MLPD,
                                         .start = start,
                                         .begin_round = begin_round,
                                         .write = write_chunk,
                                         .end_round = end_round,
                                         .end = end,
                                         .close = close_file,
                                         .release = release,
                                         .abandon = abandon};
    file.options_text = options_text;
    file.port = port;
    file.zip = zip;
    return &sink;
}
