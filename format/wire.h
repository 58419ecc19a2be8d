/* Integers as they are stored in a log: the same bytes on every CPU. */
#ifndef FORMAT_WIRE_H
#define FORMAT_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    VARINT_MAX_SIZE = 10
};

/* Seven bits a byte, low bits first, the top bit set on all bytes but the last:
 * 300 = 0b10_0101100 becomes AC 02. */
static inline uint8_t *wire_put_varint(uint8_t *at, uint64_t value)
{
    while (value >= 0x80) {
        *at++ = (uint8_t)(value | 0x80);
        value >>= 7;
    }
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *wire_put_fixed(uint8_t *at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *at++ = (uint8_t)(value >> (8 * i));
    return at;
}

static inline uint64_t wire_fixed(const uint8_t *at, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)at[i] << (8 * i);
    return value;
}

/* A double's bits with their bytes reversed, so that round numbers make short varints. */
static inline uint64_t wire_from_real(double real)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &real, sizeof bits);
    return __builtin_bswap64(bits);
}

static inline double wire_to_real(uint64_t value)
{
    double real;
    uint64_t bits = __builtin_bswap64(value);
    __builtin_memcpy(&real, &bits, sizeof real);
    return real;
}

/* Untrusted bytes that are still to be read. */
struct wire_input {
    const uint8_t *at;
    const uint8_t *end;
};

static inline bool wire_get_varint(struct wire_input *in, uint64_t *value)
{
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        uint8_t byte = *in->at++;
        result |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            *value = result;
            return true;
        }
    }
    return false;
}

/* Reads a length, and sets BYTES to that many of the bytes that follow. */
static inline bool wire_get_counted(struct wire_input *in, struct wire_input *bytes)
{
    uint64_t size;
    if (!wire_get_varint(in, &size) || size > (uint64_t)(in->end - in->at))
        return false;
    *bytes = (struct wire_input){in->at, in->at + size};
    in->at = bytes->end;
    return true;
}

#endif
