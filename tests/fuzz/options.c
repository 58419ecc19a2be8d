/* What the module parses: its options with their call specifications and names, and control
 * requests. */
#include "profiler/options/options.h"

#include "format/launch/control.h"
#include "format/launch/option_text.h"
#include "include/logprof.h"
#include "profiler/adapters/mono_log/options.h"
#include "profiler/log/output_name.h"
#include "profiler/session/control_actions.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void check_setting(const char *name, const char *value)
{
    g_assert_cmpstr(name, !=, "");
    g_assert_nonnull(value);
}

/* A recording runs throughout. So `begin` is refused before it can open any output, and the
 * requests that wait for other threads, or end the recording, are left out. */
static void check_control_request(const char *request)
{
    static gboolean is_recording;
    if (!is_recording)
        g_assert_cmpint(logprof_start("fuzz", "nodefaults,gc,jit,alloc,output=/dev/null"), ==,
                        LOGPROF_OK);
    is_recording = TRUE;
    if (g_regex_match_simple("^[ ,\\t\\r]*(end|flush)", request, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return;
    struct action action;
    action_begin(&action, request);
    const char *answer = action_advance(&action);
    g_assert_nonnull(answer);
    g_assert_true(*answer == CONTROL_DONE || *answer == CONTROL_FAILED ||
                  *answer == CONTROL_MISTAKE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    struct options options;
    option_text_unwrap(text);
    if (options_parse(&options, text)) {
        callspec_selects(
            &options.callspec,
            &(struct callspec_subject){"App", "Shop.Web", "Cart/Line", "Add", true, false});
        free(output_name_expand(options.output, NULL));
        options_each_setting(&options, check_setting);
    } else {
        g_assert_cmpstr(options.error, !=, "");
    }
    options_free(&options);

    struct stock_options stock;
    g_assert_true(stock_options_parse(&stock, text));
    free(output_name_expand(stock.recorder.output, NULL));
    options_free(&stock.recorder);

    check_control_request(text);
    return 0;
}
