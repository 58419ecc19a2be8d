/* A signal that is sent to `record` alone has to be passed on, but one that is sent to the process
 * group reaches the command by itself, and the two look alike. So a third process stays in the
 * group as a witness: what it gets too was not for `record` alone. It also ends the command if
 * `record` is killed. */
#include "decoder/commands/supervisor.h"

#include "decoder/model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,
    WITNESS_PATIENCE_NS = 20000000, /* systemd signals the processes of a service one by one */
};

struct supervision {
    pid_t child;
    pid_t witness;
    int socket; /* to the witness */
    gboolean was_told_to_stop;
};

static gboolean take_signal(int number, long patience_ns)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    return TEMP_FAILURE_RETRY(sigtimedwait(&only, NULL, &(struct timespec){0, patience_ns})) > 0;
}

/* A descriptor that the command closes must not stay open here. Returns what KEPT has become. */
static int close_all_but(int kept, gboolean keeps_standard_error)
{
    int nothing = open("/dev/null", O_WRONLY);
    dup2(kept, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (!keeps_standard_error)
        dup2(nothing, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    return STDIN_FILENO;
}

/* It has a name of its own, so that `pkill logprof` does not pass for a signal to the group. */
static void hide_from_searches(char **command)
{
    prctl(PR_SET_NAME, "signal-witness");
    char *end = strchr(command[g_strv_length(command) - 1], '\0');
    memset(program_invocation_name, 0, (size_t)(end - program_invocation_name));
    g_strlcpy(program_invocation_name, "signal-witness", (gsize)(end - program_invocation_name));
}

/* Reads the command's id, and then answers for each number whether it has had that signal. */
G_NORETURN static void be_witness(int socket)
{
    pid_t child;
    int number;
    if (TEMP_FAILURE_RETRY(recv(socket, &child, sizeof child, MSG_WAITALL)) != sizeof child)
        _exit(0);
    while (TEMP_FAILURE_RETRY(recv(socket, &number, sizeof number, MSG_WAITALL)) == sizeof number)
        send(socket, &(char){(char)take_signal(number, WITNESS_PATIENCE_NS)}, 1, MSG_NOSIGNAL);
    kill(child, SIGKILL);
    _exit(0);
}

static gboolean start_witness(struct supervision *state, char **command)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        (state->witness = fork()) < 0)
        return FALSE;
    if (state->witness == 0) {
        close(ends[0]);
        hide_from_searches(command);
        be_witness(close_all_but(ends[1], FALSE));
    }
    close(ends[1]);
    state->socket = ends[0];
    return TRUE;
}

static void dismiss_witness(const struct supervision *state)
{
    if (state->witness > 0 && kill(state->witness, SIGKILL) == 0)
        waitpid(state->witness, NULL, 0);
}

static gboolean witness_has_had(const struct supervision *state, int number)
{
    char answer = FALSE;
    if (send(state->socket, &number, sizeof number, MSG_NOSIGNAL) == sizeof number)
        TEMP_FAILURE_RETRY(recv(state->socket, &answer, 1, 0));
    return answer;
}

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
    send(state->socket, &(pid_t){getpid()}, sizeof(pid_t), MSG_NOSIGNAL);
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

/* Two signals of a kind that come close together may be one to the witness, and two to us. */
static void pass_on(const struct supervision *state, const siginfo_t *info)
{
    int number = info->si_signo;
    if (witness_has_had(state, number) && getpgid(state->child) == getpgrp()) {
        while (number < SIGRTMIN && take_signal(number, 0))
            witness_has_had(state, number);
    } else if (info->si_code == SI_QUEUE) {
        sigqueue(state->child, number, info->si_value);
    } else {
        kill(state->child, number);
    }
}

/* A shell waits for its job to stop after Ctrl-Z. A stop that only the command was sent is not
 * followed, as only the command would be told to continue. */
static void follow_stop(struct supervision *state, int number)
{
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
        waitid(P_PID, (id_t)child.si_pid, &(siginfo_t){0},
               (has_stopped ? WSTOPPED : WEXITED) | WNOHANG);
        if (child.si_pid == state->child)
            follow_stop(state, child.si_status);
        else if (child.si_pid == state->witness && !has_stopped)
            state->witness = 0;
    }
}

static gboolean is_stop_request(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* All pending signals are seen to before the command's state, as a stop follows from one of them.
 */
static void wait_and_pass_on(struct supervision *state, const sigset_t *all)
{
    do {
        siginfo_t info;
        for (int number = sigwaitinfo(all, &info); number > 0;
             number = sigtimedwait(all, &info, &(struct timespec){0})) {
            if (number == SIGCHLD && info.si_code > 0)
                continue;
            if (is_stop_request(number) || number == SIGCONT)
                state->was_told_to_stop = number != SIGCONT;
            pass_on(state, &info);
        }
    } while (!has_command_ended(state));
}

int supervise(char **command, char **environment, GError **error)
{
    struct supervision state = {0};
    struct inheritance inherited = {.parent = getpid()};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inherited.mask);
    /* If it were ignored, the status would be lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.child_action);

    int status = 0;
    int failure = start_witness(&state, command)
                      ? start_command(&state, &inherited, command, environment)
                      : errno;
    if (!failure) {
        state.socket = close_all_but(state.socket, TRUE);
        wait_and_pass_on(&state, &all);
    }
    dismiss_witness(&state);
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
