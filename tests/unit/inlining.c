/* Which inlined method an instruction belongs to. The code stands for this source:
 *
 *     void Root()  { Send(Clamp(x)); Sum(); Sum(); Wrap(); new Note(); }
 *     int Clamp()  { count++; return x; }
 *     void Sum()   { Add(); if (y) callback(); new Term(); }
 *     void Wrap()  => Store();
 *
 * All but Send, Add, Store and the callback are inlined. Wrap has no statement of its own. */
#include "profiler/core/inlining.h"

#include <glib.h>

enum name {
    SEND = CALL_FIRST_HASH,
    CLAMP,
    SUM,
    WRAP,
    ADD,
    STORE,
    STRANGER, /* which nothing calls by name */
};

enum node {
    IN_ROOT,
    IN_CLAMP,
    IN_FIRST_SUM,
    IN_SECOND_SUM,
    IN_WRAP
};

static struct inlined_method *method_with(enum name name, const struct il_call *calls, gsize count)
{
    struct inlined_method *method = calloc(1, sizeof *method + count * sizeof *calls);
    struct method_info *info = calloc(1, sizeof *info);
    g_assert_true(method && info);
    info->call_name = name;
    method->info = info;
    for (; method->call_count < count; method->call_count++)
        method->calls[method->call_count] = calls[method->call_count];
    return method;
}

static struct inlining *make_code(void)
{
    static const struct il_call of_root[] = {{CLAMP, 1, 0}, {SEND, 6, 0},  {SUM, 11, 0},
                                             {SUM, 16, 0},  {WRAP, 21, 0}, {CALL_HELPER, 26, 0}};
    static const struct il_call of_sum[] = {
        {ADD, 0, 0}, {CALL_INDIRECT, 10, 8}, {CALL_HELPER, 15, 8}};
    static const struct il_call of_wrap[] = {{STORE, 3, 0}};
    static const struct inline_statement statements[] = {
        {10, IN_CLAMP, 0},      {30, IN_FIRST_SUM, 0},  {40, IN_FIRST_SUM, 8},
        {50, IN_SECOND_SUM, 0}, {60, IN_SECOND_SUM, 8}, {90, IN_ROOT, 26}};
    struct inlined_method *sum = method_with(SUM, of_sum, G_N_ELEMENTS(of_sum));
    struct inlined_method *methods[] = {method_with(STRANGER, of_root, G_N_ELEMENTS(of_root)),
                                        method_with(CLAMP, NULL, 0), sum, sum,
                                        method_with(WRAP, of_wrap, G_N_ELEMENTS(of_wrap))};
    struct inlining *code = inlining_new(G_N_ELEMENTS(methods), G_N_ELEMENTS(statements));
    for (; code->node_count < G_N_ELEMENTS(methods); code->node_count++) {
        code->nodes[code->node_count] = (struct inline_node){methods[code->node_count], IN_ROOT};
        methods[code->node_count]->users++;
    }
    code->statement_count = G_N_ELEMENTS(statements);
    memcpy(code->statements, statements, sizeof statements);
    return code;
}

static void test_places(void)
{
    static const struct {
        const char *what;
        size_t offset;
        uint32_t callee;
        struct inline_place expected;
    } cases[] = {
        {"the prologue", 2, CALL_NONE, {IN_ROOT, NO_IL_OFFSET}},
        {"an interrupted statement", 12, CALL_NONE, {IN_CLAMP, 0}},
        {"a call after an inlined method has returned", 25, SEND, {IN_ROOT, 6}},
        {"native code after it has returned", 25, CALL_NATIVE, {IN_ROOT, NO_IL_OFFSET}},
        {"the compiler after it has returned", 25, CALL_HELPER, {IN_ROOT, NO_IL_OFFSET}},
        {"an unknown callee after it has returned", 25, STRANGER, {IN_ROOT, NO_IL_OFFSET}},
        {"a call that two nodes make", 55, ADD, {IN_SECOND_SUM, 0}},
        {"native code between two statements of a method", 35, CALL_NATIVE, {IN_FIRST_SUM, 0}},
        {"an allocation that only a branch leads to", 35, CALL_HELPER, {IN_ROOT, NO_IL_OFFSET}},
        {"an allocation", 45, CALL_HELPER, {IN_FIRST_SUM, 8}},
        {"a delegate's target", 45, STRANGER, {IN_FIRST_SUM, 8}},
        {"a call from a method without statements", 80, STORE, {IN_WRAP, 3}},
    };
    struct inlining *code = make_code();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct inline_place found = inlining_find(code, cases[i].offset, cases[i].callee);
        if (found.node != cases[i].expected.node || found.il_offset != cases[i].expected.il_offset)
            g_test_fail_printf("%s is in node %u, at %u", cases[i].what, found.node,
                               found.il_offset);
    }
    inlining_release(code);
}

static void test_callers(void)
{
    struct inlining *code = make_code();
    g_assert_cmpuint(inlining_caller(code, IN_CLAMP).il_offset, ==, 1);
    g_assert_cmpuint(inlining_caller(code, IN_FIRST_SUM).il_offset, ==, 11);
    g_assert_cmpuint(inlining_caller(code, IN_SECOND_SUM).il_offset, ==, 16);
    code->nodes[IN_SECOND_SUM].parent = IN_CLAMP; /* Root now has one of its two calls inlined */
    g_assert_cmpuint(inlining_caller(code, IN_FIRST_SUM).il_offset, ==, NO_IL_OFFSET);
    g_assert_cmpuint(inlining_caller(code, IN_SECOND_SUM).node, ==, IN_CLAMP);
    inlining_release(code);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/inlining/places", test_places);
    g_test_add_func("/inlining/callers", test_callers);
    return g_test_run();
}
