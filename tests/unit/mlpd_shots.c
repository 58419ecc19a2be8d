/* A pause is written after its heap shot, and a sync point may come anywhere between. */
#include "decoder/readers/read_log.h"
#include "format/mlpd/encoder.h"

#include <glib/gstdio.h>
#include <stdio.h>

struct step {
    enum event_code code;
    union any_row row;
};

#define STEP(kind, ...)             \
    {                               \
        EVENT_##kind,               \
        {                           \
            .kind = { __VA_ARGS__ } \
        }                           \
    }
#define ROOT(field) STEP(root, .object = 0x1000, .kind = ROOT_STATIC, .owner = "A", .name = (field))

/* A minor collection, then a pause whose second collection starts the shot afresh. */
static const struct step steps[] = {
    STEP(gc_begin, .with_roots = 1),
    ROOT("minor"),
    STEP(gc, .pause = 2500),
    STEP(gc_begin, .generation = 1, .shot = 1, .with_roots = 1),
    ROOT("outdated"),
    STEP(gc_begin, .generation = 1, .shot = 1, .with_roots = 1),
    ROOT("first"),
    ROOT("second"),
    STEP(shot_class, .name = "A", .assembly = "", .mvid = "", .size = 16),
    STEP(object, .address = 0x1000),
    STEP(object, .address = 0x2000),
    STEP(shot_end, .whole = 1),
    STEP(gc, .generation = 1, .pause = 9500, .shot = 1),
};

static void write_bytes(const uint8_t *bytes, size_t size, void *file)
{
    g_assert_cmpuint(fwrite(bytes, 1, size, file), ==, size);
}

/* The steps are a microsecond apart. */
static void write_log(const char *path, gsize sync_before, gboolean with_pauses)
{
    FILE *file = fopen(path, "wb");
    g_assert_nonnull(file);
    struct mlpd_encoder *encoder =
        mlpd_encoder_new(&(struct mlpd_header_fields){.description = "log", .arch = "s390x"},
                         (struct mlpd_output){write_bytes, file});
    for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (i == sync_before)
            mlpd_encoder_sync(encoder, 1000 * (i + 1));
        mlpd_encoder_select(encoder, 0, 0);
        if (with_pauses || steps[i].code != EVENT_gc)
            mlpd_encoder_take(encoder, steps[i].code, 1000 * (i + 1), &steps[i].row);
    }
    mlpd_encoder_finish(encoder, 1000 * G_N_ELEMENTS(steps), true);
    mlpd_encoder_free(encoder);
    g_assert_cmpint(fclose(file), ==, 0);
}

struct story {
    GString *roots;
    GString *pauses;
};

static void take(const struct event *event, gpointer data)
{
    const struct story *story = data;
    if (event->code == EVENT_gc_begin)
        g_string_append(story->roots, event->as.gc_begin.shot ? "shot: " : "other: ");
    else if (event->code == EVENT_root)
        g_string_append_printf(story->roots, "%s ", event->as.root.name);
    else if (event->code == EVENT_gc)
        g_string_append(story->pauses, event->as.gc.shot ? "shot " : "other ");
}

static void test_sync_anywhere(gconstpointer with_pauses)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "log.mlpd", NULL);
    for (gsize place = 0; place <= G_N_ELEMENTS(steps); place++) {
        write_log(path, place, with_pauses != NULL);
        g_autoptr(GString) roots = g_string_new(NULL);
        g_autoptr(GString) pauses = g_string_new(NULL);
        struct reading reading = {.catalog = catalog_new(),
                                  .sink = {take, &(struct story){roots, pauses}}};
        struct recording *recording = read_named_log(path, &reading, NULL);
        g_assert_nonnull(recording);
        g_assert_cmpstr(roots->str, ==, "other: minor shot: first second ");
        g_assert_cmpstr(pauses->str, ==, with_pauses ? "other shot " : "");
        recording_free(recording);
        catalog_free(reading.catalog);
    }
    g_unlink(path);
    g_rmdir(folder);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/mlpd/roots-of-a-shot", "with pauses", test_sync_anywhere);
    g_test_add_data_func("/mlpd/roots-of-a-shot-without-pauses", NULL, test_sync_anywhere);
    return g_test_run();
}
