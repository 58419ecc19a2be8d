#include "profiler/adapters/mono_log/port.h"

#include "profiler/base/ascii.h"
#include "profiler/base/checked_fd.h"
#include "profiler/base/clock.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/message.h"
#include "profiler/core/epoch.h"
#include "profiler/heap/schedule.h"
#include "profiler/session/runtime_worker.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    CLIENT_LIMIT = 16,
    LINE_LIMIT = 32,
    POLL_MS = 1000,
};

struct client {
    struct output socket;
    size_t line_size; /* without spaces; it stops at LINE_LIMIT */
    char line[LINE_LIMIT];
};

static struct {
    struct output listener;
    struct client clients[CLIENT_LIMIT];
    size_t admitted;
} server = {.listener.fd = -1};

void command_port_close(void)
{
    output_abandon(&server.listener);
    for (size_t i = 0; i < CLIENT_LIMIT; i++)
        output_abandon(&server.clients[i].socket);
}

uint16_t command_port_open(uint16_t port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct output *listener = &server.listener;
    for (size_t i = 0; i < CLIENT_LIMIT; i++)
        server.clients[i].socket.fd = -1;
    if (output_adopt(listener, socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) &&
        setsockopt(listener->fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener->fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener->fd, SOMAXCONN) == 0 &&
        getsockname(listener->fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0)
        return ntohs(address.sin_port);
    message(
        "cannot listen on port %u: %s. The program runs on without it; choose another with port=",
        port, message_for_errno(errno));
    command_port_close();
    return 0;
}

static void take_character(struct client *client, char character)
{
    if (character != '\n') {
        if (!strchr(" \t\r", character) && client->line_size < LINE_LIMIT - 1)
            client->line[client->line_size++] = character;
        return;
    }
    client->line[client->line_size] = '\0';
    client->line_size = 0;
    if (ascii_equal(client->line, "heapshot")) {
        schedule_request();
        agent_wake();
    }
}

static void serve(struct client *client)
{
    char text[256];
    ssize_t size = output_is_ours(&client->socket) ? read(client->socket.fd, text, sizeof text) : 0;
    for (ssize_t i = 0; i < size; i++)
        take_character(client, text[i]);
    if (size == 0 || (size < 0 && errno != EAGAIN)) {
        take_character(client, '\n');
        output_abandon(&client->socket);
    }
}

/* With no place free, the clients make way in turn. */
static void admit(void)
{
    struct client *client = &server.clients[server.admitted++ % CLIENT_LIMIT];
    for (size_t i = 0; i < CLIENT_LIMIT; i++)
        client = server.clients[i].socket.fd < 0 ? &server.clients[i] : client;
    output_abandon(&client->socket);
    client->line_size = 0;
    if (!output_adopt(&client->socket,
                      accept4(server.listener.fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)))
        clock_sleep(10 * NS_PER_MS); /* out of descriptors, the listener stays ready */
}

static void *run_server(void *unused)
{
    for (;;) {
        struct pollfd watched[1 + CLIENT_LIMIT] = {{server.listener.fd, POLLIN, 0}};
        for (size_t i = 0; i < CLIENT_LIMIT; i++)
            watched[1 + i] = (struct pollfd){server.clients[i].socket.fd, POLLIN, 0};
        poll(watched, 1 + CLIENT_LIMIT, POLL_MS);
        if (!epochs_running() || !output_is_ours(&server.listener))
            break;
        for (size_t i = 0; i < CLIENT_LIMIT; i++)
            if (watched[1 + i].revents)
                serve(&server.clients[i]);
        if (watched[0].revents)
            admit();
    }
    command_port_close();
    return unused;
}

void command_port_serve(void)
{
    pthread_t thread;
    int error = helper_thread_start(&thread, "logprof-port", run_server);
    if (error) {
        message("cannot start the thread for port=: %s", message_for_errno(error));
        command_port_close();
        return;
    }
    pthread_detach(thread);
    pthread_atfork(NULL, NULL, command_port_close);
}
