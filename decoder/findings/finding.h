/* One thing that is wrong with a program, in words. docs/findings.md lists the problems. */
#ifndef DECODER_FINDINGS_FINDING_H
#define DECODER_FINDINGS_FINDING_H

#include "decoder/analyses/topics.h"

/* What a finding is about, which decides its place where there are too many; see findings.c. */
enum standing {
    STANDING_CODE,    /* a method of the program */
    STANDING_PROCESS, /* the program as a whole */
    STANDING_MACHINE, /* what the program was given to run on */
    STANDING_REMARK,  /* worth knowing, but no sign that anything is wrong */
};

/* The texts are not yet escaped. Only COMMAND may hold anything private. */
struct finding {
    const char *problem; /* scripts depend on these ids */
    enum standing standing;
    double gain; /* the share of the run's time, or of the heap, that could be won */
    char *text;
    const char *cure;
    char *command; /* shows the evidence; null if there is none, or the log cannot be read again */

    const struct symbol *method; /* null unless the sentence names one of the program's */
    const struct location *line; /* may be null */
    const struct symbol *route;  /* null unless it mostly arises on one */
    enum topic_id topic;         /* where the evidence is */
};

#endif
