#include "profiler/session/control_server.h"

#include "profiler/base/line_server.h"
#include "profiler/base/message.h"
#include "profiler/session/control_actions.h"
#include "profiler/session/ending.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/un.h>
#include <unistd.h>

static struct {
    struct sockaddr_un address;
    atomic_bool has_name;
    bool has_hooks;
    struct action actions[LINE_SERVER_CLIENT_LIMIT];
} control;

static bool is_own_user(int fd)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

static void take_request(unsigned client, char *line)
{
    action_begin(&control.actions[client], line);
}

static const char *answer(unsigned client)
{
    return action_advance(&control.actions[client]);
}

static void run_server(void);

static struct line_server server = {.thread = {.name = "logprof-control", .run = run_server},
                                    .protocol = {is_own_user, take_request, answer}};

static void run_server(void)
{
    line_server_run(&server);
}

static void abandon_after_fork(void)
{
    control.has_name = false;
    line_server_abandon(&server);
}

static int listen_and_serve(void)
{
    struct sockaddr_un address = control.address;
    unlink(address.sun_path); /* a name that is left over is from a killed process with our id */
    int error = line_server_listen(&server, (struct sockaddr *)&address, sizeof address);
    control.has_name = !error;
    return error ? error : helper_thread_start(&server.thread);
}

void control_open(void)
{
    if (control.has_name)
        return;
    if (!control.has_hooks) {
        control.has_hooks = true;
        control.address.sun_family = AF_UNIX;
        snprintf(control.address.sun_path, sizeof control.address.sun_path, CONTROL_SOCKET_FORMAT,
                 (int)getpid());
        pthread_atfork(NULL, NULL, abandon_after_fork);
        ending_set_clean_up(control_remove_name);
    }
    int error = listen_and_serve();
    if (!error)
        return;
    message("cannot listen on %s: %s. `logprof control` will not reach this process; make /tmp "
            "writable for it",
            control.address.sun_path, message_for_errno(error));
    control_close();
}

void control_remove_name(void)
{
    if (atomic_exchange(&control.has_name, false))
        unlink(control.address.sun_path);
}

void control_close(void)
{
    control_remove_name();
    line_server_close(&server);
}
