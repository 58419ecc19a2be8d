/* What `logprof control` and the module say to each other.
 *
 * The client sends one line: an action, then a space and any event names with commas between them.
 * After `begin` come the options of the new recording instead.
 * The module answers once the action is done, and closes the connection. */
#ifndef FORMAT_LAUNCH_CONTROL_H
#define FORMAT_LAUNCH_CONTROL_H

#define CONTROL_SOCKET_FORMAT "/tmp/logprof-%d.socket"

enum {
    CONTROL_REQUEST_LIMIT = 8192,

    /* The first byte of an answer. Lines of text follow. */
    CONTROL_DONE = '+',
    CONTROL_FAILED = '-',
    CONTROL_MISTAKE = '?', /* in the request */
};

#endif
