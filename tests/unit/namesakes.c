/* Seeded properties of what keeps things apart: the labels of namesakes and the names of threads.
 */
#include "decoder/model/namesakes.h"
#include "decoder/model/thread_names.h"

enum {
    ROUNDS = 200,
    BUILDS = 3,
    TOKENS = 6,
};

static const struct image *load(struct catalog *catalog, const char *mvid, const char *version)
{
    struct image_identity identity = {0};
    g_strlcpy(identity.version, version, sizeof identity.version);
    const struct image *image = catalog_image(catalog, (struct image){"Lib", "", mvid, &identity});
    namesakes_add_image(catalog, image);
    return image;
}

static struct symbol *define(struct catalog *catalog, const struct image *image, guint token)
{
    static const char *const names[TOKENS] = {"A:M ()", "A:M ()", "A:M ()",
                                              "A:C ()", "A:C ()", "A:N ()"};
    static const char *const results[TOKENS] = {"", "", "", "int", "long", ""};
    return namesakes_symbol(catalog,
                            &(struct definition){names[token], image, token, results[token]});
}

static void check_random_definitions(GRand *random)
{
    struct catalog *catalog = catalog_new();
    const struct image *images[BUILDS] = {load(catalog, "A", "1.0"), load(catalog, "B", "2.0"),
                                          load(catalog, "C", "2.0")};
    const struct symbol *symbols[BUILDS * TOKENS] = {0};
    for (int steps = g_rand_int_range(random, 1, 40); steps > 0; steps--) {
        guint which = (guint)g_rand_int_range(random, 0, BUILDS * TOKENS);
        const struct symbol *symbol = define(catalog, images[which / TOKENS], which % TOKENS);
        g_assert_true(!symbols[which] || symbols[which] == symbol);
        symbols[which] = symbol;
    }
    namesakes_end_log(catalog);
    for (guint i = 0; i < BUILDS * TOKENS; i++) {
        gboolean has_namesake = FALSE;
        for (guint j = 0; symbols[i] && j < BUILDS * TOKENS; j++) {
            if (j == i || !symbols[j])
                continue;
            g_assert_cmpstr(symbols[i]->name, !=, symbols[j]->name);
            has_namesake |= symbols[i]->bare_name == symbols[j]->bare_name;
        }
        g_assert_true(!symbols[i] || has_namesake == (*symbol_label(symbols[i]) != '\0'));
    }
    catalog_free(catalog);
}

static void test_labels_are_distinct_and_needed(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int round = 0; round < ROUNDS; round++)
        check_random_definitions(random);
}

static void test_a_token_that_moves_between_logs_makes_no_overload(void)
{
    struct catalog *catalog = catalog_new();
    const struct symbol *earlier = define(catalog, load(catalog, "A", "1.0"), 0);
    namesakes_end_log(catalog);
    g_assert_true(define(catalog, load(catalog, "B", "2.0"), 1) == earlier);
    namesakes_end_log(catalog);
    g_assert_cmpstr(earlier->name, ==, "A:M ()");
    catalog_free(catalog);
}

static void test_a_lone_overload_is_matched_with_itself(void)
{
    struct catalog *before = catalog_new();
    struct catalog *after = catalog_new();
    const struct symbol *lone = define(before, load(before, "A", "1.0"), 1);
    define(after, load(after, "A", "1.0"), 0);
    define(after, load(after, "A", "1.0"), 1);
    namesakes_end_log(before);
    namesakes_end_log(after);
    namesakes_match(before, after);
    g_assert_cmpstr(lone->name, ==, "A:M () [overload 2]");
    catalog_free(before);
    catalog_free(after);
}

static void test_generated_methods_keep_their_labels(void)
{
    struct catalog *catalog = catalog_new();
    struct definition step = {"A/<F>d__1:MoveNext ()", load(catalog, "A", "1.0"), 1, ""};
    const struct symbol *first = namesakes_symbol(catalog, &step);
    step.image = load(catalog, "B", "2.0");
    namesakes_symbol(catalog, &step);
    namesakes_end_log(catalog);
    g_assert_cmpstr(first->distinct_name, ==, "A:F [async or iterator] [Lib 1.0]");
    catalog_free(catalog);
}

static void test_a_thread_has_the_name_of_each_moment(void)
{
    static const char *const names[] = {"", "a", "b", "c"};
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    struct catalog *catalog = catalog_new();
    struct recording *recording = recording_new(catalog, "log");
    struct thread *thread = recording_thread(recording, catalog, 1, 0);
    const char *name_at[ROUNDS] = {""};
    for (guint time = 1; time < ROUNDS; time++) {
        gboolean renames = g_rand_boolean(random);
        name_at[time] = renames ? names[g_rand_int_range(random, 0, 4)] : name_at[time - 1];
        if (renames)
            thread_rename(thread, recording, catalog, name_at[time], time);
    }
    guint64 next = G_MAXUINT64;
    for (guint time = ROUNDS; time-- > 0;) {
        g_assert_cmpstr(thread_at(thread, time)->name, ==, name_at[time]);
        g_assert_cmpuint(thread_next_rename(thread, time), ==, next);
        if (time > 0 && !g_str_equal(name_at[time], name_at[time - 1]))
            next = time;
    }
    g_assert_cmpuint(catalog->thread_count, ==, G_N_ELEMENTS(names));
    recording_free(recording);
    catalog_free(catalog);
}

static void test_endless_thread_names_are_bounded(void)
{
    struct catalog *catalog = catalog_new();
    struct recording *recording = recording_new(catalog, "log");
    struct thread *thread = recording_thread(recording, catalog, 1, 0);
    for (guint time = 1; time <= 20000; time++) {
        g_autofree char *name = g_strdup_printf("request %u", time);
        thread_rename(thread, recording, catalog, name, time);
    }
    g_assert_cmpstr(thread_at(thread, 10000)->name, ==, "request 10000");
    g_assert_cmpstr(thread_at(thread, 10001)->name, ==, "[other names]");
    g_assert_cmpuint(catalog->thread_count, ==, 10002);
    g_assert_cmpuint(recording->notes->len, ==, 1);
    recording_free(recording);
    catalog_free(catalog);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/namesakes/labels", test_labels_are_distinct_and_needed);
    g_test_add_func("/namesakes/moved-token",
                    test_a_token_that_moves_between_logs_makes_no_overload);
    g_test_add_func("/namesakes/lone-overload", test_a_lone_overload_is_matched_with_itself);
    g_test_add_func("/namesakes/generated", test_generated_methods_keep_their_labels);
    g_test_add_func("/thread-names/moments", test_a_thread_has_the_name_of_each_moment);
    g_test_add_func("/thread-names/bounded", test_endless_thread_names_are_bounded);
    return g_test_run();
}
