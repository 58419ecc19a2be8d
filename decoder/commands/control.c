#include "format/launch/control.h"

#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/module_options.h"
#include "decoder/commands/processes.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "format/launch/duration.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    DEFAULT_TIMEOUT_SECONDS = 120,
    START_UP_SECONDS = 2, /* for a process that was only just launched to begin listening */
    RETRY_US = 20000,
    ANSWER_LIMIT = 4096
};

/* A process in a container knows itself by another id: the last in that line. */
static gboolean find_own_id(int pid, int *own_id, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return FAIL(error, "there is no process %d; give the id of the profiled process", pid);
    char *line = strstr(status, "\nNSpid:");
    *own_id = pid;
    if (line) {
        line[1 + strcspn(line + 1, "\n")] = '\0';
        const char *last = strrchr(line, '\t');
        *own_id = last ? (int)g_ascii_strtoll(last, NULL, 10) : pid;
    }
    return TRUE;
}

static int try_connect(int fd, const char *root, int own_id)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "%s" CONTROL_SOCKET_FORMAT, root, own_id);
    return connect(fd, (const struct sockaddr *)&address, sizeof address) == 0 ? 0 : errno;
}

/* The way through /proc reaches a service's private /tmp, but is closed for some processes. */
static int reach(int fd, int pid, int own_id)
{
    g_autofree char *root = g_strdup_printf("/proc/%d/root", pid);
    int failure = try_connect(fd, root, own_id);
    return failure == EACCES || failure == ENOENT ? try_connect(fd, "", own_id) : failure;
}

static int peer_of(int fd)
{
    struct ucred peer = {0};
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer.pid;
}

static gboolean is_listening(int pid)
{
    int own_id;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    gboolean listens =
        find_own_id(pid, &own_id, NULL) && reach(fd, pid, own_id) == 0 && peer_of(fd) == pid;
    close(fd);
    return listens;
}

/* If *PID is a `logprof record`, replaces it with the id of the listening program under it. */
static gboolean look_beneath_record(int *pid, GError **error)
{
    g_autoptr(GArray) beneath = process_is_record(*pid) ? process_descendants(*pid) : NULL;
    g_autoptr(GString) listeners = g_string_new(NULL);
    int record = *pid;
    guint listener_count = 0;
    for (guint i = 0; beneath && i < beneath->len; i++) {
        int candidate = g_array_index(beneath, int, i);
        if (!is_listening(candidate))
            continue;
        g_string_append_printf(listeners, "%s%d", listeners->len ? ", " : "", candidate);
        *pid = candidate;
        listener_count++;
    }
    return listener_count <= 1 ||
           FAIL(error, "process %d records several programs; give the id of one: %s", record,
                listeners->str);
}

/* TARGET may become that of another process, which is the one that answers. */
static gboolean connect_to(int fd, int *target, guint seconds, GError **error)
{
    int own_id;
    gint64 deadline_us = g_get_monotonic_time() + (gint64)seconds * G_USEC_PER_SEC;
    int failure;
    for (;; g_usleep(RETRY_US)) {
        if (!look_beneath_record(target, error) || !find_own_id(*target, &own_id, error))
            return FALSE;
        failure = reach(fd, *target, own_id);
        if ((failure != ENOENT && failure != ECONNREFUSED) || g_get_monotonic_time() >= deadline_us)
            break;
    }
    int pid = *target;
    if (failure == EACCES)
        return FAIL(error, "process %d belongs to another user; run this as that user, or as root",
                    pid);
    return (!failure && peer_of(fd) == pid) ||
           FAIL(error,
                "process %d is not listening%s%s; give the id of a process "
                "of yours that was started with the option control",
                pid, failure && failure != ENOENT ? ": " : "",
                failure && failure != ENOENT ? g_strerror(failure) : "");
}

static int show_answer(int pid, const char *answer, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(answer + 1, "\n", -1);
    if (*answer == CONTROL_MISTAKE)
        return FAIL_USAGE(error, "%s", lines[0] ? lines[0] : "");
    if (*answer != CONTROL_DONE)
        return FAIL(error, "process %d cannot do that: %s", pid, lines[0] ? lines[0] : "");
    for (char **line = lines; *line; line++)
        if (**line)
            print_line(stdout, "%s", *line);
    return STATUS_DONE;
}

static int ask(int fd, int pid, const char *request, guint seconds, GError **error)
{
    struct timeval timeout = {.tv_sec = (time_t)seconds};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    if (!connect_to(fd, &pid, MIN(seconds, START_UP_SECONDS), error))
        return STATUS_FAILED;
    char answer[ANSWER_LIMIT] = "";
    ssize_t size = send(fd, request, strlen(request), MSG_NOSIGNAL) < 0
                       ? -1
                       : TEMP_FAILURE_RETRY(recv(fd, answer, sizeof answer - 1, MSG_WAITALL));
    if (size > 0)
        return show_answer(pid, answer, error);
    if (size < 0 && errno == EAGAIN)
        return FAIL(error,
                    "process %d gave no answer in %u s, though it may still act; see whether it is "
                    "stopped, or raise --timeout",
                    pid, seconds);
    return FAIL(
        error,
        "process %d hung up without an answer: it has ended, or has too many requests under way",
        pid);
}

/* Whole seconds are fine enough, and 0 would mean no limit to the socket. */
static gboolean parse_timeout(const char *text, guint *seconds, GError **error)
{
    const guint64 second_ns = 1000000000;
    guint64 ns = DEFAULT_TIMEOUT_SECONDS * second_ns;
    if (text && g_ascii_strcasecmp(text, "all") == 0)
        ns = G_MAXINT * second_ns;
    else if (text && (!duration_parse(text, second_ns, &ns) || ns == 0))
        return FAIL_USAGE(error, "bad value '%s' for --timeout; give a time such as 5, 30s or 2min",
                          text);
    *seconds = (guint)MIN((ns + second_ns - 1) / second_ns, G_MAXINT);
    return TRUE;
}

/* WORDS are the action and its events. */
static char *make_request(char **words, const char *log, char **user_options, GError **error)
{
    gboolean begins = g_ascii_strcasecmp(g_strstrip(words[0]), "begin") == 0;
    if (begins && words[1]) {
        (void)FAIL_USAGE(error, "begin takes its options after -e, as in: begin -e %s", words[1]);
        return NULL;
    }
    if (!begins && (log || user_options)) {
        (void)FAIL_USAGE(error, "-o and -e are only for the action begin");
        return NULL;
    }
    if (!module_options_check("control", log, user_options, error))
        return NULL;
    g_autofree char *rest =
        begins ? module_options_join("", log, user_options) : g_strjoinv(" ", words + 1);
    g_autofree char *line = g_strconcat(words[0], " ", rest, NULL);
    if (strlen(line) >= CONTROL_REQUEST_LIMIT) {
        (void)FAIL_USAGE(error, "the request has over %d bytes; name each event or option once",
                         CONTROL_REQUEST_LIMIT);
        return NULL;
    }
    return g_strconcat(g_strdelimit(line, "\n", ' '), "\n", NULL);
}

int command_control(int argc, char **argv, GError **error)
{
    g_autofree char *timeout = NULL;
    g_autofree char *log = NULL;
    g_auto(GStrv) user_options = NULL;
    const GOptionEntry options[] = {
        {"events", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &user_options,
         "With begin: the options of the new recording, as for record", "OPTIONS"},
        {"output", 'o', 0, OPTION_TEXT, &log, "With begin: its log (PROGRAM.PID.logprof)", "LOG"},
        {"timeout", 0, 0, OPTION_TEXT, &timeout, "Give up after this time (120s)", "TIME"},
        {0},
    };
    struct syntax syntax = {.operands = "PID ACTION [EVENT...]",
                            .summary =
                                "Controls a process that was started with the option control, "
                                "and answers once that is done.\n\n"
                                "  status            what it records, and where\n"
                                "  heapshot          collects, and writes a heap shot\n"
                                "  start [EVENT...]  records events that were chosen for "
                                "this log, such as alloc; by default all\n"
                                "  stop [EVENT...]   stops recording them\n"
                                "  flush             writes all that is recorded so far\n"
                                "  end               finishes the log; the program runs on\n"
                                "  begin             starts a new log, after end",
                            .options = options};
    char **operands = parse_arguments(&syntax, argc, argv, error);
    guint seconds = 0;
    guint64 pid;
    if (!operands || !parse_timeout(timeout, &seconds, error))
        return STATUS_USAGE;
    if (!operands[1] ||
        !g_ascii_string_to_unsigned(g_strstrip(operands[0]), 10, 1, G_MAXINT, &pid, NULL))
        return FAIL_USAGE(
            error, "usage: logprof control PID status|heapshot|start|stop|flush|end|begin; see "
                   "`logprof control --help`");
    g_autofree char *request = make_request(operands + 1, log, user_options, error);
    if (!request)
        return STATUS_USAGE;

    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return FAIL(error, "cannot make a socket: %s", g_strerror(errno));
    int status = ask(fd, (int)pid, request, seconds, error);
    close(fd);
    return status;
}
