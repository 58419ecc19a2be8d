/* Addresses in `move`, `object` and `reference` events are stored as steps from a guess, which the
 * writer and the reader make alike. A `gc_begin` event sets this state to zero. */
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

/* Steps of 0, -1, 1, -2 units are stored as 0, 1, 2, 3. Both set *PREVIOUS to the new value. */
static inline uint64_t step_to(uint64_t *previous, uint64_t value, int64_t unit)
{
    int64_t units = (int64_t)(value - *previous) / unit;
    *previous += (uint64_t)(units * unit);
    return units < 0 ? 2 * (uint64_t)-units - 1 : 2 * (uint64_t)units;
}

static inline uint64_t step_by(uint64_t *previous, uint64_t step, uint64_t unit)
{
    return *previous += (step & 1 ? ~(step / 2) : step / 2) * unit;
}

/* The same field of the previous object of the same class tends to point close by. */
static inline uint64_t *steps_target(struct steps *steps)
{
    uint64_t field = steps->offset < FIELD_OFFSET_LIMIT ? steps->offset / OFFSET_UNIT : 0;
    return &steps->targets[(steps->class * (FIELD_OFFSET_LIMIT / OFFSET_UNIT) + field) %
                           TARGET_SLOTS];
}

/* For readers: each turns an event's steps into addresses and offsets. */
static inline void steps_take_move(struct steps *steps, uint64_t *from, uint64_t *to)
{
    *from = step_by(&steps->from, *from, ADDRESS_UNIT);
    *to = step_by(&steps->to, *to, ADDRESS_UNIT);
}

static inline void steps_take_object(struct steps *steps, uint64_t class, uint64_t *address)
{
    *address = step_by(&steps->address, *address, ADDRESS_UNIT);
    steps->class = class;
    steps->offset = 0;
}

static inline void steps_take_reference(struct steps *steps, uint64_t *offset, uint64_t *target)
{
    *offset = step_by(&steps->offset, *offset, OFFSET_UNIT);
    *target = step_by(steps_target(steps), *target, ADDRESS_UNIT);
}

#endif
