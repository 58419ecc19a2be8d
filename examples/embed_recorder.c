/* A program that records itself through logprof.h, as an interpreter would.
 *
 *     cc embed_recorder.c $(pkg-config --cflags --libs logprof) -o embed_recorder
 *     ./embed_recorder alloc,calls,output=toy.logprof && logprof report toy.logprof
 */
#include <logprof.h>
#include <stdio.h>

static logprof_method *define_method(const char *name)
{
    struct logprof_definition definition = {
        .size = sizeof definition, .name = name, .assembly = "toy"};
    return logprof_define_method(&definition);
}

int main(int argc, char **argv)
{
    if (logprof_start("Toy 1.0", argc > 1 ? argv[1] : "alloc,calls") != LOGPROF_OK)
        return 1;
    logprof_define_thread("interpreter");

    logprof_method *script = define_method("Script:Main ()");
    logprof_method *parse = define_method("Script:Parse (string)");
    struct logprof_definition definition = {.size = sizeof definition, .name = "Token"};
    logprof_class *token = logprof_define_class(&definition);

    logprof_enter(script);
    logprof_span_begin("parsing");
    for (int i = 0; i < 1000; i++) {
        logprof_enter(parse);
        logprof_allocation(token, 40);
        logprof_leave(parse);
    }
    logprof_span_end();

    struct logprof_collection collection = {.size = sizeof collection, .start = logprof_clock()};
    collection.heap_bytes = 65536;
    collection.known_heaps = 1U << LOGPROF_HEAP_GEN0;
    collection.heaps[LOGPROF_HEAP_GEN0] = 40000;
    logprof_collection(&collection);
    logprof_leave(script);

    logprof_release_class(token);
    logprof_release_method(parse);
    logprof_release_method(script);
    logprof_stop();
    puts("parsed 1000 tokens");
    return 0;
}
