#include "profiler/options/options.h"

#include <glib.h>
#include <string.h>

static unsigned features_of(const char *text)
{
    struct options options;
    g_assert_true(options_parse(&options, text));
    options_free(&options);
    return options.features;
}

static void test_switches(void)
{
    g_assert_cmpuint(features_of("nodefaults"), ==, 0);
    g_assert_cmpuint(features_of("alloc,nodefaults"), ==, FEATURE_ALLOC);
    g_assert_cmpuint(features_of("nogc"), ==, features_of("") & ~(unsigned)FEATURE_GC);
    g_assert_cmpuint(features_of("nodefaults,noalloc,alloc"), ==, 0);
    g_assert_cmpuint(features_of("nodefaults,callspec=all"), ==, FEATURE_CALLS);
    g_assert_cmpuint(features_of(" NODEFAULTS ,,\tCalls\r\n"), ==, FEATURE_CALLS);
}

static void test_quoting(void)
{
    static const char *const cases[][2] = {
        {"output=a=b", "a=b"},
        {"output='a,b' ,gc", "a,b"},
        {"output=\"it's\"", "it's"},
        {"output=a\\,b", "a,b"},
        {"output= a b ", "a b"},
        {"output=' a '", " a "},
        {"output='a gc'", "a gc"},
        {"output=|zip a gc", "|zip a gc"},
        {"output=a\\ ", "a "},
        {"output=a,output=b", "b"},
        {"output=|gzip >x", "|gzip >x"},
        {"output=a;b#1", "a;b#1"},
        {"output=a\\;gc", "a;gc"},
        {"output=a '#1'", "a #1"},
        {"output= #1", "#1"},
        {"output=|a;gc #b", "|a;gc #b"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct options options;
        g_assert_true(options_parse(&options, cases[i][0]));
        g_assert_cmpstr(options.output, ==, cases[i][1]);
        options_free(&options);
    }
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"nooutput", "unknown option 'nooutput'"},
        {"noalloc=1", "unknown option 'noalloc'"},
        {"=3", "unknown option ''"},
        {"maxframes=65537", "from 0 to 65536"},
        {"maxframes=1x", "bad value '1x'"},
        {"calldepth=99999999999999999999", "bad value"},
        {"output=a sample=50", "ends in 'sample=50'"},
        {"jitdump=a nogc,alloc", "ends in 'nogc'"},
        {"output=a;alloc", "ends in 'alloc'"},
        {"output=a sample=50 # why", "looks like a comment"},
        {"alloc # why", "looks like a comment"},
        {"rotate=10 m", "tells a size from a time"},
        {"output=|", "bad value '|'"},
        {"output=#x", "bad value '#x'"},
        {"output='a", "not closed"},
        {"callspec=M:Type", "bad value 'M:Type'"},
        {"callspec=N:A,N:B", "needs quotes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct options options;
        g_assert_false(options_parse(&options, cases[i][0]));
        if (!strstr(options.error, cases[i][1]))
            g_test_fail_printf("%s gave: %s", cases[i][0], options.error);
        options_free(&options);
    }
}

static void test_callspec(void)
{
    static const struct callspec_subject subject = {"App", "Shop.Web", "Cart/Line",
                                                    "Add", true,       false};
    static const struct {
        const char *text;
        bool selects;
    } cases[] = {
        {"", true},           {"all,-app", false},        {"-all,program", true},
        {"N:Shop", false},    {"N:Shop.*", true},         {"-N:Other", true},
        {"T:Cart", false},    {"T:Shop.Web.Cart*", true}, {"M:Cart/Line::Add", true},
        {"M::Remove", false}, {"wrapper", false},         {"mscorlib", false},
        {"App.EXE", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct callspec spec = {0};
        g_assert_true(callspec_add(&spec, cases[i].text));
        if (callspec_selects(&spec, &subject) != cases[i].selects)
            g_test_fail_printf("wrong answer for '%s'", cases[i].text);
        callspec_free(&spec);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/options/switches", test_switches);
    g_test_add_func("/options/quoting", test_quoting);
    g_test_add_func("/options/refusals", test_refusals);
    g_test_add_func("/options/callspec", test_callspec);
    return g_test_run();
}
