/* logprof.h at its edges. */
#include "decoder/analyses/profile.h"
#include "decoder/analyses/ranking.h"
#include "decoder/readers/read_log.h"
#include "include/logprof.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

static logprof_class *define_class(const char *name)
{
    /* From a release that had only the name: what follows must not be read. */
    struct logprof_definition old = {.size = offsetof(struct logprof_definition, assembly),
                                     .name = name,
                                     .assembly = (const char *)1};
    return logprof_define_class(&old);
}

static void report_from_later_release(void)
{
    struct {
        struct logprof_collection known;
        char added[64];
    } later = {{.size = sizeof later, .generation = 2, .heap_bytes = 7}, "ignored"};
    logprof_collection(&later.known);
}

static void load_impossible_code(void)
{
    static const char code[16];
    static const struct logprof_line lines[] = {{0, 12, "a.toy"}, {8, 13, "a.toy"}};
    struct logprof_definition definition = {.size = sizeof definition, .name = "Wraps"};
    logprof_method *method = logprof_define_method(&definition);
    const size_t sizes[] = {sizeof code, (size_t)-10, 0, (size_t)-10, sizeof code};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        logprof_code_load(&(struct logprof_code){sizeof(struct logprof_code), method, code,
                                                 sizes[i], 0, lines, 2, NULL, 0});
        logprof_code_unload(code + 1, sizes[i]);
    }
    logprof_release_method(method);
}

static void allocate_in_child(const logprof_class *class)
{
    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < 100000; i++)
            logprof_allocation(class, 8);
        logprof_stop();
        _exit(0);
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_cmpint(status, ==, 0);
}

static void record(const char *options)
{
    logprof_class *first = define_class("First");
    logprof_allocation(first, 1);
    logprof_stop();
    g_assert_cmpuint(logprof_recording(), ==, 0);

    g_assert_cmpint(logprof_start("test", "aloc"), ==, LOGPROF_BAD_OPTIONS);
    g_assert_cmpint(logprof_start("test", options), ==, LOGPROF_OK);
    g_assert_cmpint(logprof_start("joined", "calls"), ==, LOGPROF_OK);
    g_assert_cmpuint(logprof_recording(), ==, LOGPROF_ALLOCATIONS | LOGPROF_COLLECTIONS);
    logprof_stop();

    logprof_allocation(first, G_GUINT64_CONSTANT(5) << 32);
    allocate_in_child(first);
    logprof_release_class(first);
    logprof_class *second = define_class("Again"); /* likely at the same address */
    logprof_allocation(second, 3);
    report_from_later_release();
    load_impossible_code();
    logprof_stop();

    logprof_allocation(second, 1);
    logprof_release_class(second);
}

static void test_life_cycle(void)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_autofree char *options = g_strdup_printf("nodefaults,gc,jit,alloc,output='%s'", path);
    record(options);

    struct filter filter = FILTER_NONE;
    struct profile *profile = profile_new(&filter);
    profile_add_recording(
        profile, read_named_log(
                     path, &(struct reading){profile->catalog, profile_sink(profile), NULL}, NULL));
    g_unlink(path);
    g_assert_true(profile_is_complete(profile));
    g_assert_cmpuint(tally_total(profile->tallies[TOPIC_JIT]).of[MEASURE_COUNT], ==, 2);
    g_assert_cmpuint(catalog_symbol(profile->catalog, "Wraps", "")->start->line, ==, 12);
    g_assert_cmpuint(g_array_index(profile->collector.collections, struct collection, 0).heap_bytes,
                     ==, 7);

    GPtrArray *rows =
        rank_classes(profile->tallies[TOPIC_ALLOCATIONS], profile->catalog, MEASURE_BYTES);
    g_assert_cmpuint(rows->len, ==, 2);
    const struct row *first = g_ptr_array_index(rows, 0);
    const struct row *second = g_ptr_array_index(rows, 1);
    g_assert_cmpstr(first->symbol->name, ==, "First");
    g_assert_cmpuint(first->weight, ==, G_GUINT64_CONSTANT(5) << 32);
    g_assert_cmpstr(second->symbol->name, ==, "Again");
    g_assert_cmpuint(second->weight, ==, 3);
    g_ptr_array_unref(rows);
    profile_free(profile);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/embedding/life-cycle", test_life_cycle);
    return g_test_run();
}
