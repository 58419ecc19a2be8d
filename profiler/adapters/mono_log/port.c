#include "profiler/adapters/mono_log/port.h"

#include "profiler/base/ascii.h"
#include "profiler/base/line_server.h"
#include "profiler/base/message.h"
#include "profiler/heap/schedule.h"
#include "profiler/session/runtime_worker.h"

#include <netinet/in.h>
#include <pthread.h>
#include <string.h>

static void take_command(unsigned client, char *line)
{
    (void)client;
    const char *rest = ascii_after(line + strspn(line, " \t\r"), "heapshot");
    if (!rest || rest[strspn(rest, " \t\r")] != '\0')
        return;
    schedule_request();
    runtime_worker_wake();
}

static void run_server(void);

static struct line_server server = {.thread = {.name = "logprof-port", .run = run_server},
                                    .protocol.take_line = take_command};

static void run_server(void)
{
    line_server_run(&server);
}

void command_port_close(void)
{
    line_server_abandon(&server);
}

uint16_t command_port_open(uint16_t port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int error = line_server_listen(&server, (struct sockaddr *)&address, sizeof address);
    if (!error)
        return ntohs(address.sin_port);
    message(
        "cannot listen on port %u: %s. The program runs on without it; choose another with port=",
        port, message_for_errno(error));
    return 0;
}

void command_port_serve(void)
{
    int error = helper_thread_start(&server.thread);
    if (error) {
        message("cannot start the thread for port=: %s", message_for_errno(error));
        command_port_close();
        return;
    }
    pthread_atfork(NULL, NULL, command_port_close);
}
