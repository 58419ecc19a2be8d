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
    ANSWER_TIMEOUT_MS = 50
};

void witness_close_other_descriptors(struct witness *witness, gboolean keeps_standard_error)
{
    int null_device = open("/dev/null", O_WRONLY);
    witness->socket = dup2(witness->socket, STDIN_FILENO);
    dup2(null_device, STDOUT_FILENO);
    if (!keeps_standard_error)
        dup2(null_device, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
}

/* Replaces the process's name and command line. Otherwise `pkill logprof` would signal the witness
 * too, and look like a signal to the whole group. */
static void rename_process(char *last_argument)
{
    prctl(PR_SET_NAME, "signal-witness");
    char *end = strchr(last_argument, '\0');
    memset(program_invocation_name, 0, (size_t)(end - program_invocation_name));
    g_strlcpy(program_invocation_name, "signal-witness", (gsize)(end - program_invocation_name));
}

/* Consumes the signal if it is pending, and returns whether it was. The SIGCONT with which `record`
 * resumes the witness does not count. */
static gboolean take_signal(int number)
{
    sigset_t only;
    siginfo_t info;
    sigemptyset(&only);
    sigaddset(&only, number);
    return sigtimedwait(&only, &info, &(struct timespec){0}) > 0 &&
           !(info.si_code == SI_USER && info.si_pid == getppid());
}

/* Reads the command's process id. Then, for each signal number that it reads, it answers whether
 * that signal was pending. When the socket closes, `record` has died, and the command is killed. */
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
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FALSE;
    witness->pid = fork();
    if (witness->pid < 0)
        return FALSE;
    if (witness->pid > 0) {
        witness->socket = ends[0];
        close(ends[1]);
        return TRUE;
    }
    witness->socket = ends[1];
    close(ends[0]);
    rename_process(last_argument);
    witness_close_other_descriptors(witness, FALSE);
    answer_until_record_dies(witness->socket);
    cleanup.run(cleanup.path);
    _exit(0);
}

void witness_send_command_pid(const struct witness *witness)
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

gboolean witness_has_received(const struct witness *witness, int number)
{
    char answer = FALSE;
    if (send(witness->socket, &number, sizeof number, MSG_NOSIGNAL) != sizeof number)
        return FALSE;
    while (poll(&(struct pollfd){witness->socket, POLLIN, 0}, 1, ANSWER_TIMEOUT_MS) == 0)
        witness_resume_if_stopped(witness);
    TEMP_FAILURE_RETRY(recv(witness->socket, &answer, 1, 0));
    return answer;
}

void witness_stop(const struct witness *witness)
{
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
}
