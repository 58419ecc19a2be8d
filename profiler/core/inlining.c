#include "profiler/core/inlining.h"

#include "profiler/core/epoch.h"

#include <stdlib.h>

struct inlining *inlining_new(uint32_t node_count, uint32_t statement_count)
{
    struct inlining *inlining = calloc(1, sizeof *inlining + node_count * sizeof *inlining->nodes +
                                              statement_count * sizeof *inlining->statements);
    if (inlining) {
        inlining->users = 1;
        inlining->statements = (struct inline_statement *)(inlining->nodes + node_count);
    }
    return inlining;
}

struct inlining *inlining_retain(struct inlining *inlining)
{
    if (inlining)
        inlining->users++;
    return inlining;
}

void inlined_method_release(struct inlined_method *method)
{
    if (!method || --method->users > 0)
        return;
    epoch_forget(TABLE_METHODS, method->info);
    free(method->info);
    free(method);
}

void inlining_release(struct inlining *inlining)
{
    if (!inlining || --inlining->users > 0)
        return;
    for (uint32_t i = 0; i < inlining->node_count; i++)
        inlined_method_release(inlining->nodes[i].method);
    free(inlining);
}

static uint32_t common_ancestor(const struct inlining *inlining, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a > b)
            a = inlining->nodes[a].parent;
        else
            b = inlining->nodes[b].parent;
    }
    return a;
}

/* Returns how often METHOD calls NAME. IL_OFFSET is set to that of call number WANTED, from 0. */
static uint32_t count_calls(const struct inlined_method *method, uint32_t name, uint32_t wanted,
                            uint32_t *il_offset)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < method->call_count; i++)
        if (method->calls[i].name == name && count++ == wanted)
            *il_offset = method->calls[i].il_offset;
    return count;
}

bool inlining_find_callers(const struct inlining *inlining, uint32_t within, uint32_t callee,
                           uint32_t *holder)
{
    bool found = false;
    for (uint32_t node = within; node < inlining->node_count; node++) {
        if (count_calls(inlining->nodes[node].method, callee, 0, &(uint32_t){0}) == 0 ||
            common_ancestor(inlining, node, within) != within)
            continue;
        *holder = found ? common_ancestor(inlining, *holder, node) : node;
        found = true;
    }
    return found;
}

/* Whether a call of NAME follows the start of STATEMENT, with no branch in between. */
static bool leads_to_call(const struct inlining *inlining, const struct inline_statement *statement,
                          uint32_t name)
{
    const struct inlined_method *method = inlining->nodes[statement->node].method;
    for (const struct il_call *call = method->calls; call < method->calls + method->call_count;
         call++)
        if (call->name == name && call->block_start <= statement->il_offset &&
            statement->il_offset <= call->il_offset)
            return true;
    return false;
}

static struct inline_place place_of_only_call(const struct inlining *inlining, uint32_t node,
                                              uint32_t callee)
{
    uint32_t il_offset;
    bool is_only = count_calls(inlining->nodes[node].method, callee, 0, &il_offset) == 1;
    return (struct inline_place){node, is_only ? il_offset : NO_IL_OFFSET};
}

struct inline_place inlining_find(const struct inlining *inlining, size_t offset, uint32_t callee)
{
    static const struct inline_statement outside = {.il_offset = NO_IL_OFFSET};
    uint32_t begun = 0;
    while (begun < inlining->statement_count && inlining->statements[begun].offset <= offset)
        begun++;
    const struct inline_statement *last = begun > 0 ? &inlining->statements[begun - 1] : &outside;
    const struct inline_statement *next =
        begun < inlining->statement_count ? &inlining->statements[begun] : &outside;
    struct inline_place stated = {last->node, last->il_offset};
    if (callee == CALL_NONE ||
        leads_to_call(inlining, last, callee == CALL_NATIVE ? CALL_HELPER : callee))
        return stated;

    /* A method that runs both before and after a call has made it, unless that computes one of the
     * method's own arguments. */
    uint32_t around = common_ancestor(inlining, last->node, next->node);
    if (callee == CALL_NATIVE)
        return around == last->node ? stated : (struct inline_place){around, NO_IL_OFFSET};
    if (callee == CALL_HELPER)
        return (struct inline_place){0, NO_IL_OFFSET};
    uint32_t caller;
    if (inlining_find_callers(inlining, around, callee, &caller) ||
        inlining_find_callers(inlining, 0, callee, &caller))
        return place_of_only_call(inlining, caller, callee);
    return !(callee & CALL_ALLOCATION) && leads_to_call(inlining, last, CALL_INDIRECT)
               ? stated
               : (struct inline_place){0, NO_IL_OFFSET};
}

/* Methods are inlined in the order of their calls. If only some calls of a name were inlined,
 * nothing tells which. */
struct inline_place inlining_caller(const struct inlining *inlining, uint32_t node)
{
    uint32_t parent = inlining->nodes[node].parent;
    uint32_t name = inlining->nodes[node].method->info->call_name;
    uint32_t earlier = 0;
    uint32_t namesakes = 0;
    for (uint32_t i = parent + 1; i < inlining->node_count; i++) {
        if (inlining->nodes[i].parent == parent &&
            inlining->nodes[i].method->info->call_name == name) {
            namesakes++;
            earlier += i < node;
        }
    }
    uint32_t il_offset = NO_IL_OFFSET;
    if (count_calls(inlining->nodes[parent].method, name, earlier, &il_offset) != namesakes)
        return place_of_only_call(inlining, parent, name);
    return (struct inline_place){parent, il_offset};
}
