/* Stops and starts kinds of event while the program runs. The runtime's hooks stay in place. */
#ifndef PROFILER_SESSION_SWITCHES_H
#define PROFILER_SESSION_SWITCHES_H

/* For a new recording, in which the STOPPED features wait to be started. */
void switches_init(unsigned stopped);

/* FEATURES are among those that the recording has chosen. For one thread at a time, in an ordinary
 * context. */
void switches_stop(unsigned features);
void switches_start(unsigned features);

/* Says again in the log what is stopped. */
void switches_restate(void);

unsigned switches_stopped(void);

#endif
