#include "decoder/page/thread_data.h"

#include "decoder/analyses/thread_pools.h"
#include "decoder/model/order.h"
#include "decoder/model/thread_names.h"

struct writer {
    const struct processes *processes;
    JsonArray *sets;
    guint next_index; /* sets are numbered on from the threads, so one number can choose either */
};

/* Adds what threads and their sets have in common. */
static JsonObject *append_choice(JsonArray *list, const char *name, guint index,
                                 const struct process *process)
{
    JsonObject *object = json_append_object(list);
    json_object_set_string_member(object, "name", name);
    json_set_number(object, "index", index);
    json_set_number(object, "log", process->log_index);
    return object;
}

static void append_thread(JsonArray *list, const struct thread *thread,
                          const struct process *process)
{
    g_autofree char *label = thread_label(thread);
    JsonObject *object = append_choice(list, label, thread->index, process);
    json_set_number(object, "id", thread->id);
    json_set_number(object, "start_ns", process->axis_ns + thread->start_ns);
    json_set_number(object, "end_ns",
                    process->axis_ns + MIN(thread->end_ns, thread->recording->duration_ns));
}

static JsonObject *append_set(struct writer *writer, const char *name,
                              const struct recording *recording, const GPtrArray *threads)
{
    JsonObject *object = append_choice(writer->sets, name, writer->next_index++,
                                       process_of(writer->processes, recording));
    JsonArray *members = json_add_array(object, "members");
    for (guint i = 0; i < threads->len; i++)
        json_array_add_int_element(members,
                                   ((const struct thread *)g_ptr_array_index(threads, i))->index);
    return object;
}

static void add_pools(struct writer *writer, const GPtrArray *threads)
{
    g_autoptr(GPtrArray) pools = pool_threads(threads, POOL_IN_PROCESS);
    for (guint i = 0; i < pools->len; i++) {
        const struct thread_pool *pool = g_ptr_array_index(pools, i);
        const struct thread *first = g_ptr_array_index(pool->members, 0);
        if (pool->members->len > 1)
            json_set_number(append_set(writer, pool->name, first->recording, pool->members), "size",
                            pool->size);
    }
}

DEFINE_POINTER_ORDER(by_index, thread, index, ASCENDING)

/* Its members include the threads that are not listed, as those may have work too. */
static void add_process(struct writer *writer, const struct recording *recording)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    g_autoptr(GList) firsts = g_hash_table_get_values(recording->threads_by_id);
    for (const GList *first = firsts; first; first = first->next)
        thread_list_names(first->data, threads);
    g_ptr_array_sort(threads, by_index);
    g_autofree char *program = recording_program(recording);
    JsonObject *object =
        append_set(writer, program && *program ? program : recording->path, recording, threads);
    json_object_set_boolean_member(object, "is_process", TRUE);
}

void add_thread_data(JsonObject *run, const struct profile *profile,
                     const struct processes *processes)
{
    g_autoptr(GPtrArray) threads = profile_threads(profile);
    JsonArray *list = json_add_array(run, "threads");
    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);
        append_thread(list, thread, process_of(processes, thread->recording));
    }
    struct writer writer = {processes, json_add_array(run, "thread_sets"),
                            profile->catalog->thread_count};
    add_pools(&writer, threads);
    for (guint i = 0; processes->list->len > 1 && i < processes->list->len; i++)
        add_process(&writer, g_array_index(processes->list, struct process, i).recording);
}
