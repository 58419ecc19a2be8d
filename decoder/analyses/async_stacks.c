#include "decoder/analyses/async_stacks.h"

#include "decoder/analyses/roles.h"
#include "decoder/model/recent_map.h"

#include <string.h>

enum {
    REMEMBERED_AWAITS = 50000,
    /* A graft can make a new stack of each of its frames, so a small log could ask for many. */
    DEPTH_LIMIT = 2048,
    NEW_STACK_LIMIT = 2000000,
};

enum frame_kind {
    FRAME_NOT_ASKED,
    FRAME_METHOD,
    FRAME_STATE_MACHINE,
    FRAME_PLUMBING,
    FRAME_RESUMER,
};

/* What is known of one stack. Each frame may be null. */
struct shape {
    const struct stack *resumed; /* the innermost method that a resumer runs */
    const struct stack *machine; /* the innermost state machine's, or else the innermost method's */
    const struct stack *chain;   /* see chain_of() */
    gboolean is_resuming;        /* no method has followed the innermost resumer yet */
};

/* The callers that one method mostly has on one route, found by Boyer and Moore's majority vote. */
struct usual_callers {
    const struct symbol *method;
    const struct symbol *route;
    const struct stack *callers;
    guint64 lead;
};

struct async_stacks {
    struct catalog *catalog;
    struct role_patterns *patterns;
    GArray *kinds;                 /* a byte of enum frame_kind for each symbol */
    GArray *shapes;                /* by stack */
    GHashTable *open_awaits;       /* the frame of the suspended method, by await */
    struct recent_map past_awaits; /* the same, once they have ended */
    GHashTable *usual_callers;
    guint64 inferred_count;
    guint64 new_stack_count;
};

static enum frame_kind find_kind(const struct async_stacks *stacks, const struct symbol *method)
{
    enum role role = role_by_name(stacks->patterns, method);
    if (role == ROLE_RESUMER)
        return FRAME_RESUMER;
    if (role != ROLE_LIBRARY || method->kind == SYMBOL_NATIVE)
        return FRAME_PLUMBING;
    return g_str_has_suffix(method->bare_name, ":MoveNext ()") ? FRAME_STATE_MACHINE : FRAME_METHOD;
}

static enum frame_kind kind_of(struct async_stacks *stacks, const struct symbol *method)
{
    if (method->index >= stacks->kinds->len)
        g_array_set_size(stacks->kinds, method->index + 1);
    guint8 *kind = &g_array_index(stacks->kinds, guint8, method->index);
    if (*kind == FRAME_NOT_ASKED)
        *kind = (guint8)find_kind(stacks, method);
    return *kind;
}

static struct shape derive_shape(struct async_stacks *stacks, const struct stack *stack)
{
    if (!stack->method)
        return (struct shape){.chain = stack};
    struct shape shape = g_array_index(stacks->shapes, struct shape, stack->parent->index);
    enum frame_kind kind = kind_of(stacks, stack->method);
    shape.chain = NULL;
    if (kind == FRAME_RESUMER || kind == FRAME_PLUMBING) {
        shape.is_resuming |= kind == FRAME_RESUMER;
        return shape;
    }
    if (kind == FRAME_STATE_MACHINE || shape.is_resuming || !shape.machine ||
        kind_of(stacks, shape.machine->method) != FRAME_STATE_MACHINE)
        shape.machine = stack;
    if (shape.is_resuming)
        shape.resumed = stack;
    shape.is_resuming = FALSE;
    return shape;
}

/* The result is valid until the next call. */
static struct shape *shape_of(struct async_stacks *stacks, const struct stack *stack)
{
    while (stacks->shapes->len <= stack->index) {
        struct shape next =
            derive_shape(stacks, g_ptr_array_index(stacks->catalog->stacks, stacks->shapes->len));
        g_array_append_val(stacks->shapes, next);
    }
    return &g_array_index(stacks->shapes, struct shape, stack->index);
}

static const struct stack *add_frame(struct async_stacks *stacks, const struct stack *parent,
                                     const struct stack *frame)
{
    guint count = stacks->catalog->stacks->len;
    const struct stack *stack =
        catalog_stack_at(stacks->catalog, parent, (struct frame){frame->method, frame->location});
    stacks->new_stack_count += stacks->catalog->stacks->len - count;
    return stack;
}

/* Returns STACK with CALLERS in the place of all that is outside its frame RESUMED. */
static const struct stack *graft(struct async_stacks *stacks, const struct stack *stack,
                                 const struct stack *resumed, const struct stack *callers)
{
    guint count = stack->depth - resumed->depth + 1;
    if (count + callers->depth > DEPTH_LIMIT || stacks->new_stack_count > NEW_STACK_LIMIT)
        return stack;
    const struct stack *frames[DEPTH_LIMIT];
    for (guint i = 0; i < count; i++, stack = stack->parent)
        frames[i] = stack;
    while (count > 0)
        callers = add_frame(stacks, callers, frames[--count]);
    return callers;
}

static const struct stack *recorded_callers(const struct async_stacks *stacks,
                                            const struct stack *resumed, guint64 await)
{
    const struct stack *frame = g_hash_table_lookup(stacks->open_awaits, GSIZE_TO_POINTER(await));
    frame = frame ? frame : recent_map_find(&stacks->past_awaits, await);
    return frame && frame->method == resumed->method ? frame->parent : NULL;
}

static const struct stack *inferred_callers(struct async_stacks *stacks,
                                            const struct stack *resumed, const struct symbol *route)
{
    const struct usual_callers *usual = g_hash_table_lookup(
        stacks->usual_callers, &(struct usual_callers){.method = resumed->method, .route = route});
    stacks->inferred_count += usual != NULL;
    return usual ? usual->callers : NULL;
}

static void vote(struct async_stacks *stacks, const struct stack *frame, const struct symbol *route)
{
    struct usual_callers key = {.method = frame->method, .route = route};
    struct usual_callers *usual = g_hash_table_lookup(stacks->usual_callers, &key);
    if (!usual)
        g_hash_table_add(stacks->usual_callers, usual = g_memdup2(&key, sizeof key));
    if (usual->lead == 0)
        usual->callers = frame->parent;
    usual->lead = usual->callers == frame->parent ? usual->lead + 1 : usual->lead - 1;
}

static const struct stack **stack_field(struct event *event)
{
    switch (event->code) {
    case EVENT_sample:
        return &event->as.sample.stack;
    case EVENT_wall_sample:
        return &event->as.wall_sample.stack;
    default:
        return &event->as.async_span_begin.stack;
    }
}

static void pass_with_callers(const struct event *event, struct event_sink next, gpointer data)
{
    struct async_stacks *stacks = data;
    struct operation operation = event_operation(event);
    if (!operation.resumed && g_hash_table_size(stacks->usual_callers) == 0) {
        next.take(event, next.data);
        return;
    }
    struct event changed = *event;
    const struct stack **stack = stack_field(&changed);
    const struct stack *resumed = shape_of(stacks, *stack)->resumed;
    const struct stack *callers =
        resumed ? recorded_callers(stacks, resumed, operation.resumed) : NULL;
    if (resumed && !callers)
        callers = inferred_callers(stacks, resumed, operation.route);
    if (callers)
        *stack = graft(stacks, *stack, resumed, callers);
    next.take(&changed, next.data);
}

static void pass_await(const struct event *event, struct event_sink next, gpointer data)
{
    struct async_stacks *stacks = data;
    struct event changed = *event;
    __typeof__(changed.as.await_begin) *await = &changed.as.await_begin;
    const struct stack *resumed = shape_of(stacks, await->stack)->resumed;
    const struct stack *callers =
        resumed ? recorded_callers(stacks, resumed, await->resumed) : NULL;
    if (callers)
        await->stack = graft(stacks, await->stack, resumed, callers);
    struct shape shape = *shape_of(stacks, await->stack);
    if (shape.machine && shape.machine != shape.resumed) { /* its callers are known */
        if (g_hash_table_size(stacks->open_awaits) < OPEN_AWAIT_LIMIT)
            g_hash_table_insert(stacks->open_awaits, GSIZE_TO_POINTER(await->await),
                                (gpointer)shape.machine);
        if (await->operation)
            vote(stacks, shape.machine, await->route);
    }
    next.take(&changed, next.data);
}

static void take_await_end(const struct event *event, gpointer data)
{
    struct async_stacks *stacks = data;
    guint64 await = event->as.await_end.await;
    gpointer frame = NULL;
    if (g_hash_table_steal_extended(stacks->open_awaits, GSIZE_TO_POINTER(await), NULL, &frame))
        recent_map_add(&stacks->past_awaits, await, frame);
}

/* The compiler leaves a method with the async method's own name, which only starts its state
 * machine: "Shop:Pay (int)" for "Shop/<Pay>d__3:MoveNext ()". */
static gboolean is_starter_of(const struct symbol *starter, const struct symbol *machine)
{
    const char *colon = strchr(starter->name, ':');
    if (!colon)
        return FALSE;
    const char *name = colon + 1;
    gsize length = *name == '<' ? strcspn(name, " ") : strcspn(name, "< ");
    for (const char *at = machine->name; (at = strstr(at, "/<")); at++)
        if (strncmp(at + 2, name, length) == 0 && at[2 + length] == '>')
            return TRUE;
    return FALSE;
}

static const struct stack *extend_chain(struct async_stacks *stacks, const struct stack *chain,
                                        const struct stack *frame)
{
    switch (kind_of(stacks, frame->method)) {
    case FRAME_RESUMER:
        return stacks->catalog->root;
    case FRAME_PLUMBING:
        return chain;
    case FRAME_STATE_MACHINE:
        if (chain->method && is_starter_of(chain->method, frame->method))
            chain = chain->parent;
        return add_frame(stacks, chain, frame);
    default:
        return add_frame(stacks, chain, frame);
    }
}

/* Each frame's chain is found once, from that of its caller. */
static const struct stack *chain_of(struct async_stacks *stacks, const struct stack *stack)
{
    const struct stack *chain = shape_of(stacks, stack)->chain;
    if (chain)
        return chain;
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (; !(chain = shape_of(stacks, stack)->chain); stack = stack->parent)
        g_ptr_array_add(frames, (gpointer)stack);
    for (guint i = frames->len; i-- > 0;) {
        chain = extend_chain(stacks, chain, frames->pdata[i]);
        shape_of(stacks, frames->pdata[i])->chain = chain;
    }
    return chain;
}

const struct stack *async_chain(struct async_stacks *stacks, const struct stack *stack)
{
    const struct stack *suspended = shape_of(stacks, stack)->machine;
    return suspended ? chain_of(stacks, suspended) : stacks->catalog->root;
}

guint64 async_stacks_inferred_count(const struct async_stacks *stacks)
{
    return stacks->inferred_count;
}

struct async_stacks *async_stacks_new(struct dispatcher *events, struct catalog *catalog)
{
    struct async_stacks *stacks = g_new(struct async_stacks, 1);
    *stacks = (struct async_stacks){.catalog = catalog,
                                    .patterns = role_patterns_new(),
                                    .kinds = g_array_new(FALSE, TRUE, 1),
                                    .shapes = g_array_new(FALSE, FALSE, sizeof(struct shape)),
                                    .open_awaits = g_hash_table_new(NULL, NULL),
                                    .past_awaits = recent_map_new(REMEMBERED_AWAITS, NULL),
                                    .usual_callers = g_hash_table_new_full(
                                        hash_pointer_pair, pointer_pairs_equal, g_free, NULL)};
    intercept(events, EVENT_sample, pass_with_callers, stacks);
    intercept(events, EVENT_wall_sample, pass_with_callers, stacks);
    intercept(events, EVENT_async_span_begin, pass_with_callers, stacks);
    intercept(events, EVENT_await_begin, pass_await, stacks);
    subscribe(events, EVENT_await_end, take_await_end, stacks);
    return stacks;
}

void async_stacks_end_recording(struct async_stacks *stacks)
{
    g_hash_table_remove_all(stacks->open_awaits);
    recent_map_forget_all(&stacks->past_awaits);
    g_hash_table_remove_all(stacks->usual_callers);
}

void async_stacks_free(struct async_stacks *stacks)
{
    role_patterns_free(stacks->patterns);
    g_array_unref(stacks->kinds);
    g_array_unref(stacks->shapes);
    g_hash_table_unref(stacks->open_awaits);
    recent_map_clear(&stacks->past_awaits);
    g_hash_table_unref(stacks->usual_callers);
    g_free(stacks);
}
