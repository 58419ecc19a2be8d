#include "profiler/session/control_server.h"

#include "format/launch/control.h"
#include "profiler/base/clock.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/message.h"
#include "profiler/options/settings.h"
#include "profiler/session/control_actions.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    CLIENT_LIMIT = 16,
    BUSY_POLL_MS = 5,
    IDLE_POLL_MS = 1000,
};
#define REQUEST_LIMIT_NS (5 * NS_PER_SECOND)

struct client {
    bool connected;
    bool acting;
    struct output socket;
    uint64_t since_ns;
    size_t request_size;
    char request[CONTROL_REQUEST_LIMIT];
    struct action action;
};

static struct {
    struct sockaddr_un address;
    struct output listener;
    const struct output *log;
    atomic_bool open;
    struct client clients[CLIENT_LIMIT];
} server;

static void hang_up(struct client *client)
{
    if (client->connected)
        output_abandon(&client->socket);
    client->connected = false;
}

/* A free place, or else that of the client that has been slowest to ask. */
static struct client *make_room(void)
{
    struct client *slowest = NULL;
    for (struct client *client = server.clients; client < server.clients + CLIENT_LIMIT; client++) {
        if (!client->connected)
            return client;
        if (!client->acting && (!slowest || client->since_ns < slowest->since_ns))
            slowest = client;
    }
    if (slowest)
        hang_up(slowest);
    return slowest;
}

static bool is_own_user(int fd)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

static void admit(void)
{
    struct output socket = {0};
    if (!output_adopt(&socket,
                      accept4(server.listener.fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK))) {
        clock_sleep(BUSY_POLL_MS * NS_PER_MS); /* out of descriptors, the listener stays ready */
        return;
    }
    struct client *client = is_own_user(socket.fd) ? make_room() : NULL;
    if (client)
        *client = (struct client){
            .connected = true, .socket = socket, .since_ns = clock_ns(CLOCK_MONOTONIC)};
    else
        output_abandon(&socket);
}

/* Returns false if the client is to be dropped. */
static bool read_request(struct client *client)
{
    ssize_t count = read(client->socket.fd, client->request + client->request_size,
                         sizeof client->request - client->request_size);
    if (count == 0 || (count < 0 && errno != EAGAIN))
        return false;
    client->request_size += count > 0 ? (size_t)count : 0;
    char *end = memchr(client->request, '\n', client->request_size);
    if (!end)
        return clock_ns(CLOCK_MONOTONIC) < client->since_ns + REQUEST_LIMIT_NS;
    *end = '\0';
    action_begin(&client->action, client->request, server.log);
    client->acting = true;
    return true;
}

/* An answer is far smaller than a socket's buffer. */
static void serve(struct client *client)
{
    if (!output_is_ours(&client->socket) || (!client->acting && !read_request(client))) {
        hang_up(client);
    } else if (client->acting && action_advance(&client->action)) {
        send(client->socket.fd, client->action.answer, strlen(client->action.answer), MSG_NOSIGNAL);
        hang_up(client);
    }
}

static void *run_server(void *unused)
{
    for (;;) {
        struct pollfd watched[1 + CLIENT_LIMIT] = {{.fd = server.listener.fd, .events = POLLIN}};
        int timeout = IDLE_POLL_MS;
        for (int i = 0; i < CLIENT_LIMIT; i++) {
            const struct client *client = &server.clients[i];
            watched[1 + i] = (struct pollfd){
                client->connected && !client->acting ? client->socket.fd : -1, POLLIN, 0};
            timeout = client->connected && client->acting ? BUSY_POLL_MS : timeout;
        }
        poll(watched, 1 + CLIENT_LIMIT, timeout);
        if (!server.open || !output_is_ours(&server.listener))
            break;
        for (int i = 0; i < CLIENT_LIMIT; i++)
            if (server.clients[i].connected)
                serve(&server.clients[i]);
        if (watched[0].revents)
            admit();
    }
    for (int i = 0; i < CLIENT_LIMIT; i++)
        hang_up(&server.clients[i]);
    output_abandon(&server.listener);
    return unused;
}

/* Linux gives the socket's name the mode that its descriptor has. A name that is left over is from
 * a killed process that had our id. */
static int listen_privately(void)
{
    if (!output_adopt(&server.listener,
                      socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)))
        return errno;
    int fd = server.listener.fd;
    unlink(server.address.sun_path);
    if (fchmod(fd, S_IRUSR | S_IWUSR) != 0 ||
        bind(fd, (const struct sockaddr *)&server.address, sizeof server.address) != 0)
        return errno;
    server.open = true;
    return listen(fd, SOMAXCONN) == 0 ? 0 : errno;
}

void control_open(const struct output *log)
{
    if (!(settings.features & FEATURE_CONTROL))
        return;
    server.log = log;
    server.address.sun_family = AF_UNIX;
    snprintf(server.address.sun_path, sizeof server.address.sun_path, CONTROL_SOCKET_FORMAT,
             (int)getpid());
    pthread_t thread;
    int error = listen_privately();
    if (!error && !(error = helper_thread_start(&thread, "logprof-control", run_server))) {
        pthread_detach(thread);
        return;
    }
    message("cannot listen on %s: %s. `logprof control` will not reach this process; make /tmp "
            "writable for it",
            server.address.sun_path, message_for_errno(error));
    control_close();
    output_abandon(&server.listener);
}

void control_close(void)
{
    if (atomic_exchange(&server.open, false))
        unlink(server.address.sun_path);
}

void control_abandon(void)
{
    if (!atomic_exchange(&server.open, false))
        return;
    output_abandon(&server.listener);
    for (int i = 0; i < CLIENT_LIMIT; i++)
        hang_up(&server.clients[i]);
}
