#include "decoder/outputs/names.h"
#include "decoder/analyses/roles.h"
#include "decoder/analyses/topics.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/units.h"

static void test_short_names(void)
{
    static const char *const cases[][2] = {
        {"System.Collections.Generic.List`1<Shop.Order>:Add (Shop.Order)", "List:Add"},
        {"Shop.Cart/Line:Map<System.Nullable`1<int>> (int)", "Cart/Line:Map"},
        {"(wrapper dynamic-method) object:lambda_method1 (object)", "lambda_method1"},
        {"Rules:a<b ()", "Rules:a<b"},
    };
    struct catalog *catalog = catalog_new();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = name_without_namespace(catalog_symbol(catalog, cases[i][0], ""));
        g_assert_cmpstr(name, ==, cases[i][1]);
    }
    catalog_free(catalog);
}

static void test_roles(void)
{
    static const struct {
        const char *name;
        const char *assembly;
        enum role role;
    } cases[] = {
        {"App:Main ()", "App", ROLE_PROGRAM},
        {"string:Concat (object[])", "mscorlib", ROLE_LIBRARY},
        {"(wrapper dynamic-method) object:lambda_method1 ()", "", ROLE_LIBRARY},
        {"(wrapper managed-to-native) App:work (int)", "App", ROLE_GLUE},
        {"System.Threading.ExecutionContext:RunInternal ()", "mscorlib", ROLE_PLUMBING},
        {"System.Threading.Tasks.Task:Wait ()", "mscorlib", ROLE_LIBRARY},
        {"System.Runtime.CompilerServices.AsyncMethodBuilderCore/MoveNextRunner:Run ()", "mscorlib",
         ROLE_RESUMER},
        {"[GC]", "", ROLE_ACTIVITY},
        {"record_allocation", "liblogprof.so.0", ROLE_RECORDER},
    };
    struct catalog *catalog = catalog_new();
    const struct symbol *symbols[G_N_ELEMENTS(cases)];
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        symbols[i] = catalog_symbol(catalog, cases[i].name, cases[i].assembly);
    g_autoptr(GPtrArray) recordings = g_ptr_array_new();
    assign_roles(catalog, recordings, "App");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpint(symbols[i]->role, ==, cases[i].role);
    catalog_free(catalog);
}

static void test_named_metrics_have_a_name_in_each_output(void)
{
    g_autoptr(GPtrArray) metrics = named_metrics();
    g_assert_cmpuint(metrics->len, >, 0);
    for (guint i = 0; i < metrics->len; i++) {
        const struct metric *metric = g_ptr_array_index(metrics, i);
        g_assert_nonnull(metric->heading);
        g_assert_nonnull(metric->json_key);
        g_assert_nonnull(metric->pprof_type);
        g_assert_nonnull(metric->label);
        g_assert_nonnull(metric_topic(metric)->noun);
        g_assert_true(metric_topic(metric)->options[0] || metric_topic(metric)->function);
        g_assert_true(metric_named(metric->name) == metric);
    }
}

static void test_escaping(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_escaped(text, "ö;\x1B\xC2\x9B\xFF\xE2\x80\xA8", ";");
    g_assert_cmpstr(text->str, ==, "ö\\x3b\\x1b\\u009b\\xff\\u2028");
}

static void test_units(void)
{
    const struct {
        struct figure actual;
        const char *expected;
    } cases[] = {
        {as_count(1234567), "1,234,567"}, {as_count(999), "999"},
        {as_bytes(999), "999 B"},         {as_bytes(999500), "1.00 MB"},
        {as_time(99960), "100 us"},       {as_time(G_GUINT64_CONSTANT(4000000000000)), "4000 s"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(cases[i].actual.text, ==, cases[i].expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/names/short", test_short_names);
    g_test_add_func("/names/roles", test_roles);
    g_test_add_func("/names/escaping", test_escaping);
    g_test_add_func("/names/units", test_units);
    g_test_add_func("/names/named-metrics", test_named_metrics_have_a_name_in_each_output);
    return g_test_run();
}
