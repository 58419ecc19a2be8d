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

/* A signal waits until the witness has had time to get it too. */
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

/* systemd gives a service its sockets and its watchdog by its process id. */
static char **claim_variables(char **environment, pid_t parent)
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

/* What `record` itself was started with. */
struct inheritance {
    sigset_t mask;
    struct sigaction child_action;
    pid_t parent;
};

/* Returns only if that fails. The kernel forgets to kill a command that changes its user. */
static void become_command(const struct supervision *state, const struct inheritance *inherited,
                           char **command, char **environment)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    witness_introduce_command(&state->witness);
    sigaction(SIGCHLD, &inherited->child_action, NULL);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    execvpe(command[0], command, claim_variables(environment, inherited->parent));
}

/* Returns 0 or an error number. */
static int start_command(struct supervision *state, const struct inheritance *inherited,
                         char **command, char **environment)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || (state->child = fork()) < 0)
        return errno;
    if (state->child == 0) {
        become_command(state, inherited, command, environment);
        _exit(write(ends[1], &(int){errno}, sizeof(int)) < 0 ? STATUS_CANNOT_RUN
                                                             : STATUS_NOT_FOUND);
    }
    close(ends[1]);
    int failure = 0;
    if (read(ends[0], &failure, sizeof failure) > 0)
        waitpid(state->child, NULL, 0);
    close(ends[0]);
    return failure;
}

static gboolean is_stop_request(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static void forget_delayed(struct supervision *state, int number)
{
    for (GList *link = state->delayed.head, *next; link; link = next) {
        next = link->next;
        if (((struct delayed_signal *)link->data)->info.si_signo == number) {
            g_free(link->data);
            g_queue_delete_link(&state->delayed, link);
        }
    }
}

/* Takes all that are pending, and waits so long for the first. A stop and SIGCONT cancel each
 * other, as they do at the witness. */
static void receive_signals(struct supervision *state, gint64 patience_us)
{
    sigset_t all;
    sigfillset(&all);
    struct timespec patience = {patience_us / G_USEC_PER_SEC, patience_us % G_USEC_PER_SEC * 1000};
    siginfo_t info;
    for (int number; (number = sigtimedwait(&all, &info, &patience)) > 0;) {
        patience = (struct timespec){0};
        if (number == SIGCHLD && info.si_code > 0)
            continue;
        if (is_stop_request(number)) {
            state->was_told_to_stop = TRUE;
            forget_delayed(state, SIGCONT);
        } else if (number == SIGCONT) {
            state->was_told_to_stop = FALSE;
            for (int stop = SIGTSTP; is_stop_request(stop); stop++)
                forget_delayed(state, stop);
        }
        struct delayed_signal delayed = {info, g_get_monotonic_time() + SIGNAL_DELAY_US};
        g_queue_push_tail(&state->delayed, g_memdup2(&delayed, sizeof delayed));
    }
}

/* What the command sends to its parent is meant for ours. Two signals of a kind that come close
 * together may be one to the witness, and two to us. */
static void pass_on_first(struct supervision *state)
{
    g_autofree struct delayed_signal *first = g_queue_pop_head(&state->delayed);
    const siginfo_t *info = &first->info;
    int number = info->si_signo;
    gboolean is_from_command = info->si_code <= 0 && info->si_pid == state->child;
    pid_t receiver = is_from_command ? getppid() : state->child;
    if (witness_has_had(&state->witness, number) &&
        (is_from_command || getpgid(state->child) == getpgrp())) {
        for (gboolean merges = number < SIGRTMIN; merges;
             merges = witness_has_had(&state->witness, number)) {
            receive_signals(state, 0);
            forget_delayed(state, number);
        }
    } else if (receiver > 0 && info->si_code == SI_QUEUE) {
        sigqueue(receiver, number, info->si_value);
    } else if (receiver > 0) {
        kill(receiver, number);
    }
}

/* Those that come meanwhile are left for the next call. */
static void pass_on_all(struct supervision *state)
{
    receive_signals(state, 0);
    for (guint left = state->delayed.length; left > 0 && state->delayed.head; left--)
        pass_on_first(state);
}

/* A shell waits for its job to stop after Ctrl-Z. A stop that only the command was sent is not
 * followed, as only the command would be told to continue. */
static void follow_stop(struct supervision *state, int number)
{
    pass_on_all(state);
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

/* As the first process of a container, `record` also inherits orphans. The command is left for the
 * caller to reap, so that its id is not reused while the witness could still kill it. */
static gboolean has_command_ended(struct supervision *state)
{
    for (;;) {
        siginfo_t child = {0};
        if (waitid(P_ALL, 0, &child, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0)
            return TRUE;
        gboolean has_stopped = child.si_code == CLD_STOPPED;
        if (child.si_pid == 0 || (child.si_pid == state->child && !has_stopped))
            return child.si_pid != 0;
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

/* Passing a signal on may take the SIGCHLD, so the command's state is looked at before each wait.
 */
static void wait_and_pass_on(struct supervision *state)
{
    while (!has_command_ended(state)) {
        const struct delayed_signal *first = g_queue_peek_head(&state->delayed);
        gint64 patience_us = first ? first->due_us - g_get_monotonic_time() : G_TIME_SPAN_DAY;
        if (patience_us > 0)
            receive_signals(state, patience_us);
        else
            pass_on_first(state);
    }
    pass_on_all(state);
    g_queue_clear_full(&state->delayed, g_free);
}

int supervise(char **command, char **environment, struct cleanup cleanup, GError **error)
{
    struct supervision state = {0};
    struct inheritance inherited = {.parent = getpid()};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inherited.mask);
    /* If it were ignored, the status would be lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.child_action);

    int status = 0;
    int failure = witness_start(&state.witness, command[g_strv_length(command) - 1], cleanup)
                      ? start_command(&state, &inherited, command, environment)
                      : errno;
    if (!failure) {
        witness_close_other_descriptors(&state.witness, TRUE);
        wait_and_pass_on(&state);
    }
    witness_dismiss(&state.witness);
    if (!failure)
        waitpid(state.child, &status, 0);
    else
        g_set_error(error, LOGPROF_ERROR, failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN,
                    "cannot run %s: %s; %s", command[0], g_strerror(failure),
                    g_str_has_suffix(command[0], ".exe")   ? "put `mono` before it"
                    : g_str_has_suffix(command[0], ".dll") ? "put `dotnet` before it"
                                                           : "check its name and the PATH");
    return status;
}

int end_as_command_did(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* ours would replace the command's */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return STATUS_SIGNAL_BASE + number;
}
