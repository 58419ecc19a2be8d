#include "format/mlpd/bytes.h"

#include "format/rows.h"

#include <string.h>

enum {
    MAJOR_VERSION = 3,
    GZIP_WINDOW = 16 + MAX_WBITS, /* adding 16 asks zlib for a gzip header */
    GZIP_MEMORY_LEVEL = 8,
    OBJECT_BASE_OFFSET = 24, /* in a buffer's header */
    NS_PER_MS = 1000000,
};

static void put_fixed(struct mlpd_bytes *out, uint64_t value, size_t size)
{
    out->at = wire_put_fixed(out->at, value, size);
}

static void put_magic(struct mlpd_bytes *out, const char *magic)
{
    out->at = mempcpy(out->at, magic, MLPD_MAGIC_SIZE);
}

void put_text(struct mlpd_bytes *out, const char *text)
{
    out->at = mempcpy(out->at, text, strnlen(text, LOG_TEXT_LIMIT));
    put_byte(out, 0);
}

static void put_counted_text(struct mlpd_bytes *out, const char *text)
{
    put_fixed(out, strnlen(text, LOG_TEXT_LIMIT) + 1, 4);
    put_text(out, text);
}

static const char *mono_arch(const char *arch)
{
    if (strcmp(arch, "x86_64") == 0)
        return "x86-64";
    if (strcmp(arch, "aarch64") == 0)
        return "arm64";
    return arch;
}

bool mlpd_bytes_begin(struct mlpd_bytes *out, const struct mlpd_header_fields *preface,
                      struct mlpd_output outlet)
{
    out->outlet = outlet;
    out->at = out->batch;
    put_magic(out, MLPD_MAGIC);
    put_fixed(out, MAJOR_VERSION, 2);
    put_byte(out, MLPD_NEWEST_VERSION);
    put_byte(out, sizeof(void *));
    put_fixed(out, preface->start_unix_ns / NS_PER_MS, 8);
    put_fixed(out, preface->origin_ns, 8);
    put_fixed(out, 0, 8); /* the clock's cost, and flags */
    put_fixed(out, preface->pid, 4);
    put_fixed(out, preface->port, 2);
    put_counted_text(out, preface->description);
    put_counted_text(out, mono_arch(preface->arch));
    put_counted_text(out, "linux");
    if (!preface->gzip)
        return true;
    return deflateInit2(&out->gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                        Z_DEFAULT_STRATEGY) == Z_OK;
}

static void close_buffer(struct mlpd_bytes *out)
{
    if (!out->buffer)
        return;
    wire_put_fixed(out->buffer + MLPD_MAGIC_SIZE,
                   (uint64_t)(out->at - out->buffer) - MLPD_BUFFER_HEADER_SIZE, 4);
    wire_put_fixed(out->buffer + OBJECT_BASE_OFFSET, out->object_base, 8);
    out->buffer = NULL;
}

void mlpd_bytes_flush(struct mlpd_bytes *out, bool is_last)
{
    close_buffer(out);
    size_t size = (size_t)(out->at - out->batch);
    out->at = out->batch;
    if (!out->gzip.state) {
        out->outlet.write(out->batch, size, out->outlet.data);
        return;
    }
    out->gzip.next_in = out->batch;
    out->gzip.avail_in = (uInt)size;
    do {
        out->gzip.next_out = out->packed;
        out->gzip.avail_out = sizeof out->packed;
        deflate(&out->gzip, is_last ? Z_FINISH : Z_SYNC_FLUSH);
        out->outlet.write(out->packed, sizeof out->packed - out->gzip.avail_out, out->outlet.data);
    } while (out->gzip.avail_out == 0);
}

void mlpd_bytes_next_buffer(struct mlpd_bytes *out, uint64_t thread, uint64_t time_ns)
{
    close_buffer(out);
    if (out->at - out->batch > MLPD_BATCH_SIZE)
        mlpd_bytes_flush(out, false);
    out->buffer = out->at;
    out->thread = thread;
    out->time_ns = time_ns;
    out->object_base = out->method = 0;
    put_magic(out, MLPD_BUFFER_MAGIC);
    put_fixed(out, 0, 4); /* the size, which close_buffer() fills in */
    put_fixed(out, time_ns, 8);
    put_fixed(out, 0, 8); /* the base of pointers */
    put_fixed(out, 0, 8); /* the base of objects, which close_buffer() fills in */
    put_fixed(out, thread, 8);
    put_fixed(out, 0, 8); /* the base of methods */
}
