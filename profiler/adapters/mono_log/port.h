/* Stock's command port: TCP, with the one command `heapshot` and no reply. Only on loopback. */
#ifndef PROFILER_ADAPTERS_MONO_LOG_PORT_H
#define PROFILER_ADAPTERS_MONO_LOG_PORT_H

#include <stdint.h>

/* Port 0 is any that is free. Returns the port, or 0 after telling the user why there is none. */
uint16_t command_port_open(uint16_t port);

/* One of these follows: the first once the recorder runs, the second if it does not. */
void command_port_serve(void);
void command_port_close(void);

#endif
