/* Delta coding for the addresses in `move`, `object` and `reference` events. Each is stored as a
 * step, which is its distance from a prediction that the writer and the reader both make from
 * earlier events. A `gc_begin` event resets this state to zero. */
#ifndef FORMAT_STEPS_H
#define FORMAT_STEPS_H

#include <stdint.h>

enum {
    ADDRESS_UNIT = 8,
    OFFSET_UNIT = 4,
    TARGET_SLOTS = 1021,
    FIELD_OFFSET_LIMIT = 256, /* beyond it, references are taken for an array's elements */
};

struct steps {
    uint64_t from; /* of the previous move */
    uint64_t to;
    uint64_t address; /* of the current object */
    uint64_t class;
    uint64_t offset; /* of its previous reference */
    uint64_t targets[TARGET_SLOTS];
};

/* For writers: returns the step from *PREVIOUS to VALUE, and moves *PREVIOUS there. Steps are
 * zigzag-coded, so 0, -1, 1 and -2 units are stored as 0, 1, 2 and 3. */
static inline uint64_t delta_encode(uint64_t *previous, uint64_t value, int64_t unit)
{
    int64_t units = (int64_t)(value - *previous) / unit;
    *previous += (uint64_t)(units * unit);
    return units < 0 ? 2 * (uint64_t)-units - 1 : 2 * (uint64_t)units;
}

/* The inverse of delta_encode(): moves *PREVIOUS by STEP, and returns its new value. */
static inline uint64_t delta_decode(uint64_t *previous, uint64_t step, uint64_t unit)
{
    uint64_t units = step & 1 ? ~(step / 2) : step / 2; /* ~n is -n - 1 */
    *previous += units * unit;
    return *previous;
}

/* Returns the prediction for the current reference: the last target of the same field in the same
 * class, which tends to be close by. */
static inline uint64_t *steps_predicted_target(struct steps *steps)
{
    uint64_t field = steps->offset < FIELD_OFFSET_LIMIT ? steps->offset / OFFSET_UNIT : 0;
    return &steps->targets[(steps->class * (FIELD_OFFSET_LIMIT / OFFSET_UNIT) + field) %
                           TARGET_SLOTS];
}

/* For readers: each turns an event's steps into addresses and offsets. */
static inline void steps_take_move(struct steps *steps, uint64_t *from, uint64_t *to)
{
    *from = delta_decode(&steps->from, *from, ADDRESS_UNIT);
    *to = delta_decode(&steps->to, *to, ADDRESS_UNIT);
}

static inline void steps_take_object(struct steps *steps, uint64_t class, uint64_t *address)
{
    *address = delta_decode(&steps->address, *address, ADDRESS_UNIT);
    steps->class = class;
    steps->offset = 0;
}

static inline void steps_take_reference(struct steps *steps, uint64_t *offset, uint64_t *target)
{
    *offset = delta_decode(&steps->offset, *offset, OFFSET_UNIT);
    *target = delta_decode(steps_predicted_target(steps), *target, ADDRESS_UNIT);
}

#endif
