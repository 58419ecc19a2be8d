/* Copies into a recording what rows say of its process, threads and settings. */
#ifndef DECODER_READERS_DESCRIPTIONS_H
#define DECODER_READERS_DESCRIPTIONS_H

#include "decoder/model/event.h"

void apply_process_row(struct recording *recording, struct catalog *catalog,
                       const struct event *event);
void apply_thread_row(struct recording *recording, struct catalog *catalog,
                      const struct event *event);
void apply_setting_row(struct recording *recording, struct catalog *catalog,
                       const struct event *event);

#endif
