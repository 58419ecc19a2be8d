#include "decoder/commands/supervisor.h"

#include "decoder/model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,
    SIGNAL_DELAY_US = 20000, /* systemd signals the processes of a service one by one */
};

/* A signal is held back until the witness has had time to receive it too. */
struct delayed_signal {
    siginfo_t info;
    gint64 due_us;
};

struct supervision {
    pid_t child;
    struct witness witness;
    GQueue delayed;
    gboolean was_told_to_stop;
};

/* systemd names the process that its sockets and watchdog are meant for by its id. Returns a copy
 * of ENVIRONMENT in which those variables name this process instead of PARENT. */
static char **retarget_systemd_variables(char **environment, pid_t parent)
{
    static const char *const names[] = {"LISTEN_PID", "WATCHDOG_PID", "SYSTEMD_EXEC_PID"};
    g_autofree char *old = g_strdup_printf("%d", (int)parent);
    g_autofree char *own = g_strdup_printf("%d", (int)getpid());
    environment = g_strdupv(environment);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_strcmp0(g_environ_getenv(environment, names[i]), old) == 0)
            environment = g_environ_setenv(environment, names[i], own, TRUE);
    return environment;
}

/* The signal state that `record` was started with, which the command gets back, and its own id. */
struct inherited_state {
    sigset_t mask;
    struct sigaction child_action;
    pid_t parent;
};

/* Runs in the child, and returns only if exec fails. The kernel clears PR_SET_PDEATHSIG when a
 * command changes its user, so the witness also kills the command if `record` dies. */
static void exec_command(const struct supervision *state, const struct inherited_state *inherited,
                         char **command, char **environment)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    witness_send_command_pid(&state->witness);
    sigaction(SIGCHLD, &inherited->child_action, NULL);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    execvpe(command[0], command, retarget_systemd_variables(environment, inherited->parent));
}

/* Returns 0, or the errno of the failure. The child sends that through a pipe, which a successful
 * exec closes. */
static int start_command(struct supervision *state, const struct inherited_state *inherited,
                         char **command, char **environment)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    state->child = fork();
    if (state->child < 0)
        return errno;
    if (state->child == 0) {
        exec_command(state, inherited, command, environment);
        int reason = errno;
        ssize_t written = write(ends[1], &reason, sizeof reason);
        _exit(written < 0 ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND);
    }
    close(ends[1]);
    int failure = 0;
    if (read(ends[0], &failure, sizeof failure) > 0)
        waitpid(state->child, NULL, 0);
    close(ends[0]);
    return failure;
}

/* Whether a process sent the signal, as with kill() or sigqueue(), rather than the kernel. */
static gboolean is_sent_by_process(const siginfo_t *info)
{
    return info->si_code <= 0;
}

static gboolean is_stop_request(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static void drop_delayed(struct supervision *state, int number)
{
    for (GList *link = state->delayed.head, *next; link; link = next) {
        next = link->next;
        if (((struct delayed_signal *)link->data)->info.si_signo == number) {
            g_free(link->data);
            g_queue_delete_link(&state->delayed, link);
        }
    }
}

/* Waits up to TIMEOUT_US for a signal, and then queues all that are pending. A stop signal and
 * SIGCONT cancel each other in the queue, just as the kernel makes them do for the witness. */
static void receive_signals(struct supervision *state, gint64 timeout_us)
{
    sigset_t all;
    sigfillset(&all);
    struct timespec timeout = {timeout_us / G_USEC_PER_SEC, timeout_us % G_USEC_PER_SEC * 1000};
    siginfo_t info;
    while (sigtimedwait(&all, &info, &timeout) > 0) {
        int number = info.si_signo;
        timeout = (struct timespec){0};
        if (number == SIGCHLD && !is_sent_by_process(&info))
            continue;
        if (is_stop_request(number)) {
            state->was_told_to_stop = TRUE;
            drop_delayed(state, SIGCONT);
        } else if (number == SIGCONT) {
            state->was_told_to_stop = FALSE;
            drop_delayed(state, SIGTSTP);
            drop_delayed(state, SIGTTIN);
            drop_delayed(state, SIGTTOU);
        }
        struct delayed_signal delayed = {info, g_get_monotonic_time() + SIGNAL_DELAY_US};
        g_queue_push_tail(&state->delayed, g_memdup2(&delayed, sizeof delayed));
    }
}

/* The kernel merges standard signals of one kind while they are pending, so two that were sent to
 * the group in quick succession may reach the witness as one and `record` as two. This drops our
 * copies for as long as the witness reports new ones. Real-time signals are never merged. */
static void drop_merged_copies(struct supervision *state, int number)
{
    if (number >= SIGRTMIN)
        return;
    do {
        receive_signals(state, 0);
        drop_delayed(state, number);
    } while (witness_has_received(&state->witness, number));
}

/* Forwards the oldest queued signal, unless it was sent to the whole process group and so has
 * arrived already. A signal from the command was meant for its parent, and goes to ours. */
static void forward_first(struct supervision *state)
{
    g_autofree struct delayed_signal *first = g_queue_pop_head(&state->delayed);
    const siginfo_t *info = &first->info;
    int number = info->si_signo;
    gboolean is_from_command = is_sent_by_process(info) && info->si_pid == state->child;
    pid_t receiver = is_from_command ? getppid() : state->child;
    if (witness_has_received(&state->witness, number) &&
        (is_from_command || getpgid(state->child) == getpgrp())) {
        drop_merged_copies(state, number);
    } else if (receiver > 0 && info->si_code == SI_QUEUE) {
        sigqueue(receiver, number, info->si_value);
    } else if (receiver > 0) {
        kill(receiver, number);
    }
}

/* Forwards the signals that have arrived so far. Any that arrive meanwhile stay in the queue. */
static void forward_all(struct supervision *state)
{
    receive_signals(state, 0);
    for (guint left = state->delayed.length; left > 0 && state->delayed.head; left--)
        forward_first(state);
}

/* Stops `record` too after the command has stopped, because a shell waits for its job to stop after
 * Ctrl-Z. If only the command was told to stop, `record` keeps running, as nobody would send it
 * SIGCONT. */
static void follow_stop(struct supervision *state, int number)
{
    forward_all(state);
    if (state->was_told_to_stop) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        raise(number);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        sigprocmask(SIG_BLOCK, &only, NULL);
    }
    state->was_told_to_stop = FALSE;
}

/* Handles every child that has changed state, and returns whether the command has ended. The
 * children include orphans if `record` is the first process of a container. The command is left for
 * the caller to reap, so that its id is not reused while the witness could still kill it. */
static gboolean has_command_ended(struct supervision *state)
{
    for (;;) {
        siginfo_t child = {0};
        if (waitid(P_ALL, 0, &child, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0)
            return TRUE;
        gboolean has_stopped = child.si_code == CLD_STOPPED;
        if (child.si_pid == 0)
            return FALSE;
        if (child.si_pid == state->child && !has_stopped)
            return TRUE;
        if (child.si_pid == state->witness.pid && has_stopped) {
            witness_resume_if_stopped(&state->witness);
            continue;
        }
        waitid(P_PID, (id_t)child.si_pid, &(siginfo_t){0},
               (has_stopped ? WSTOPPED : WEXITED) | WNOHANG);
        if (child.si_pid == state->child)
            follow_stop(state, child.si_status);
        else if (child.si_pid == state->witness.pid)
            state->witness.pid = 0;
    }
}

/* Forwarding a signal may consume the SIGCHLD, so the command's state is checked before each
 * wait. */
static void forward_until_command_ends(struct supervision *state)
{
    while (!has_command_ended(state)) {
        const struct delayed_signal *first = g_queue_peek_head(&state->delayed);
        gint64 timeout_us = first ? first->due_us - g_get_monotonic_time() : G_TIME_SPAN_DAY;
        if (timeout_us > 0)
            receive_signals(state, timeout_us);
        else
            forward_first(state);
    }
    forward_all(state);
    g_queue_clear_full(&state->delayed, g_free);
}

static const char *hint_for_failed_start(const char *program)
{
    if (g_str_has_suffix(program, ".exe"))
        return "put `mono` before it";
    if (g_str_has_suffix(program, ".dll"))
        return "put `dotnet` before it";
    return "check its name and the PATH";
}

int supervise(char **command, char **environment, struct cleanup cleanup, GError **error)
{
    struct supervision state = {0};
    struct inherited_state inherited = {.parent = getpid()};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inherited.mask);
    /* If SIGCHLD were ignored, the kernel would discard the command's exit status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.child_action);

    int status = 0;
    int failure = witness_start(&state.witness, command[g_strv_length(command) - 1], cleanup)
                      ? start_command(&state, &inherited, command, environment)
                      : errno;
    if (!failure) {
        witness_close_other_descriptors(&state.witness, TRUE);
        forward_until_command_ends(&state);
    }
    witness_stop(&state.witness);
    if (!failure)
        waitpid(state.child, &status, 0);
    else
        g_set_error(error, LOGPROF_ERROR, failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN,
                    "cannot run %s: %s; %s", command[0], g_strerror(failure),
                    hint_for_failed_start(command[0]));
    return status;
}

int exit_like_command(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* our core dump would replace the command's */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return STATUS_SIGNAL_BASE + number;
}
