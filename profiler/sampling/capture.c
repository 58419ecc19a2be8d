#define UNW_LOCAL_ONLY
#include "profiler/sampling/capture.h"

#include "profiler/clock.h"
#include "profiler/stack_cache.h"

#include <errno.h>
#include <libunwind.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RING_SIZE = 4 << 20,
    WAKE_SIZE = RING_SIZE / 4,
    STACK_COPY_LIMIT = 256 << 10,
    RECORD_ALIGNMENT = 128,
    HIGHEST_SIGNAL = 60, /* QEMU has no room for the last few */
};
_Static_assert(sizeof(struct raw_sample) <= RECORD_ALIGNMENT, "padding needs a whole header");

/* A record is ready once it is sealed with its position, disguised so that old stack contents at
 * the same place cannot pass for it. */
#define SEAL(position) ((position) ^ UINT64_C(0xD1CEB0A75EA1ED00))

FAST_THREAD_LOCAL volatile sig_atomic_t thread_doing;

static struct {
    uint8_t *bytes;
    _Atomic uint64_t taken;
    _Atomic uint64_t consumed;
    sem_t wake;
} ring;

static struct raw_sample *record_at(uint64_t position)
{
    return (struct raw_sample *)(ring.bytes + position % RING_SIZE);
}

static void seal(uint64_t position, uint64_t size)
{
    record_at(position)->size = size;
    atomic_store_explicit(&record_at(position)->seal, SEAL(position), memory_order_release);
}

static bool take_room(uint64_t size, uint64_t *position)
{
    uint64_t start = atomic_load(&ring.taken);
    uint64_t padding;
    do {
        uint64_t until_wrap = RING_SIZE - start % RING_SIZE;
        padding = size > until_wrap ? until_wrap : 0;
        if (start + padding + size > atomic_load(&ring.consumed) + RING_SIZE)
            return false;
    } while (!atomic_compare_exchange_weak(&ring.taken, &start, start + padding + size));
    if (padding) {
        record_at(start)->source = NULL;
        seal(start, padding);
    }
    *position = start + padding;
    return true;
}

/* Without a back end only the instruction is known. libunwind reads it without taking a step. */
static struct arch_frame interrupted_frame(void *context, uintptr_t *link_register)
{
    struct arch_frame at = arch_interrupted_frame(context, link_register);
#if !ARCH_CAN_STEP
    unw_cursor_t cursor;
    unw_word_t pc;
    if (unw_init_local(&cursor, context) == 0 && unw_get_reg(&cursor, UNW_REG_IP, &pc) == 0)
        at.pc = pc;
#endif
    return at;
}

static size_t copyable_size(const struct sample_source *source, uintptr_t sp)
{
    uintptr_t high = source->stack_high;
    if (sp < source->stack_low || sp >= high || sp % sizeof sp != 0)
        return 0;
    return high - sp < STACK_COPY_LIMIT ? high - sp : STACK_COPY_LIMIT;
}

static void copy_stack(struct raw_sample *sample)
{
    const uintptr_t *words = (const uintptr_t *)sample->at.sp;
    for (size_t i = 0; i < sample->stack_size / sizeof *words; i++)
        sample->stack[i] = read_stack_word(&words[i]);
}

static void capture(struct sample_source *source, void *context)
{
    uint64_t now = clock_ns(source->kind == SAMPLE_CPU ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
    uint64_t before = atomic_exchange(&source->sampled_until_ns, now);
    if (now <= before)
        return;
    uintptr_t link_register;
    struct arch_frame at = interrupted_frame(context, &link_register);
    size_t stack_size = copyable_size(source, at.sp);
    uint64_t size = (sizeof(struct raw_sample) + stack_size + RECORD_ALIGNMENT - 1) &
                    ~(uint64_t)(RECORD_ALIGNMENT - 1);
    uint64_t position;
    if (!take_room(size, &position)) {
        source->missed_ns += now - before;
        return;
    }

    struct raw_sample *sample = record_at(position);
    sample->source = source;
    sample->thread = source->thread;
    sample->doing = source->always_doing ? source->always_doing : (enum doing)thread_doing;
    sample->ticks = clock_ticks();
    sample->weight_ns = now - before;
    sample->at = at;
    sample->link_register = link_register;
    sample->thread_pointer = (uintptr_t)pthread_self();
    sample->stack_size = stack_size;
    copy_stack(sample);
    seal(position, size);
    if (position + size - atomic_load(&ring.consumed) > WAKE_SIZE || !source->stack_high)
        capture_wake();
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    int host_errno = errno;
    struct sample_source *source = info->si_value.sival_ptr;
    if (info->si_code == SI_TIMER && source->tid == gettid())
        capture(source, context);
    errno = host_errno;
}

static int sample_signal;

static bool is_unclaimed(int number)
{
    struct sigaction current;
    return sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_DFL;
}

/* SIGURG is ignored by default, so a host that resets every handler survives our timers. */
static int choose_signal(void)
{
    if (is_unclaimed(SIGURG))
        return SIGURG;
    for (int number = HIGHEST_SIGNAL; number >= SIGRTMIN; number--)
        if (is_unclaimed(number))
            return number;
    return 0;
}

int capture_start(void)
{
    ring.bytes = mmap(NULL, RING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ring.bytes == MAP_FAILED)
        return 0;
    sem_init(&ring.wake, 0, 0);
#if !ARCH_CAN_STEP
    unw_context_t context; /* libunwind sets itself up on first use, under a lock */
    uintptr_t link_register;
    unw_getcontext(&context);
    interrupted_frame(&context, &link_register);
#endif

    /* All signals wait, so that a collector never finds a thread halfway through the handler. */
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    int number = choose_signal();
    sample_signal = number && sigaction(number, &action, NULL) == 0 ? number : 0;
    return sample_signal;
}

bool capture_avoid_faults(void)
{
    struct sigaction ours;
    struct sigaction fault;
    if (!sample_signal || sigaction(sample_signal, NULL, &ours) != 0 ||
        sigaction(SIGSEGV, NULL, &fault) != 0)
        return false;
    ours.sa_flags &= ~SA_ONSTACK; /* in case the program puts a handler of its own in front */
    sigaction(sample_signal, &ours, NULL);
    sigaddset(&fault.sa_mask, sample_signal);
    return sigaction(SIGSEGV, &fault, NULL) == 0;
}

void capture_resume_after_fault(void)
{
    if (!sample_signal)
        return;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, sample_signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

void capture_wait(uint64_t deadline_ns)
{
    clock_wait(&ring.wake, deadline_ns);
}

void capture_wake(void)
{
    sem_post(&ring.wake);
}

const struct raw_sample *capture_peek(void)
{
    for (uint64_t position; (position = capture_consumed()) < capture_taken();) {
        const struct raw_sample *sample = record_at(position);
        if (atomic_load_explicit(&sample->seal, memory_order_acquire) != SEAL(position))
            return NULL;
        if (sample->source)
            return sample;
        capture_pop(sample);
    }
    return NULL;
}

void capture_pop(const struct raw_sample *sample)
{
    atomic_fetch_add(&ring.consumed, sample->size);
}

void capture_rewind(void)
{
    uint64_t position = capture_consumed();
    uint64_t wrap = (position + RING_SIZE - 1) / RING_SIZE * RING_SIZE;
    if (atomic_compare_exchange_strong(&ring.taken, &position, wrap))
        atomic_store(&ring.consumed, wrap);
}

uint64_t capture_taken(void)
{
    return atomic_load(&ring.taken);
}

uint64_t capture_consumed(void)
{
    return atomic_load(&ring.consumed);
}
