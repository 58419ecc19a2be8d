#include "profiler/adapters/coreclr/inlined_code.h"

#include "format/launch/coreclr_launch.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/il_calls.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/base/array.h"
#include "profiler/base/id_map.h"
#include "profiler/core/tracking.h"
#include "profiler/events/events.h"
#include "profiler/options/options.h"
#include "profiler/runtime/metadata_copy.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    FIRST_VERSION_THAT_TELLS = 7
};

/* Whether the runtime has sent the event, or the log has said that it does not. */
static atomic_bool is_accounted_for;

/* The event comes in chunks, on the compiling thread and just before the compilation ends. */
static FAST_THREAD_LOCAL struct received {
    clr_id function;
    uint32_t chunk_count;
    uint8_t *bytes;
    size_t size;
} received;

/* The methods that have been read, each of which has one user here. The lock's holder never calls
 * the runtime. */
static struct {
    pthread_mutex_t lock;
    struct id_map by_id;
    struct inlined_method **methods; /* as many as by_id has */
    uint32_t capacity;
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void drop_received(void)
{
    free(received.bytes);
    received = (struct received){0};
}

static void on_chunk(struct clr_payload payload)
{
    struct clr_inlining_chunk chunk = clr_read_inlining_chunk(payload);
    if (!is_accounted_for)
        is_accounted_for = true;
    if (chunk.number == 0)
        drop_received();
    if (chunk.number != received.chunk_count ||
        (chunk.number == 0 &&
         clr_read_inline_counts((struct clr_payload){chunk.data, payload.encoding}).nodes <= 1))
        return;
    uint8_t *bytes =
        chunk.data.size ? realloc(received.bytes, received.size + chunk.data.size) : NULL;
    if (!bytes)
        return;
    memcpy(bytes + received.size, chunk.data.bytes, chunk.data.size);
    received = (struct received){clr_id_from(chunk.method), chunk.number + 1, bytes,
                                 received.size + chunk.data.size};
}

static struct inlined_method *find_known(clr_id function)
{
    if (!lock_if_tracking(&known.lock))
        return NULL;
    struct inlined_method *method =
        (void *)(uintptr_t)id_map_get(&known.by_id, (uintptr_t)function);
    if (method)
        method->users++;
    pthread_mutex_unlock(&known.lock);
    return method;
}

static void add_known(clr_id function, struct inlined_method *method)
{
    if (!lock_if_tracking(&known.lock))
        return;
    uint32_t count = known.by_id.count;
    struct inlined_method **methods =
        array_reserve(known.methods, &known.capacity, count + 1, sizeof(struct inlined_method *));
    if (methods)
        known.methods = methods;
    if (methods && !id_map_get(&known.by_id, (uintptr_t)function) && id_map_reserve(&known.by_id)) {
        id_map_add(&known.by_id, (uintptr_t)function, (uintptr_t)method);
        methods[count] = method;
        method->users++;
    }
    pthread_mutex_unlock(&known.lock);
}

void inlined_code_forget_methods(void)
{
    if (!lock_if_tracking(&known.lock))
        return;
    for (uint32_t i = 0; i < known.by_id.count; i++)
        inlined_method_release(known.methods[i]);
    id_map_destroy(&known.by_id);
    id_map_init(&known.by_id);
    pthread_mutex_unlock(&known.lock);
}

/* The caller releases the result, which is null if the method cannot be read. */
static struct inlined_method *method_of(clr_id function)
{
    struct inlined_method *method = function ? find_known(function) : NULL;
    if (method || !function)
        return method;
    method = il_list_calls(function);
    if (method) {
        method->users = 1;
        add_known(function, method);
    }
    return method;
}

/* The names are copied at once, as an assembly may be unloaded before its samples are walked. */
static bool describe(struct inlined_method *method, clr_id function)
{
    if (method->info)
        return true;
    struct method_info info = {0};
    coreclr_runtime.describe_method(function, &info);
    struct method_info *copy = method_info_copy(&info);
    coreclr_runtime.release_name(info.name);
    if (!atomic_compare_exchange_strong(&method->info, &(struct method_info *){NULL}, copy))
        free(copy);
    return method->info != NULL;
}

/* The runtime's nodes, as they are being turned into ours. A node comes after its parent. */
struct source_node {
    struct clr_inline_node read;
    struct inlined_method *method; /* null if it cannot be read */
    uint32_t parent;
    uint32_t child_count;
    bool is_linked;
    bool is_needed;
    uint32_t kept_as; /* our node for it or, if it is left out, for its caller */
};

static void read_nodes(struct clr_payload tree, struct source_node *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count && clr_read_inline_node(tree, i, &nodes[i].read); i++)
        nodes[i].method = method_of(clr_id_from(nodes[i].read.method));
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t child = nodes[i].read.first_child;
             child > i && child < count && !nodes[child].is_linked;
             child = nodes[child].read.next_sibling) {
            nodes[child].is_linked = true;
            nodes[child].parent = i;
            nodes[i].child_count++;
        }
    }
}

/* Most inlined methods can never be on a stack, as they have neither a statement nor a call left.
 */
static void mark_needed(struct clr_payload tree, struct source_node *nodes, uint32_t count)
{
    struct clr_inline_mapping mapping;
    for (uint32_t i = 0; clr_read_inline_mapping(tree, i, &mapping); i++)
        nodes[mapping.node].is_needed = true;
    for (uint32_t i = count; i-- > 1;) {
        struct source_node *node = &nodes[i];
        node->is_needed |= node->method && node->method->call_count > node->child_count;
        nodes[node->parent].is_needed |= node->is_needed;
    }
}

/* .NET 8 loses the links to some nodes. Those go below whichever earlier ones call them. */
static void add_nodes(struct inlining *inlining, struct source_node *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct source_node *node = &nodes[i];
        uint32_t parent = node->kept_as = nodes[node->parent].kept_as;
        if (!nodes[0].method || !node->method ||
            (i > 0 &&
             !(node->is_needed && describe(node->method, clr_id_from(node->read.method))))) {
            inlined_method_release(node->method);
            continue;
        }
        if (i > 0 && !node->is_linked)
            inlining_find_callers(inlining, 0, node->method->info->call_name, &parent);
        node->kept_as = inlining->node_count++;
        inlining->nodes[node->kept_as] = (struct inline_node){node->method, parent};
    }
}

/* Of the statements that start at one instruction, only the last has any code. */
static void add_statements(struct inlining *inlining, struct clr_payload tree,
                           const struct source_node *nodes)
{
    struct clr_inline_mapping mapping;
    for (uint32_t i = 0; clr_read_inline_mapping(tree, i, &mapping); i++) {
        uint32_t *count = &inlining->statement_count;
        if (*count > 0 && inlining->statements[*count - 1].offset == mapping.native_offset)
            --*count;
        inlining->statements[(*count)++] = (struct inline_statement){
            mapping.native_offset, nodes[mapping.node].kept_as, mapping.il_offset};
    }
}

static struct inlining *read_inlining(struct clr_payload tree)
{
    struct clr_inline_counts counts = clr_read_inline_counts(tree);
    struct source_node *nodes = counts.are_whole ? calloc(counts.nodes, sizeof *nodes) : NULL;
    struct inlining *inlining = nodes ? inlining_new(counts.nodes, counts.mappings) : NULL;
    if (inlining) {
        read_nodes(tree, nodes, counts.nodes);
        mark_needed(tree, nodes, counts.nodes);
        add_nodes(inlining, nodes, counts.nodes);
        add_statements(inlining, tree, nodes);
    }
    free(nodes);
    if (inlining && inlining->node_count > 1)
        return inlining;
    inlining_release(inlining);
    return NULL;
}

struct inlining *inlined_code_take(clr_id function)
{
    struct inlining *inlining =
        received.bytes && received.function == function
            ? read_inlining(event_pipe_payload(received.bytes, received.size))
            : NULL;
    drop_received();
    return inlining;
}

#define UNTOLD "methods that were inlined have no frames, and count as their callers; "

void inlined_code_note_optimized(void)
{
    if (is_accounted_for || atomic_exchange(&is_accounted_for, true))
        return;
    record_limit(
        (struct notice_scope){.with = FEATURE_SAMPLE | FEATURE_WALL_SAMPLE | ALLOC_FEATURES},
        coreclr.major_version < FIRST_VERSION_THAT_TELLS ? UNTOLD "they have them from .NET 7 on"
                                                         : UNTOLD
            "start the program with " CORECLR_INLINING_VARIABLE "=1, as logprof record does");
}

void inlined_code_listen(void)
{
    id_map_init(&known.by_id);
    event_pipe_listen(PROVIDER_PRIVATE, CLR_EVENT_RICH_DEBUG_INFO, on_chunk);
}
