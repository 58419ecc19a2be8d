#include "decoder/analyses/replay.h"

#include "decoder/analyses/activity.h"
#include "decoder/analyses/wait_kinds.h"
#include "decoder/model/order.h"
#include "decoder/model/thread_names.h"

/* A thread's current interval in each topic. While nothing is open in a topic, that interval has no
 * class and a stack without methods of its own, and it is never given out. */
struct thread_state {
    struct interval call;
    struct interval span;
    struct interval lock;
    struct interval blocked;
    struct interval finalizer;
    guint64 named_since_ns;   /* the last rename that the intervals have followed */
    guint64 wait_start_ns;    /* a rename splits the interval of a wait, but the wait goes on */
    guint64 blocked_since_ns; /* the same for a blocking wait */
};

struct replay {
    struct catalog *catalog;
    const struct filter *filter;
    struct tally *const *tallies;
    struct locks *locks;
    GHashTable *judged_waits; /* by stack */
    struct interval_sink listener;
    struct interval_sink operation_listener;
    GHashTable *states;                 /* of the threads of the current log, by thread */
    GPtrArray *state_list;              /* the same, in the order of their first events */
    const struct thread *recent_thread; /* events come in long runs from one thread */
    struct thread_state *recent_state;
    const struct thread
        *shortcut_thread; /* the recent one if its calls may take the shortcut; else null */
};

static struct interval idle(const struct replay *replay, const struct thread *thread,
                            enum topic_id topic)
{
    return (struct interval){.topic = topic, .thread = thread, .stack = replay->catalog->root};
}

static void follow_renames(struct replay *replay, struct thread_state *state, guint64 until_ns);

static struct thread_state *switch_thread(struct replay *replay, const struct thread *thread,
                                          guint64 time_ns)
{
    struct thread_state *state = g_hash_table_lookup(replay->states, thread->first);
    if (!state) {
        state = g_new(struct thread_state, 1);
        *state = (struct thread_state){idle(replay, thread, TOPIC_CALLS),
                                       idle(replay, thread, TOPIC_SPANS),
                                       idle(replay, thread, TOPIC_LOCKS),
                                       idle(replay, thread, TOPIC_WAITS),
                                       idle(replay, thread, TOPIC_FINALIZERS),
                                       time_ns,
                                       0,
                                       0};
        g_hash_table_insert(replay->states, thread->first, state);
        g_ptr_array_add(replay->state_list, state);
    }
    follow_renames(replay, state, time_ns);
    replay->recent_thread = thread;
    replay->recent_state = state;
    /* The shortcut gives out no intervals. */
    gboolean allows_shortcut =
        !replay->listener.take &&
        activity_allows_shortcut(replay->tallies[TOPIC_CALLS], replay->filter);
    replay->shortcut_thread = allows_shortcut ? thread : NULL;
    return state;
}

static inline struct thread_state *state_of(struct replay *replay, const struct thread *thread,
                                            guint64 time_ns)
{
    return thread == replay->recent_thread ? replay->recent_state
                                           : switch_thread(replay, thread, time_ns);
}

static inline gboolean is_open(const struct replay *replay, const struct interval *interval)
{
    return interval->class ||
           (interval->stack != replay->catalog->root && interval->stack != replay->catalog->cut);
}

/* Closes CURRENT at TIME_NS, and makes it the next interval, which has STACK and CLASS. */
G_ALWAYS_INLINE static inline void advance(struct replay *replay, struct interval *current,
                                           guint64 time_ns, const struct stack *stack,
                                           const struct symbol *class)
{
    current->end_ns = time_ns;
    current->end_event = current->thread->recording->event_count;
    if (is_open(replay, current)) {
        activity_add(replay->tallies[current->topic], replay->filter, current);
        if (current->lock)
            locks_add_wait(replay->locks, current);
        if (replay->listener.take)
            replay->listener.take(current, replay->listener.data);
        if (current->operation.id && replay->operation_listener.take)
            replay->operation_listener.take(current, replay->operation_listener.data);
    }
    current->is_first = FALSE;
    current->stack = stack;
    current->class = class;
    current->start_ns = time_ns;
    current->start_event = current->end_event;
}

/* What is open when a thread is renamed goes on under its new name. */
static void follow_renames(struct replay *replay, struct thread_state *state, guint64 until_ns)
{
    struct interval *all[] = {&state->call, &state->span, &state->lock, &state->blocked,
                              &state->finalizer};
    for (;;) {
        guint64 time_ns = thread_next_rename(state->call.thread, state->named_since_ns);
        if (time_ns > until_ns || time_ns == G_MAXUINT64)
            return;
        state->named_since_ns = time_ns;
        for (gsize i = 0; i < G_N_ELEMENTS(all); i++) {
            advance(replay, all[i], MAX(time_ns, all[i]->start_ns), all[i]->stack, all[i]->class);
            all[i]->thread = thread_at(all[i]->thread, time_ns);
        }
    }
}

static void begin(struct replay *replay, struct interval *current, guint64 time_ns,
                  const struct stack *stack, const struct symbol *class)
{
    advance(replay, current, time_ns, stack, class);
    current->is_first = TRUE;
}

static void end_all(struct replay *replay, struct interval *current, guint64 time_ns)
{
    advance(replay, current, time_ns, replay->catalog->root, NULL);
}

G_ALWAYS_INLINE static inline void begin_nested(struct replay *replay, struct interval *current,
                                                guint64 time_ns, const struct symbol *name)
{
    advance(replay, current, time_ns, catalog_stack(replay->catalog, current->stack, name), NULL);
    current->is_first = TRUE;
}

G_ALWAYS_INLINE static inline void end_innermost(struct replay *replay, struct interval *current,
                                                 guint64 time_ns)
{
    if (is_open(replay, current))
        advance(replay, current, time_ns, current->stack->parent, NULL);
}

/* After a gap or a repeated begin, the interval's end is unknown. So it closes without more time.
 */
static void abandon(struct replay *replay, struct interval *current, const struct stack *stack)
{
    advance(replay, current, current->start_ns, stack, NULL);
}

/* The thread's current call, if the shortcut for calls may be tried; else null. */
static inline struct interval *call_for_shortcut(const struct replay *replay,
                                                 const struct event *event)
{
    return event->thread == replay->shortcut_thread ? &replay->recent_state->call : NULL;
}

/* Does what advance() does for a call, without any function call. Returns FALSE if it cannot. */
static inline gboolean advance_call_quickly(struct interval *call, guint64 time_ns,
                                            const struct stack *stack, gboolean is_first)
{
    call->end_ns = time_ns;
    if (!activity_add_call_quickly(call))
        return FALSE;
    call->is_first = is_first;
    call->stack = stack;
    call->start_ns = time_ns;
    return TRUE;
}

G_GNUC_NO_INLINE static void enter_slowly(const struct event *event, struct replay *replay)
{
    begin_nested(replay, &state_of(replay, event->thread, event->time_ns)->call, event->time_ns,
                 event->as.enter.method->method);
}

G_GNUC_NO_INLINE static void leave_slowly(const struct event *event, struct replay *replay)
{
    end_innermost(replay, &state_of(replay, event->thread, event->time_ns)->call, event->time_ns);
}

static void take_enter(const struct event *event, gpointer replay)
{
    struct interval *call = call_for_shortcut(replay, event);
    const struct stack *callee =
        call ? stack_recent_child(call->stack, event->as.enter.method->method) : NULL;
    if (G_UNLIKELY(!callee || !advance_call_quickly(call, event->time_ns, callee, TRUE)))
        enter_slowly(event, replay);
}

static void take_leave(const struct event *event, gpointer replay)
{
    struct interval *call = call_for_shortcut(replay, event);
    if (G_UNLIKELY(!call ||
                   !advance_call_quickly(call, event->time_ns, call->stack->parent, FALSE)))
        leave_slowly(event, replay);
}

/* The calls that were open when `logprof control` stopped them get no time from then on. */
static guint64 end_of_calls(const struct interval *call, guint64 time_ns)
{
    return recording_next_stop(call->thread->recording, "calls", call->start_ns, time_ns);
}

/* A new epoch forgets the open calls, and then restates each with call_open. */
static void take_calls_reset(const struct event *event, gpointer replay)
{
    struct interval *call = &state_of(replay, event->thread, event->time_ns)->call;
    end_all(replay, call, end_of_calls(call, event->time_ns));
}

/* Restating the outer calls takes no time, so they get no intervals. To a listener, the calls then
 * simply go on. */
static void take_call_open(const struct event *event, gpointer data)
{
    struct replay *replay = data;
    struct interval *call = &state_of(replay, event->thread, event->time_ns)->call;
    const struct stack *stack =
        catalog_stack(replay->catalog, call->stack, event->as.call_open.method->method);
    if (event->time_ns == call->start_ns && !call->is_first)
        call->stack = stack;
    else
        advance(replay, call, event->time_ns, stack, NULL);
}

/* The recorder writes this at the start of a piece, for a thread that is blocked in its calls. */
static void take_still_calling(const struct event *event, gpointer replay)
{
    advance(replay, &state_of(replay, event->as.still_calling.thread, event->time_ns)->call,
            event->time_ns, event->as.still_calling.stack, NULL);
}

static void take_span_begin(const struct event *event, gpointer data)
{
    struct replay *replay = data;
    begin_nested(replay, &state_of(replay, event->thread, event->time_ns)->span, event->time_ns,
                 catalog_symbol(replay->catalog, event->as.span_begin.name, ""));
}

static void take_span_end(const struct event *event, gpointer replay)
{
    end_innermost(replay, &state_of(replay, event->thread, event->time_ns)->span, event->time_ns);
}

static void take_lock_wait(const struct event *event, gpointer data)
{
    struct replay *replay = data;
    struct interval *lock = &state_of(replay, event->thread, event->time_ns)->lock;
    abandon(replay, lock, replay->catalog->root);
    replay->recent_state->wait_start_ns = event->time_ns;
    lock->operation = event->operation;
    lock->lock = locks_begin_wait(replay->locks, event, event->as.lock_wait.lock,
                                  event->as.lock_wait.class, event->as.lock_wait.holder_tid);
    begin(replay, lock, event->time_ns, event->as.lock_wait.stack, event->as.lock_wait.class);
}

/* The wait was counted in the piece in which it began. */
static void take_still_waiting(const struct event *event, gpointer data)
{
    struct replay *replay = data;
    const __typeof__(event->as.still_waiting) *wait = &event->as.still_waiting;
    struct interval *lock = &state_of(replay, wait->thread, event->time_ns)->lock;
    abandon(replay, lock, replay->catalog->root);
    replay->recent_state->wait_start_ns = event->time_ns;
    lock->operation = (struct operation){0};
    lock->lock = locks_begin_wait(replay->locks, event, wait->lock, wait->class, 0);
    advance(replay, lock, event->time_ns, wait->stack, wait->class);
}

static void take_lock_end(const struct event *event, gpointer replay)
{
    end_all(replay, &state_of(replay, event->thread, event->time_ns)->lock, event->time_ns);
}

struct judged_wait {
    const struct symbol *kind;
    gboolean is_counted; /* to spin is part of a wait, and no wait of its own */
};

static void start_blocking(struct replay *replay, const struct event *event,
                           const struct thread *thread, const struct stack *stack, gboolean is_new)
{
    struct thread_state *state = state_of(replay, thread, event->time_ns);
    struct judged_wait *wait = g_hash_table_lookup(replay->judged_waits, stack);
    if (!wait) {
        wait = g_new(struct judged_wait, 1);
        *wait =
            (struct judged_wait){kind_of_wait(replay->catalog, stack), !is_spinning_wait(stack)};
        g_hash_table_insert(replay->judged_waits, (gpointer)stack, wait);
    }
    abandon(replay, &state->blocked, replay->catalog->root);
    state->blocked_since_ns = event->time_ns;
    state->blocked.operation = event_operation(event);
    advance(replay, &state->blocked, event->time_ns, stack, wait->kind);
    state->blocked.is_first = is_new && wait->is_counted;
}

static void take_wait_begin(const struct event *event, gpointer replay)
{
    start_blocking(replay, event, event->thread, event->as.wait_begin.stack, TRUE);
}

static void take_still_blocked(const struct event *event, gpointer replay)
{
    start_blocking(replay, event, event->as.still_blocked.thread, event->as.still_blocked.stack,
                   FALSE);
}

static void take_wait_end(const struct event *event, gpointer replay)
{
    end_all(replay, &state_of(replay, event->thread, event->time_ns)->blocked, event->time_ns);
}

static void take_finalizer_begin(const struct event *event, gpointer data)
{
    struct replay *replay = data;
    struct interval *finalizer = &state_of(replay, event->thread, event->time_ns)->finalizer;
    abandon(replay, finalizer, replay->catalog->root);
    begin(replay, finalizer, event->time_ns, replay->catalog->root,
          event->as.finalizer_begin.class);
}

static void take_finalizer_end(const struct event *event, gpointer replay)
{
    end_all(replay, &state_of(replay, event->thread, event->time_ns)->finalizer, event->time_ns);
}

/* After a gap, the outer calls and spans are unknown. */
static void take_gap(const struct event *event, gpointer data)
{
    struct replay *replay = data;
    struct thread_state *state = state_of(replay, event->thread, event->time_ns);
    abandon(replay, &state->call, replay->catalog->cut);
    abandon(replay, &state->span, replay->catalog->cut);
    abandon(replay, &state->lock, replay->catalog->root);
    abandon(replay, &state->blocked, replay->catalog->root);
    abandon(replay, &state->finalizer, replay->catalog->root);
}

static void end_thread(struct replay *replay, struct thread_state *state, guint64 time_ns)
{
    end_all(replay, &state->call, end_of_calls(&state->call, time_ns));
    end_all(replay, &state->span, time_ns);
    end_all(replay, &state->lock, time_ns);
    end_all(replay, &state->blocked, time_ns);
    end_all(replay, &state->finalizer, time_ns);
}

/* Without this, a name under which the thread has no other event could pass unnoticed. */
static void take_own_rename(const struct event *event, gpointer replay)
{
    switch_thread(replay, event->thread, event->time_ns);
}

static void take_thread_end(const struct event *event, gpointer replay)
{
    end_thread(replay, state_of(replay, event->thread, event->time_ns), event->time_ns);
}

static void note_unfinished(const struct replay *replay, const struct thread_state *state,
                            guint64 end_ns, GArray *list)
{
    struct unfinished unfinished = {.thread = state->call.thread};
    if (is_open(replay, &state->call) && end_of_calls(&state->call, end_ns) == end_ns)
        unfinished.calls = state->call.stack;
    if (is_open(replay, &state->lock)) {
        unfinished.lock = state->lock.class;
        unfinished.lock_stack = state->lock.stack;
        unfinished.route = state->lock.operation.route;
        unfinished.waited_ns = end_ns - MIN(end_ns, state->wait_start_ns);
        unfinished.which_lock = state->lock.lock;
    } else if (is_open(replay, &state->blocked)) {
        unfinished.wait = state->blocked.class;
        unfinished.wait_stack = state->blocked.stack;
        unfinished.route = state->blocked.operation.route;
        unfinished.waited_ns = end_ns - MIN(end_ns, state->blocked_since_ns);
    }
    if ((unfinished.calls || unfinished.lock || unfinished.wait) &&
        filter_wants_thread(replay->filter, unfinished.thread))
        g_array_append_val(list, unfinished);
}

DEFINE_POINTER_ORDER(by_thread, thread_state, call.thread->index, ASCENDING)

void replay_end_recording(struct replay *replay, const struct recording *recording,
                          GArray *unfinished)
{
    g_ptr_array_sort(replay->state_list, by_thread);
    for (guint i = 0; i < replay->state_list->len; i++) {
        struct thread_state *state = g_ptr_array_index(replay->state_list, i);
        follow_renames(replay, state, recording->duration_ns);
        note_unfinished(replay, state, recording->duration_ns, unfinished);
        end_thread(replay, state, recording->duration_ns);
    }
    replay->recent_thread = replay->shortcut_thread = NULL;
    g_hash_table_remove_all(replay->states);
    g_ptr_array_set_size(replay->state_list, 0);
}

struct replay *replay_new(struct dispatcher *events, struct catalog *catalog,
                          const struct filter *filter, struct tally *const *tallies,
                          struct locks *locks)
{
    struct replay *replay = g_new(struct replay, 1);
    *replay = (struct replay){.catalog = catalog,
                              .filter = filter,
                              .tallies = tallies,
                              .locks = locks,
                              .judged_waits = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .states = g_hash_table_new(NULL, NULL),
                              .state_list = g_ptr_array_new_with_free_func(g_free)};
    subscribe(events, EVENT_enter, take_enter, replay);
    subscribe(events, EVENT_leave, take_leave, replay);
    subscribe(events, EVENT_calls_reset, take_calls_reset, replay);
    subscribe(events, EVENT_call_open, take_call_open, replay);
    subscribe(events, EVENT_still_calling, take_still_calling, replay);
    subscribe(events, EVENT_span_begin, take_span_begin, replay);
    subscribe(events, EVENT_span_end, take_span_end, replay);
    subscribe(events, EVENT_lock_wait, take_lock_wait, replay);
    subscribe(events, EVENT_still_waiting, take_still_waiting, replay);
    subscribe(events, EVENT_lock_end, take_lock_end, replay);
    subscribe(events, EVENT_wait_begin, take_wait_begin, replay);
    subscribe(events, EVENT_still_blocked, take_still_blocked, replay);
    subscribe(events, EVENT_wait_end, take_wait_end, replay);
    subscribe(events, EVENT_finalizer_begin, take_finalizer_begin, replay);
    subscribe(events, EVENT_finalizer_end, take_finalizer_end, replay);
    subscribe(events, EVENT_GAP, take_gap, replay);
    subscribe(events, EVENT_own_rename, take_own_rename, replay);
    subscribe(events, EVENT_thread_end, take_thread_end, replay);
    return replay;
}

void replay_free(struct replay *replay)
{
    g_hash_table_unref(replay->judged_waits);
    g_hash_table_unref(replay->states);
    g_ptr_array_unref(replay->state_list);
    g_free(replay);
}

void replay_set_listener(struct replay *replay, struct interval_sink listener)
{
    replay->listener = listener;
}

void replay_set_operation_listener(struct replay *replay, struct interval_sink listener)
{
    replay->operation_listener = listener;
}
