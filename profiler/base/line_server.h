/* A thread that reads lines from the clients of a listening socket. It never blocks on a client,
 * and the program's threads never wait for it. */
#ifndef PROFILER_BASE_LINE_SERVER_H
#define PROFILER_BASE_LINE_SERVER_H

#include "format/launch/control.h"
#include "profiler/base/checked_fd.h"
#include "profiler/base/helper_thread.h"

#include <sys/socket.h>

enum {
    LINE_SERVER_CLIENT_LIMIT = 16
};

/* The functions run on the server's thread. CLIENT is below LINE_SERVER_CLIENT_LIMIT. */
struct line_protocol {
    bool (*admits)(int fd); /* null to admit everyone */
    void (*take_line)(unsigned client, char *line);

    /* If this is set, a client sends one line, and is dropped if it takes over 5 s to do so. The
     * function is called until it returns the answer, after which the server hangs up. If it is
     * null, a client sends any number of lines and gets no answer. */
    const char *(*answer)(unsigned client);
};

struct line_server {
    struct helper_thread thread; /* its job has to call line_server_run() */
    struct line_protocol protocol;

    /* The rest is private, and starts as zeros. */
    atomic_bool is_listening;
    struct checked_fd listener;
    struct line_client {
        bool is_connected;
        bool awaits_answer;
        bool is_in_overlong_line;
        struct checked_fd socket;
        uint64_t connected_ns;
        size_t size;
        char text[CONTROL_REQUEST_LIMIT];
    } * clients;
};

/* Listens at ADDRESS, which it completes, as with the port that the system has chosen. The name of
 * a Unix socket is accessible to its owner alone. Returns 0 or an error number. */
int line_server_listen(struct line_server *server, struct sockaddr *address, socklen_t size);

void line_server_run(struct line_server *server);

/* Ends the thread, if it runs, and closes the sockets. Returns false if the thread is still busy;
 * the call may then be repeated. */
bool line_server_close(struct line_server *server);

/* For the child of a fork, which has the sockets but not the thread. */
void line_server_abandon(struct line_server *server);

#endif
