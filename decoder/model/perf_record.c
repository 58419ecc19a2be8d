#include "decoder/model/perf_record.h"

#include <inttypes.h>

struct mistake {
    const char *text;
    guint64 first_place;
    guint64 count;
};

struct perf_reading perf_reading_new(void (*take)(const struct perf_record *, gpointer),
                                     gpointer data)
{
    return (struct perf_reading){
        .take = take, .data = data, .mistakes = g_array_new(FALSE, FALSE, sizeof(struct mistake))};
}

void perf_reading_clear(struct perf_reading *reading)
{
    g_array_unref(reading->mistakes);
}

void perf_mistake(struct perf_reading *reading, enum severity severity, guint64 place,
                  const char *text)
{
    reading->damaged |= severity == MISTAKE_DAMAGE;
    for (guint i = 0; i < reading->mistakes->len; i++) {
        struct mistake *earlier = &g_array_index(reading->mistakes, struct mistake, i);
        if (earlier->text == text) {
            earlier->count++;
            return;
        }
    }
    struct mistake mistake = {text, place, 1};
    g_array_append_val(reading->mistakes, mistake);
}

GPtrArray *perf_reading_mistakes(const struct perf_reading *reading)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < reading->mistakes->len; i++) {
        const struct mistake *mistake = &g_array_index(reading->mistakes, struct mistake, i);
        g_autofree char *repeats =
            mistake->count > 1 ? g_strdup_printf(" and %" PRIu64 " more", mistake->count - 1)
                               : g_strdup("");
        g_ptr_array_add(sentences, g_strdup_printf("%s %" PRIu64 "%s: %s", reading->unit,
                                                   mistake->first_place, repeats, mistake->text));
    }
    return sentences;
}
