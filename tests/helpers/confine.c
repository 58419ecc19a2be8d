/* confine CALL... -- COMMAND...: runs a command that is killed for any other system call, as under
 * systemd's SystemCallFilter=. Names that this CPU lacks are passed over. */
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    int at = 1;
    for (; at < argc && strcmp(argv[at], "--") != 0; at++)
        if (seccomp_syscall_resolve_name(argv[at]) >= 0)
            seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(argv[at]), 0);
    if (at + 1 < argc && seccomp_load(filter) == 0)
        execvp(argv[at + 1], argv + at + 1);
    perror("confine");
    return 127;
}
