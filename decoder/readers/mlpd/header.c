#include "decoder/readers/mlpd/header.h"

#include "decoder/model/error.h"
#include "decoder/model/option_text.h"
#include "format/mlpd/mlpd.h"
#include "format/wire.h"

#include <string.h>

enum {
    HEADER_SIZE_LIMIT = 64 << 10,
    FIRST_MAJOR_WITH_CLOCK = 3,
};

static const char *take_text(struct wire_input *in, struct catalog *catalog)
{
    guint64 size = in->end - in->at >= 4 ? wire_fixed(in->at, 4) : G_MAXUINT32;
    if (size + 4 > (guint64)(in->end - in->at))
        return NULL;
    g_autofree char *text = g_strndup((const char *)in->at + 4, (gsize)size);
    in->at += size + 4;
    return catalog_text(catalog, text);
}

/* Mono cuts stacks at a limit and does not say so. logprof's export keeps them whole, and marks any
 * that were cut. */
static void read_options(struct mlpd_header *header, const struct recording *recording)
{
    header->samples_wall_time = recording_setting(recording, "sample-real") != NULL;
    header->sample_ns = 1000000000 / recording_sample_hertz(recording, header->samples_wall_time);
    header->frame_limit =
        g_str_has_prefix(recording->command, "logprof:")
            ? G_MAXUINT64
            : MIN(recording_setting_number(recording, "maxframes", MLPD_FRAME_LIMIT),
                  MLPD_FRAME_LIMIT);
}

gboolean mlpd_header_read(struct mlpd_header *header, struct input *input, struct catalog *catalog,
                          struct recording *recording, GError **error)
{
    gsize available;
    const guint8 *bytes = input_peek(input, HEADER_SIZE_LIMIT, &available);
    gsize pid_at = available > 4 && bytes[4] >= FIRST_MAJOR_WITH_CLOCK ? 32 : 24;
    struct wire_input in = {bytes + MIN(pid_at + 6, available),
                            bytes + MIN(available, HEADER_SIZE_LIMIT)};
    header->facts.version = available > 6 ? bytes[6] : MLPD_NEWEST_VERSION;
    if (header->facts.version < MLPD_OLDEST_VERSION || header->facts.version > MLPD_NEWEST_VERSION)
        return FAIL(error,
                    "%s is an MLPD file of data version %u, but logprof reads only %d to %d; use "
                    "the mprof-report of the Mono that wrote it",
                    input->name, header->facts.version, MLPD_OLDEST_VERSION, MLPD_NEWEST_VERSION);
    const char *description = take_text(&in, catalog);
    const char *arch = description ? take_text(&in, catalog) : NULL;
    const char *system = arch ? take_text(&in, catalog) : NULL;
    if (!system)
        return FAIL(error, "%s is an MLPD file whose header is cut off or damaged; record it again",
                    input->name);

    g_autofree char *runtime = g_strdup_printf("Mono's log profiler %u.%u", bytes[4], bytes[5]);
    recording->runtime = catalog_text(catalog, runtime);
    /* The description is the profiler's name, a colon and its options. */
    g_autofree char *profiler_name = g_strndup(description, strcspn(description, ":"));
    recording->command = description;
    recording->program = catalog_text(catalog, profiler_name);
    recording->options = strchr(description, ':') ? strchr(description, ':') + 1 : "";
    recording->arch = g_str_equal(arch, "x86-64")  ? "x86_64"
                      : g_str_equal(arch, "arm64") ? "aarch64"
                                                   : arch;
    recording->start_unix_ns = wire_fixed(bytes + 8, 8) * 1000000;
    header->pointer_size = bytes[7];
    header->facts = (struct mlpd_facts){.major = bytes[4],
                                        .minor = bytes[5],
                                        .version = bytes[6],
                                        .timer_ns = wire_fixed(bytes + pid_at - 8, 4),
                                        .port = wire_fixed(bytes + pid_at + 4, 2),
                                        .arch = arch,
                                        .system = system};
    recording->pid = wire_fixed(bytes + pid_at, 4);
    recording->resolution_ns = 1;
    derive_settings(recording, catalog);
    read_options(header, recording);
    input_skip(input, (gsize)(in.at - bytes));
    return TRUE;
}
