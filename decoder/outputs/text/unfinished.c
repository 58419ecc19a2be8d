#include "decoder/outputs/text/unfinished.h"

#include "decoder/analyses/absence.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/table.h"

/* To see a deadlock takes more threads and frames than the view gives a hot spot. */
enum {
    LEAST_THREADS = 20,
    LEAST_FRAMES = 8
};

static void print_thread(FILE *out, const struct unfinished *open, guint frames)
{
    g_autofree char *label = thread_label(open->thread);
    if (open->lock) {
        const struct thread *holder = unfinished_holder(open);
        g_autofree char *holders_label = holder ? thread_label(holder) : NULL;
        print_line(out, "  %s had waited %s for a lock on %s%s%s", label,
                   as_time(open->waited_ns).text, open->lock->source_name,
                   holder ? ", held by " : "", holder ? holders_label : "");
        print_frames(out, "     at",
                     &(struct stack_group){.stack = open->lock_stack, .depth = frames}, FALSE);
    } else if (open->wait) {
        print_line(out, "  %s had waited %s in %s", label, as_time(open->waited_ns).text,
                   open->wait->name);
        struct stack_group group = {.stack = open->wait_stack, .depth = frames};
        print_frames(out, "     at", &group, FALSE);
    } else {
        print_line(out, "  %s had %s open", label,
                   as_many(open->calls->depth, "call", "calls").text);
        print_frames(out, "     in", &(struct stack_group){.stack = open->calls, .depth = frames},
                     FALSE);
    }
}

static void print_nothing_open(FILE *out, const struct profile *profile)
{
    gboolean lacks_calls = topic_was_off(profile, &topics[TOPIC_CALLS]);
    gboolean lacks_locks = topic_was_off(profile, &topics[TOPIC_LOCKS]);
    gboolean has_waits = !tally_is_empty(profile->tallies[TOPIC_WAITS]);
    fprintf(out, "\nStill open when the log ended%s: %s\n",
            profile->filter->thread ? ", on the chosen threads" : "",
            lacks_calls && lacks_locks ? "not known; the options calls and monitor record this"
            : lacks_calls && has_waits ? "no wait; calls were not recorded"
            : lacks_calls              ? "no wait for a lock; calls were not recorded"
            : lacks_locks              ? "no call; waits for locks were not recorded"
                                       : "no call and no wait for a lock");
}

/* Some calls and waits are open even at a clean exit, so they are shown only on request or if the
 * log was cut short. A program that hangs is often ended by a signal. */
static gboolean is_for_first_look(const struct unfinished *open)
{
    const guint64 long_wait_ns = 1000000000;
    const struct recording *recording = open->thread->recording;
    return open->lock || recording->is_cut_short ||
           (open->wait && open->waited_ns >= long_wait_ns &&
            recording->ending.cause == ENDING_SIGNAL);
}

void print_unfinished(FILE *out, const struct profile *profile, const struct report_view *view)
{
    guint limit = MAX(view->rows, LEAST_THREADS);
    guint count = 0;
    for (guint i = 0; i < profile->unfinished->len; i++) {
        const struct unfinished *open = &g_array_index(profile->unfinished, struct unfinished, i);
        if (!is_for_first_look(open) && !view->names_empty_topics)
            continue;
        fputs(count == 0 ? "\nStill open when the log ended\n" : "", out);
        if (count++ < limit)
            print_thread(out, open, MAX(view->frames, LEAST_FRAMES));
    }
    print_remainder(out, limit, count);
    if (count == 0 && view->names_empty_topics)
        print_nothing_open(out, profile);
}

void print_count_of_open_waits(FILE *out, const struct profile *profile,
                               const struct report_view *view)
{
    guint count = 0;
    for (guint i = 0; i < profile->unfinished->len; i++)
        count += g_array_index(profile->unfinished, struct unfinished, i).wait != NULL;
    if (count > 0 && !view->is_brief && !(view->topics & TOPIC_BIT(TOPIC_OPEN)))
        fprintf(out, "  %s still blocked when the log ended; --section=open shows where\n",
                as_many(count, "thread was", "threads were").text);
}
