#include "profiler/base/line_server.h"

#include "profiler/base/clock.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUSY_POLL_MS = 5,
    IDLE_POLL_MS = 1000,
};
#define REQUEST_LIMIT_NS (5 * NS_PER_SECOND)

static void hang_up(struct line_client *client)
{
    if (client->is_connected)
        checked_fd_abandon(&client->socket);
    client->is_connected = false;
}

/* Returns a free place. If there is none, the oldest client that is owed no answer makes way. */
static struct line_client *make_room(struct line_server *server)
{
    struct line_client *oldest = NULL;
    for (unsigned i = 0; i < LINE_SERVER_CLIENT_LIMIT; i++) {
        struct line_client *client = &server->clients[i];
        if (!client->is_connected)
            return client;
        if (!client->awaits_answer && (!oldest || client->connected_ns < oldest->connected_ns))
            oldest = client;
    }
    if (oldest)
        hang_up(oldest);
    return oldest;
}

static void admit(struct line_server *server)
{
    struct checked_fd socket = {0};
    if (!checked_fd_adopt(&socket,
                          accept4(server->listener.fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK))) {
        clock_sleep(BUSY_POLL_MS * NS_PER_MS); /* out of descriptors, the listener stays ready */
        return;
    }
    bool is_welcome = !server->protocol.admits || server->protocol.admits(socket.fd);
    struct line_client *client = is_welcome ? make_room(server) : NULL;
    if (client)
        *client = (struct line_client){
            .is_connected = true, .socket = socket, .connected_ns = clock_ns(CLOCK_MONOTONIC)};
    else
        checked_fd_abandon(&socket);
}

/* Passes on the whole lines that have come. One that does not fit the buffer is left out. */
static void take_lines(const struct line_protocol *protocol, struct line_client *client,
                       unsigned index)
{
    for (char *end; !client->awaits_answer && (end = memchr(client->text, '\n', client->size));) {
        *end = '\0';
        if (!client->is_in_overlong_line) {
            protocol->take_line(index, client->text);
            client->awaits_answer = protocol->answer != NULL;
        }
        client->is_in_overlong_line = false;
        client->size -= (size_t)(end + 1 - client->text);
        memmove(client->text, end + 1, client->size);
    }
    if (client->size == sizeof client->text) {
        client->is_in_overlong_line = true;
        client->size = 0;
    }
}

/* Returns false if the client is to be dropped. */
static bool read_from(const struct line_protocol *protocol, struct line_client *client,
                      unsigned index)
{
    ssize_t count =
        read(client->socket.fd, client->text + client->size, sizeof client->text - client->size);
    bool has_ended = count == 0 || (count < 0 && errno != EAGAIN);
    if (count > 0)
        client->size += (size_t)count;
    else if (has_ended && !protocol->answer)
        client->text[client->size++] = '\n'; /* the last line may lack its end */
    take_lines(protocol, client, index);

    bool owes_request = protocol->answer && !client->awaits_answer;
    bool is_late = clock_ns(CLOCK_MONOTONIC) >= client->connected_ns + REQUEST_LIMIT_NS;
    return !has_ended && !(owes_request && (is_late || client->is_in_overlong_line));
}

static void serve(struct line_server *server, unsigned index)
{
    struct line_client *client = &server->clients[index];
    if (!checked_fd_is_ours(&client->socket) ||
        (!client->awaits_answer && !read_from(&server->protocol, client, index))) {
        hang_up(client);
        return;
    }
    const char *answer = client->awaits_answer ? server->protocol.answer(index) : NULL;
    if (answer) {
        /* An answer is far smaller than a socket's buffer, so it is sent whole. */
        send(client->socket.fd, answer, strlen(answer), MSG_NOSIGNAL);
        hang_up(client);
    }
}

/* Returns whether a new client is waiting. */
static bool wait_for_clients(const struct line_server *server)
{
    struct pollfd watched[1 + LINE_SERVER_CLIENT_LIMIT] = {{server->listener.fd, POLLIN, 0}};
    int timeout_ms = IDLE_POLL_MS;
    for (unsigned i = 0; i < LINE_SERVER_CLIENT_LIMIT; i++) {
        const struct line_client *client = &server->clients[i];
        bool is_sending = client->is_connected && !client->awaits_answer;
        watched[1 + i] = (struct pollfd){is_sending ? client->socket.fd : -1, POLLIN, 0};
        if (client->is_connected && client->awaits_answer)
            timeout_ms = BUSY_POLL_MS;
    }
    poll(watched, 1 + LINE_SERVER_CLIENT_LIMIT, timeout_ms);
    return watched[0].revents != 0;
}

void line_server_run(struct line_server *server)
{
    for (;;) {
        bool has_new_client = wait_for_clients(server);
        if (helper_thread_should_end(&server->thread) || !checked_fd_is_ours(&server->listener))
            break;
        for (unsigned i = 0; i < LINE_SERVER_CLIENT_LIMIT; i++)
            if (server->clients[i].is_connected)
                serve(server, i);
        if (has_new_client)
            admit(server);
    }
    for (unsigned i = 0; i < LINE_SERVER_CLIENT_LIMIT; i++)
        hang_up(&server->clients[i]);
}

/* Linux gives the name of a Unix socket the mode that its descriptor has. */
static bool prepare_socket(int fd, sa_family_t family)
{
    if (family == AF_UNIX)
        return fchmod(fd, S_IRUSR | S_IWUSR) == 0;
    return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0;
}

int line_server_listen(struct line_server *server, struct sockaddr *address, socklen_t size)
{
    if (!line_server_close(server))
        return EBUSY;
    if (!server->clients)
        server->clients = calloc(LINE_SERVER_CLIENT_LIMIT, sizeof *server->clients);
    if (!server->clients)
        return ENOMEM;
    struct checked_fd *listener = &server->listener;
    if (!checked_fd_adopt(
            listener, socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)))
        return errno;
    if (!prepare_socket(listener->fd, address->sa_family) ||
        bind(listener->fd, address, size) != 0 || listen(listener->fd, SOMAXCONN) != 0 ||
        getsockname(listener->fd, address, &size) != 0) {
        int error = errno;
        checked_fd_abandon(listener);
        return error;
    }
    server->is_listening = true;
    return 0;
}

bool line_server_close(struct line_server *server)
{
    if (!server->is_listening)
        return true;
    helper_thread_ask_to_end(&server->thread);
    if (checked_fd_is_ours(&server->listener))
        shutdown(server->listener.fd, SHUT_RDWR); /* which wakes the thread from poll() */
    if (!helper_thread_join(&server->thread))
        return false;
    line_server_abandon(server);
    return true;
}

void line_server_abandon(struct line_server *server)
{
    if (!atomic_exchange(&server->is_listening, false))
        return;
    checked_fd_abandon(&server->listener);
    for (unsigned i = 0; i < LINE_SERVER_CLIENT_LIMIT; i++)
        hang_up(&server->clients[i]);
}
