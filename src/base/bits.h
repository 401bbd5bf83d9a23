/* Counting and finding bits, and copying small rows. */
#ifndef SQE_BITS_H
#define SQE_BITS_H

#include "base/compiler.h"

#include <stdint.h>
#include <string.h>

SQE_INLINE uint32_t sqe_popcount(uint64_t word)
{
#if defined(__GNUC__) && (defined(__POPCNT__) || defined(__aarch64__))
    return (uint32_t)__builtin_popcountll(word);
#else
    word -= (word >> 1) & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + ((word >> 2) & 0x3333333333333333U);
    return (uint32_t)((((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U) >> 56);
#endif
}

/* Returns the position of the lowest set bit. `word` must not be 0. */
SQE_INLINE uint32_t sqe_lowest_bit(uint64_t word)
{
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(word);
#else
    return sqe_popcount(~word & (word - 1));
#endif
}

/* Returns the position of the highest set bit. `word` must not be 0. */
SQE_INLINE uint32_t sqe_highest_bit(uint64_t word)
{
#if defined(__GNUC__)
    return 63U - (uint32_t)__builtin_clzll(word);
#else
    for (uint32_t shift = 1; shift < 64; shift *= 2)
        word |= word >> shift;
    return sqe_popcount(word) - 1;
#endif
}

/* The bit for `position`, taken modulo 64. */
SQE_INLINE uint64_t sqe_bit(uint32_t position)
{
    return (uint64_t)1 << (position & 63);
}

SQE_INLINE uint64_t sqe_bits_below(uint32_t position)
{
    return sqe_bit(position) - 1;
}

/* Returns the positions of the set bits of a number below 16, lowest first, padded with zeros to
 * four entries. */
SQE_INLINE const uint32_t *sqe_nibble_positions(uint64_t nibble)
{
    static const uint32_t positions[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    return positions[nibble];
}

/* `alignment` must be a power of two. */
SQE_INLINE size_t sqe_align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

SQE_INLINE unsigned char *sqe_align_pointer(unsigned char *pointer, size_t alignment)
{
    return pointer + (sqe_align_up((uintptr_t)pointer, alignment) - (uintptr_t)pointer);
}

SQE_INLINE bool sqe_is_small(size_t size)
{
    return size >= 4 && size <= 16;
}

/* memcpy for a size that passes sqe_is_small, four bytes at a time. The source was often just
 * written member by member, and a load wider than those stores would stall until they finish. */
SQE_INLINE void sqe_copy_words(unsigned char *to, const unsigned char *from, size_t size)
{
    size_t inner = size >= 8 ? 4 : 0;
    memcpy(to, from, 4);
    memcpy(to + inner, from + inner, 4);
    memcpy(to + size - 4 - inner, from + size - 4 - inner, 4);
    memcpy(to + size - 4, from + size - 4, 4);
}

/* Like memcpy, but avoids the call for the row sizes that most components have. */
SQE_INLINE void sqe_copy_small(void *target, const void *source, size_t size)
{
    if (sqe_is_small(size))
        sqe_copy_words(target, source, size);
    else if (size > 0)
        memcpy(target, source, size);
}

#endif
