#include "decoder/model/input.h"

#include "decoder/model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 256 << 10,
    PROGRESS_DELAY_US = 700000,
    PROGRESS_INTERVAL_US = 200000,
};

#define CLEAR_LINE "\r\033[K"

static gboolean measure(struct input *input)
{
    struct stat status;
    if (fstat(input->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return FALSE;
    input->size = (guint64)status.st_size;
    return TRUE;
}

void input_catch_up(struct input *input, gboolean still_grows)
{
    if (input->error || !measure(input) || !gzdirect(input->file))
        return;
    gzclearerr(input->file);
    input->at_end = FALSE;
    input->ends_at_size = still_grows;
}

/* Takes over FD, which is -1 with errno set if it could not be opened. */
static gboolean adopt(struct input *input, const char *path, int fd, gboolean show_progress,
                      GError **error)
{
    int failure = errno;
    gboolean is_stdin = g_str_equal(path, "-");
    *input = (struct input){
        .name = is_stdin ? "standard input" : path,
        .path = is_stdin ? NULL : path,
        .fd = fd,
        .next_progress_us = show_progress && isatty(STDERR_FILENO)
                                ? g_get_monotonic_time() + PROGRESS_DELAY_US
                                : G_MAXINT64,
    };
    if (fd < 0 || !(input->file = gzdopen(fd, "r")))
        return FAIL(error, "cannot open %s: %s; check its name and permissions", input->name,
                    g_strerror(fd < 0 ? failure : errno));
    measure(input);
    input->buffer = g_byte_array_sized_new(READ_SIZE);
    return TRUE;
}

gboolean input_open(struct input *input, const char *path, gboolean show_progress, GError **error)
{
    int fd = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    return adopt(input, path, fd, show_progress, error);
}

gboolean input_open_held(struct input *input, const char *path, int fd, gboolean show_progress,
                         GError **error)
{
    return adopt(input, path, lseek(fd, 0, SEEK_SET) == 0 ? dup(fd) : -1, show_progress, error);
}

void input_close(struct input *input)
{
    if (input->progress_shown)
        fputs(CLEAR_LINE, stderr);
    g_byte_array_unref(input->buffer);
    gzclose(input->file);
}

static void show_progress(struct input *input)
{
    gint64 now = g_get_monotonic_time();
    if (now < input->next_progress_us)
        return;
    input->next_progress_us = now + PROGRESS_INTERVAL_US;
    input->progress_shown = TRUE;
    fprintf(stderr, CLEAR_LINE "logprof: read %.1f MB", (double)input->offset / 1e6);
    guint64 stored = (guint64)gzoffset(input->file);
    if (input->size > stored)
        fprintf(stderr, " (%" G_GUINT64_FORMAT "%%)", stored * 100 / input->size);
}

static void read_more(struct input *input)
{
    GByteArray *buffer = input->buffer;
    g_byte_array_remove_range(buffer, 0, (guint)input->start);
    input->start = 0;

    guint kept = buffer->len;
    g_byte_array_set_size(buffer, kept + READ_SIZE);
    int count = gzread(input->file, buffer->data + kept, READ_SIZE);
    int failure = Z_OK;
    if (count <= 0)
        gzerror(input->file, &failure);
    input->error = failure == Z_OK      ? NULL
                   : failure == Z_ERRNO ? g_strerror(errno)
                                        : "its gzip stream is cut off or damaged";
    input->at_end =
        count <= 0 || (input->ends_at_size && input->offset + kept + (guint64)count >= input->size);
    g_byte_array_set_size(buffer, kept + (guint)MAX(count, 0));
}

const guint8 *input_peek(struct input *input, gsize wanted, gsize *available)
{
    if (input->next_progress_us != G_MAXINT64)
        show_progress(input);
    while (input->buffer->len - input->start < wanted && !input->at_end)
        read_more(input);
    *available = input->buffer->len - input->start;
    return input->buffer->data + input->start;
}

void input_skip(struct input *input, gsize count)
{
    input->start += count;
    input->offset += count;
}
