#include "decoder/commands/signal_witness.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ANSWER_PATIENCE_MS = 50
};

void witness_close_other_descriptors(struct witness *witness, gboolean keeps_standard_error)
{
    int nothing = open("/dev/null", O_WRONLY);
    witness->socket = dup2(witness->socket, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (!keeps_standard_error)
        dup2(nothing, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
}

/* It has a name of its own, so that `pkill logprof` does not pass for a signal to the group. */
static void hide_from_searches(char *last_argument)
{
    prctl(PR_SET_NAME, "signal-witness");
    char *end = strchr(last_argument, '\0');
    memset(program_invocation_name, 0, (size_t)(end - program_invocation_name));
    g_strlcpy(program_invocation_name, "signal-witness", (gsize)(end - program_invocation_name));
}

/* The SIGCONT with which `record` resumes the witness does not count. */
static gboolean take_signal(int number)
{
    sigset_t only;
    siginfo_t info;
    sigemptyset(&only);
    sigaddset(&only, number);
    return sigtimedwait(&only, &info, &(struct timespec){0}) > 0 &&
           !(info.si_code == SI_USER && info.si_pid == getppid());
}

/* Reads the command's id, and then answers for each number whether it has had that signal. */
static void answer_until_record_dies(int socket)
{
    pid_t child;
    int number;
    if (TEMP_FAILURE_RETRY(recv(socket, &child, sizeof child, MSG_WAITALL)) != sizeof child)
        return;
    while (TEMP_FAILURE_RETRY(recv(socket, &number, sizeof number, MSG_WAITALL)) == sizeof number)
        send(socket, &(char){(char)take_signal(number)}, 1, MSG_NOSIGNAL);
    kill(child, SIGKILL);
}

gboolean witness_start(struct witness *witness, char *last_argument, struct cleanup cleanup)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        (witness->pid = fork()) < 0)
        return FALSE;
    gboolean is_witness = witness->pid == 0;
    witness->socket = ends[is_witness];
    close(ends[!is_witness]);
    if (!is_witness)
        return TRUE;
    hide_from_searches(last_argument);
    witness_close_other_descriptors(witness, FALSE);
    answer_until_record_dies(witness->socket);
    cleanup.run(cleanup.path);
    _exit(0);
}

void witness_introduce_command(const struct witness *witness)
{
    send(witness->socket, &(pid_t){getpid()}, sizeof(pid_t), MSG_NOSIGNAL);
}

void witness_resume_if_stopped(const struct witness *witness)
{
    siginfo_t stopped = {0};
    if (witness->pid > 0 && waitid(P_PID, (id_t)witness->pid, &stopped, WSTOPPED | WNOHANG) == 0 &&
        stopped.si_pid)
        kill(witness->pid, SIGCONT);
}

gboolean witness_has_had(const struct witness *witness, int number)
{
    char answer = FALSE;
    if (send(witness->socket, &number, sizeof number, MSG_NOSIGNAL) != sizeof number)
        return FALSE;
    while (poll(&(struct pollfd){witness->socket, POLLIN, 0}, 1, ANSWER_PATIENCE_MS) == 0)
        witness_resume_if_stopped(witness);
    TEMP_FAILURE_RETRY(recv(witness->socket, &answer, 1, 0));
    return answer;
}

void witness_dismiss(const struct witness *witness)
{
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
}
