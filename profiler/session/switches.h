/* Stops and starts kinds of event while the program runs. The runtime's hooks stay in place. */
#ifndef PROFILER_SESSION_SWITCHES_H
#define PROFILER_SESSION_SWITCHES_H

void switches_init(void);

/* FEATURES are among those chosen at launch. For one thread at a time, in an ordinary context. */
void switches_stop(unsigned features);
void switches_start(unsigned features);

/* Says again in the log what is stopped. */
void switches_restate(void);

unsigned switches_stopped(void);

#endif
