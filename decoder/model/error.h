/* The decoder's failures. Their codes are its exit statuses. */
#ifndef DECODER_MODEL_ERROR_H
#define DECODER_MODEL_ERROR_H

#include <glib.h>

#define LOGPROF_ERROR g_quark_from_static_string("logprof-error")

enum status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_INCOMPLETE = 3, /* results were given, but a log was cut short or damaged */
};

/* Sets ERROR and evaluates to FALSE. */
#define FAIL(error, ...) (g_set_error(error, LOGPROF_ERROR, STATUS_FAILED, __VA_ARGS__), FALSE)
#define FAIL_USAGE(error, ...) (g_set_error(error, LOGPROF_ERROR, STATUS_USAGE, __VA_ARGS__), FALSE)

#endif
