#include "profiler/adapters/coreclr/outside_callbacks.h"

#include "profiler/adapters/coreclr/api.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/metadata.h"

enum {
    QUESTION_EVENT = 250
};

struct runtime coreclr_runtime_outside_callbacks;

static clr_id question_event; /* null if it could not be defined */

struct question {
    void (*ask)(struct question *question);
    const void *key;
    uintptr_t pc;
    method_visitor *visit;
    void *answer;
    bool is_found;
};

static FAST_THREAD_LOCAL struct question *pending;

static void answer_pending(void)
{
    struct question *question = pending;
    pending = NULL;
    if (question)
        question->ask(question);
}

static void on_question(struct clr_payload payload UNUSED)
{
    answer_pending();
}

/* If the event does not come, the question is asked anyway, and may get a poorer answer. */
static bool ask_in_callback(struct question question)
{
    pending = &question;
    if (question_event)
        (void)CLR(EventPipeWriteEvent, question_event, 0, NULL, NULL, NULL);
    answer_pending();
    return question.is_found;
}

static void ask_for_method(struct question *question)
{
    coreclr_runtime.describe_method(question->key, question->answer);
}

static void describe_method(const void *key, struct method_info *info)
{
    ask_in_callback((struct question){ask_for_method, .key = key, .answer = info});
}

static void ask_for_code(struct question *question)
{
    question->is_found = coreclr_runtime.find_code(question->pc, question->answer);
}

static bool find_code(uintptr_t pc, struct code_info *code)
{
    return ask_in_callback((struct question){ask_for_code, .pc = pc, .answer = code});
}

static void ask_for_stack(struct question *question)
{
    coreclr_runtime.walk_stack(question->visit, question->answer);
}

static void walk_stack(method_visitor *visit, void *data)
{
    ask_in_callback((struct question){ask_for_stack, .visit = visit, .answer = data});
}

void outside_callbacks_listen(void)
{
    struct runtime *runtime = &coreclr_runtime_outside_callbacks;
    *runtime = coreclr_runtime;
    runtime->describe_method = describe_method;
    runtime->find_code = find_code;
    runtime->walk_stack = walk_stack;

    const uint8_t opcode = 0;
    const clr_bool needs_stack = false;
    clr_id provider;
    if (!CLR(EventPipeCreateProvider, OWN_PROVIDER_NAME, &provider) ||
        !CLR(EventPipeDefineEvent, provider, u"Question", QUESTION_EVENT, OWN_KEYWORD, 1,
             CLR_LEVEL_INFORMATIONAL, opcode, needs_stack, 0, NULL, &question_event))
        question_event = NULL;
    event_pipe_listen(PROVIDER_OWN, QUESTION_EVENT, on_question);
}
