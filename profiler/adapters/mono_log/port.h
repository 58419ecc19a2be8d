/* Stock's command port: TCP, with the one command `heapshot` and no reply. Only on loopback. */
#ifndef PROFILER_ADAPTERS_MONO_LOG_PORT_H
#define PROFILER_ADAPTERS_MONO_LOG_PORT_H

#include <stdint.h>

/* Port 0 is any that is free. Returns the port, or 0 after telling the user why there is none. */
uint16_t command_port_open(uint16_t port);

/* Call this once the recording has started. */
void command_port_serve(void);

/* Call this instead if the start has failed. */
void command_port_close(void);

#endif
