/* What the module parses: its options with their call specifications and names, and control
 * requests. */
#include "profiler/options/options.h"

#include "format/launch/control.h"
#include "format/launch/option_text.h"
#include "profiler/adapters/mono_log/options.h"
#include "profiler/log/output_name.h"
#include "profiler/options/settings.h"
#include "profiler/session/control_actions.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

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
        settings.features = options.features;
    } else {
        g_assert_cmpstr(options.error, !=, "");
        settings.features = EVENT_FEATURES;
    }
    options_free(&options);

    struct stock_options stock;
    g_assert_true(stock_options_parse(&stock, text));
    free(output_name_expand(stock.recorder.output, NULL));
    options_free(&stock.recorder);

    struct action action;
    g_autofree char *request = g_strndup(text, CONTROL_REQUEST_LIMIT - 1);
    action_begin(&action, request, &(struct output){.name = text});
    g_assert_true(action_advance(&action));
    g_assert_true(action.answer[0] == CONTROL_DONE || action.answer[0] == CONTROL_FAILED ||
                  action.answer[0] == CONTROL_MISTAKE);
    return 0;
}
