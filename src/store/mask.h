/* A row's index is its page's number and its slot there. A mask is a set of one page's slots. */
#ifndef SQE_MASK_H
#define SQE_MASK_H

#include "base/bits.h"

#include <stdbool.h>

enum {
    SQE_GROUP_SLOTS = 64,
    SQE_PAGE_GROUPS = 16,
    SQE_PAGE_SLOTS = SQE_GROUP_SLOTS * SQE_PAGE_GROUPS,
    SQE_PAGE_LIMIT = 1 << 22 /* one past the last page number */
};

typedef struct sqe_mask {
    uint64_t group[SQE_PAGE_GROUPS];
} sqe_mask;

SQE_INLINE uint32_t sqe_page_of(uint32_t index)
{
    return index / SQE_PAGE_SLOTS;
}

SQE_INLINE uint32_t sqe_slot_of(uint32_t index)
{
    return index % SQE_PAGE_SLOTS;
}

SQE_INLINE uint32_t sqe_index_at(uint32_t page_number, uint32_t slot)
{
    return page_number * SQE_PAGE_SLOTS + slot;
}

SQE_INLINE bool sqe_mask_has(const sqe_mask *mask, uint32_t slot)
{
    return (mask->group[slot / SQE_GROUP_SLOTS] >> (slot % SQE_GROUP_SLOTS)) & 1;
}

SQE_INLINE void sqe_mask_add(sqe_mask *mask, uint32_t slot)
{
    mask->group[slot / SQE_GROUP_SLOTS] |= sqe_bit(slot);
}

SQE_INLINE void sqe_mask_remove(sqe_mask *mask, uint32_t slot)
{
    mask->group[slot / SQE_GROUP_SLOTS] &= ~sqe_bit(slot);
}

SQE_INLINE void sqe_mask_intersect(sqe_mask *mask, const sqe_mask *other)
{
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        mask->group[g] &= other->group[g];
}

SQE_INLINE void sqe_mask_subtract(sqe_mask *mask, const sqe_mask *other)
{
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        mask->group[g] &= ~other->group[g];
}

SQE_INLINE void sqe_mask_unite(sqe_mask *mask, const sqe_mask *other)
{
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        mask->group[g] |= other->group[g];
}

SQE_INLINE bool sqe_mask_equals(const sqe_mask *a, const sqe_mask *b)
{
    uint64_t differing = 0;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        differing |= a->group[g] ^ b->group[g];
    return differing == 0;
}

SQE_INLINE uint32_t sqe_mask_count(const sqe_mask *mask)
{
    uint32_t count = 0;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        count += sqe_popcount(mask->group[g]);
    return count;
}

/* The first slot at or after `slot` that is in the mask, or SQE_PAGE_SLOTS. */
SQE_INLINE uint32_t sqe_mask_next(const sqe_mask *mask, uint32_t slot)
{
    uint64_t wanted = ~sqe_bits_below(slot);
    for (uint32_t g = slot / SQE_GROUP_SLOTS; g < SQE_PAGE_GROUPS; g++, wanted = UINT64_MAX)
        if (mask->group[g] & wanted)
            return g * SQE_GROUP_SLOTS + sqe_lowest_bit(mask->group[g] & wanted);
    return SQE_PAGE_SLOTS;
}

/* The first slot at or after `slot` that is not in the mask, or SQE_PAGE_SLOTS. */
SQE_INLINE uint32_t sqe_mask_next_gap(const sqe_mask *mask, uint32_t slot)
{
    uint64_t wanted = ~sqe_bits_below(slot);
    for (uint32_t g = slot / SQE_GROUP_SLOTS; g < SQE_PAGE_GROUPS; g++, wanted = UINT64_MAX)
        if (~mask->group[g] & wanted)
            return g * SQE_GROUP_SLOTS + sqe_lowest_bit(~mask->group[g] & wanted);
    return SQE_PAGE_SLOTS;
}

/* The last slot in the mask, or SQE_PAGE_SLOTS if it is empty. */
SQE_INLINE uint32_t sqe_mask_last(const sqe_mask *mask)
{
    for (uint32_t g = SQE_PAGE_GROUPS; g-- > 0;)
        if (mask->group[g])
            return g * SQE_GROUP_SLOTS + sqe_highest_bit(mask->group[g]);
    return SQE_PAGE_SLOTS;
}

/* How many of the mask's slots come before `slot`. */
SQE_INLINE uint32_t sqe_mask_rank(const sqe_mask *mask, uint32_t slot)
{
    uint32_t rank = sqe_popcount(mask->group[slot / SQE_GROUP_SLOTS] & sqe_bits_below(slot));
    for (uint32_t g = 0; g < slot / SQE_GROUP_SLOTS; g++)
        rank += sqe_popcount(mask->group[g]);
    return rank;
}

#define SQE_EACH_SLOT(slot, mask)                                         \
    for (uint32_t slot = sqe_mask_next(mask, 0); (slot) < SQE_PAGE_SLOTS; \
         (slot) = sqe_mask_next(mask, (slot) + 1))

#endif
