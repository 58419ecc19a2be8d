#include "decoder/model/catalog.h"

#define CHECKSUM "A45A2B736F9F1DFC3386D9EB2825666FB3677F72ACA8F18BCAEEE5F13F1F9999"

/* The runtime's name and the source's. The latter is null if they are the same. */
static const char *const cases[][2] = {
    /* mcs */
    {"Shop.App/<Fetch>c__async0:MoveNext ()", "Shop.App:Fetch [async]"},
    {"App`1/<Items>c__Iterator1<T_REF>:MoveNext ()", "App`1<T_REF>:Items [iterator]"},
    {"App/<Items>c__Iterator2:<>__Finally0 ()", "App:Items [finally 0] ()"},
    {"App:<Main>m__2 (int)", "App:Main [lambda 2] (int)"},
    {"App/<Main>c__AnonStorey0:<>m__1 ()", "App:Main [lambda 1] ()"},
    {"App/<Main>c__AnonStorey1/<Main>c__asyncB:MoveNext ()", "App:Main [async lambda]"},
    {"App/<Fetch>c__async1/<Fetch>c__AnonStorey3:<>m__0 ()", "App:Fetch [lambda 0] ()"},
    {"App.<Main>c__AnonStorey1A", "App:Main [closure 1A]"},
    {"<>__AnonType0<System.String>[]", "[anonymous type 0]<System.String>[]"},
    /* Roslyn */
    {"App/Inner/<Fetch>d__3:MoveNext ()", "App/Inner:Fetch [async or iterator]"},
    {"App/<FetchAsync>d__3:MoveNext ()", "App:FetchAsync [async]"},
    {"App/<>c:<Main>b__0_1 (string)", "App:Main [lambda 0_1] (string)"},
    {"App/<>c__DisplayClass2_0:<.ctor>b__0 ()", "App:.ctor [lambda 0] ()"},
    {"App/<>c/<<Main>b__0_0>d:MoveNext ()", "App:Main [async lambda 0_0]"},
    {"App:<Main>g__Parse|0_0 (int,App/<>c__DisplayClass0_0&)",
     "App:Main [local Parse] (int,App [closure 0_0]&)"},
    {"App/<Items>d__3:Dispose ()", "App:Items [state machine]:Dispose ()"},
    {"App/<Items>d__3:<>m__Finally1 ()", "App:Items [finally 1] ()"},
    {"A`1/<Get>d__5`2<Pair`2<int, int[,]>, long, byte>:MoveNext ()",
     "A`1<Pair`2<int, int[,]>>:Get<long, byte> [async or iterator]"},
    {"A/<System-IBag<T>-GetAsync>d__6:MoveNext ()", "A:System.IBag<T>.GetAsync [async]"},
    {"N.<File>F" CHECKSUM "__Hidden/<>c:<Run>b__0_0 ()", "N.Hidden:Run [lambda 0_0] ()"},
    {"<File>F" CHECKSUM "__Hidden`1<int>:Run ()", "Hidden`1<int>:Run ()"},
    {"Box<int,App.<>c.<<Main>b__0_0>d>", "Box<int,App:Main [state machine of lambda 0_0]>"},
    {"Builder:Start<App/<Get>d__1> (App/<Get>d__1&)",
     "Builder:Start<App:Get [state machine]> (App:Get [state machine]&)"},
    /* top-level statements */
    {"Program:<Main>$ (string[])", "Program:Main (string[])"},
    {"<Program>$:<Main>$ (string[])", "Program:Main (string[])"},
    {"Program:<Main> (string[])", "Program:Main [entry point] (string[])"},
    {"Program/<<Main>$>d__0:MoveNext ()", "Program:Main [async]"},
    {"Program/<>c:<<Main>$>b__0_1 (int)", "Program:Main [lambda 0_1] (int)"},
    {"Program/<>c/<<<Main>$>b__0_0>d:MoveNext ()", "Program:Main [async lambda 0_0]"},
    {"Program/<<<Main>$>g__LoadAsync|0_1>d:MoveNext ()", "Program:Main [async local LoadAsync]"},
    /* not generated, or with no counterpart in the source */
    {"List`1<App/Inner>:Add (int)", NULL},
    {"<Module>:.cctor ()", NULL},
    {"<PrivateImplementationDetails>:ComputeStringHash (string)", NULL},
    {"std::vector<int>::at(unsigned long)", NULL},
    {"<alloc::Vec<T> as core::Drop>::drop", NULL},
    {"App/<Fetch:MoveNext ()", NULL},
};

static void test_spellings(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = source_name_of(cases[i][0], MACHINE_UNKNOWN, FALSE);
        g_assert_cmpstr(name, ==, cases[i][1]);
    }
}

/* The recorder cuts long names. Under AddressSanitizer this shows any read beyond the end. */
static void test_cut_names(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (gsize length = 0; cases[i][0][length]; length++) {
            g_autofree char *cut = g_strndup(cases[i][0], length);
            g_autofree char *name = source_name_of(cut, MACHINE_UNKNOWN, TRUE);
            g_assert_true(!name || *name);
        }
    }
}

static void test_overloads_stay_distinct(void)
{
    struct catalog *catalog = catalog_new();
    const struct symbol *first = catalog_symbol(catalog, "A/<GetAsync>d__1:MoveNext ()", "");
    g_assert_cmpstr(first->distinct_name, ==, "A:GetAsync [async]");
    const struct symbol *second = catalog_symbol(catalog, "A/<GetAsync>d__2:MoveNext ()", "");
    g_assert_cmpstr(first->source_name, ==, second->source_name);
    g_assert_cmpstr(first->distinct_name, ==, "A:GetAsync [async #1]");
    g_assert_cmpstr(second->distinct_name, ==, "A:GetAsync [async #2]");
    catalog_free(catalog);
}

static void test_callers_tell_async_from_iterator(void)
{
    static const char builder[] =
        "System.Runtime.CompilerServices.AsyncMethodBuilderCore:Start<A/<Get>d__1> (A/<Get>d__1&)";
    static const struct {
        const char *callers[2];
        const char *expected;
    } runs[] = {
        {{builder}, "A:Get [async]"},
        {{"B:Show ()"}, "A:Get [iterator]"},
        {{"B:Show ()", builder}, "A:Get [async]"},
        {{builder, "B:Show ()"}, "A:Get [async]"},
        {{"A:GetAll ()"}, "A:Get [iterator]"},
        {{"A:Get (int)", "[stack cut]"}, "A:Get [async or iterator]"},
        {{"A/<Get>d__1:MoveNextAsync ()"}, "A:Get [async or iterator]"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        struct catalog *catalog = catalog_new();
        const struct symbol *step = catalog_symbol(catalog, "A/<Get>d__1:MoveNext ()", "");
        for (gsize j = 0; j < 2 && runs[i].callers[j]; j++) {
            const struct symbol *caller = catalog_symbol(catalog, runs[i].callers[j], "");
            catalog_stack(catalog, catalog_stack(catalog, catalog->root, caller), step);
        }
        catalog_name_state_machines(catalog);
        g_assert_cmpstr(step->source_name, ==, runs[i].expected);
        catalog_free(catalog);
    }
}

static void test_fields(void)
{
    static const char *const fields[][2] = {
        {"<Title>k__BackingField", "Title"},
        {"<rows>5__2", "rows"},
        {"<rows>__1", "rows"},
        {"<shop>P", "shop"},
        {"<>4__this", "this"},
        {"$this", "this"},
        {"<Left>k__BackingField|<Right>k__BackingField", "Left|Right"},
        {"<>t__builder", "<>t__builder"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *name = source_name_of_fields(fields[i][0]);
        g_assert_cmpstr(name, ==, fields[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/source-names/spellings", test_spellings);
    g_test_add_func("/source-names/cut-names", test_cut_names);
    g_test_add_func("/source-names/overloads", test_overloads_stay_distinct);
    g_test_add_func("/source-names/async-or-iterator", test_callers_tell_async_from_iterator);
    g_test_add_func("/source-names/fields", test_fields);
    return g_test_run();
}
