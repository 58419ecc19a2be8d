#include "decoder/page/time_axis.h"

struct time_axis {
    struct profile *profile;
    GArray *shifts; /* guint64: what was added to the times of each recording, in their order */
};

/* A log that does not describe its process first was read with the shift of the one before. */
static void fill_shifts(GArray *shifts, guint count)
{
    guint64 last_ns = shifts->len > 0 ? g_array_index(shifts, guint64, shifts->len - 1) : 0;
    while (shifts->len < count)
        g_array_append_val(shifts, last_ns);
}

/* An origin before 0 wraps around, and so does the subtraction with which buckets use it. */
static void shift_buckets(const struct profile *profile, guint64 shift_ns)
{
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        if (profile->tallies[topic] && profile->tallies[topic]->buckets)
            profile->tallies[topic]->buckets->origin_ns = profile->filter->from_ns - shift_ns;
}

static void take_process(const struct event *event, gpointer data)
{
    struct time_axis *axis = data;
    GPtrArray *earlier = axis->profile->recordings;
    if (axis->shifts->len > earlier->len) /* a later piece of a rotated log */
        return;
    fill_shifts(axis->shifts, earlier->len);
    g_autoptr(GPtrArray) recordings = g_ptr_array_new();
    g_ptr_array_extend(recordings, earlier, NULL, NULL);
    g_ptr_array_add(recordings, (gpointer)event->recording);
    g_autoptr(Processes) so_far = place_processes(recordings);
    guint64 shift_ns = process_of(so_far, event->recording)->axis_ns;
    g_array_append_val(axis->shifts, shift_ns);
    shift_buckets(axis->profile, shift_ns);
}

struct time_axis *time_axis_new(struct profile *profile)
{
    g_autoptr(GPtrArray) metrics = named_metrics();
    for (guint i = 0; i < metrics->len; i++) {
        struct tally *tally = profile_tally(profile, g_ptr_array_index(metrics, i));
        if (!tally->buckets)
            tally_keep_buckets(tally, profile->filter->from_ns);
    }
    struct time_axis *axis = g_new(struct time_axis, 1);
    *axis = (struct time_axis){profile, g_array_new(FALSE, FALSE, sizeof(guint64))};
    subscribe(profile->events, EVENT_process, take_process, axis);
    return axis;
}

void time_axis_free(struct time_axis *axis)
{
    g_array_unref(axis->shifts);
    g_free(axis);
}

/* SHIFTS leads from a recording to its shift. An amount never leaves the time of its process. */
static void move_buckets(struct tally *tally, GHashTable *shifts, const struct processes *processes)
{
    struct tally *holder = tally_new(); /* frees the old buckets */
    const struct buckets *old = holder->buckets = tally->buckets;
    tally_keep_buckets(tally, old->origin_ns);
    tally->buckets->width_ns = old->width_ns;
    for (guint i = 0; i < BUCKET_LIMIT; i++) {
        guint64 middle_ns = old->origin_ns + i * old->width_ns + old->width_ns / 2;
        for (guint j = 0; old->at[i] && j < old->at[i]->cells->len; j++) {
            const struct cell *cell = g_ptr_array_index(old->at[i]->cells, j);
            const struct recording *recording = cell->thread->recording;
            guint64 shift_ns = *(const guint64 *)g_hash_table_lookup(shifts, recording);
            guint64 in_log_ns = MIN(middle_ns - MIN(middle_ns, shift_ns), recording->duration_ns);
            guint64 on_axis_ns =
                process_of(processes, recording)->axis_ns + MAX(in_log_ns, old->origin_ns);
            amounts_add(buckets_at(tally->buckets, cell, on_axis_ns), &cell->amounts);
        }
    }
    tally_free(holder);
}

void time_axis_finish(struct time_axis *axis, const struct processes *processes)
{
    const struct profile *profile = axis->profile;
    fill_shifts(axis->shifts, profile->recordings->len);
    shift_buckets(profile, 0);
    g_autoptr(GHashTable) shifts = g_hash_table_new(NULL, NULL);
    gboolean is_in_place = TRUE;
    for (guint i = 0; i < profile->recordings->len; i++) {
        struct recording *recording = g_ptr_array_index(profile->recordings, i);
        guint64 *shift_ns = &g_array_index(axis->shifts, guint64, i);
        g_hash_table_insert(shifts, recording, shift_ns);
        is_in_place &= *shift_ns == process_of(processes, recording)->axis_ns;
    }
    for (int topic = 0; !is_in_place && topic < TOPIC_COUNT; topic++)
        if (profile->tallies[topic] && profile->tallies[topic]->buckets)
            move_buckets(profile->tallies[topic], shifts, processes);
}
