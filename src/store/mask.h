/* A row's index splits into a page number and a slot within that page. A mask is a set of one
 * page's slots, stored as a 64-bit word for each group of 64 slots. */
#ifndef SQE_MASK_H
#define SQE_MASK_H

#include "base/bits.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    SQE_GROUP_SLOTS = 64,
    SQE_PAGE_GROUPS = 16,
    SQE_PAGE_SLOTS = SQE_GROUP_SLOTS * SQE_PAGE_GROUPS,
    SQE_PAGE_LIMIT = 1 << 22 /* one past the last page number */
};

typedef struct sqe_mask {
    uint64_t group[SQE_PAGE_GROUPS];
} sqe_mask;

extern const sqe_mask sqe_no_slots;

SQE_INLINE uint32_t sqe_page_of(uint32_t index)
{
    return index / SQE_PAGE_SLOTS;
}

SQE_INLINE uint32_t sqe_slot_of(uint32_t index)
{
    return index % SQE_PAGE_SLOTS;
}

/* Returns the number, within its page, of the group that contains `index`. */
SQE_INLINE uint32_t sqe_group_of(uint32_t index)
{
    return sqe_slot_of(index) / SQE_GROUP_SLOTS;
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

/* Returns a bit for each of the 64 slots that start at `group` * 64. */
SQE_INLINE uint64_t sqe_mask_group(const sqe_mask *mask, uint32_t group)
{
    return mask->group[group];
}

SQE_INLINE void sqe_mask_set_group(sqe_mask *mask, uint32_t group, uint64_t slots)
{
    mask->group[group] = slots;
}

/* Adds the slots from `first` up to, but not including, `end`. */
SQE_INLINE void sqe_mask_add_range(sqe_mask *mask, uint32_t first, uint32_t end)
{
    while (first < end) {
        uint32_t count = SQE_MIN(end - first, SQE_GROUP_SLOTS - first % SQE_GROUP_SLOTS);
        mask->group[first / SQE_GROUP_SLOTS] |= UINT64_MAX >> (SQE_GROUP_SLOTS - count)
                                                                  << first % SQE_GROUP_SLOTS;
        first += count;
    }
}

/* Keeps only the slots from `first` up to, but not including, `end`. */
SQE_INLINE void sqe_mask_keep_range(sqe_mask *mask, uint32_t first, uint32_t end)
{
    sqe_mask range = {{0}};
    sqe_mask_add_range(&range, first, end);
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        mask->group[g] &= range.group[g];
}

/* Adds the slots of `indices`, stopping at the first index that is in a different page from
 * indices[0]. Returns how many it added. */
SQE_INLINE size_t sqe_mask_add_leading(sqe_mask *mask, const uint32_t *indices, size_t count)
{
    size_t taken = 0;
    for (; taken < count && sqe_page_of(indices[taken]) == sqe_page_of(indices[0]); taken++)
        sqe_mask_add(mask, sqe_slot_of(indices[taken]));
    return taken;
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

/* Returns how many ranges of consecutive slots the mask has. */
SQE_INLINE uint32_t sqe_mask_run_count(const sqe_mask *mask)
{
    uint32_t runs = 0;
    uint64_t carried = 0;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        runs += sqe_popcount(mask->group[g] & ~(mask->group[g] << 1 | carried));
        carried = mask->group[g] >> 63;
    }
    return runs;
}

/* The lowest `wanted` slots that are not in the mask, or all of them if there are fewer. */
SQE_INLINE sqe_mask sqe_mask_lowest_gaps(const sqe_mask *mask, size_t wanted)
{
    sqe_mask gaps;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        uint64_t bits = wanted ? ~mask->group[g] : 0;
        while (sqe_popcount(bits) > wanted)
            bits &= ~sqe_bit(sqe_highest_bit(bits));
        gaps.group[g] = bits;
        wanted -= sqe_popcount(bits);
    }
    return gaps;
}

/* Loops over the mask's non-empty groups. `slot` is each group's first slot, in the mask or not. */
#define SQE_EACH_USED_GROUP(slot, mask)                                         \
    for (uint32_t slot = 0; (slot) < SQE_PAGE_SLOTS; (slot) += SQE_GROUP_SLOTS) \
        if (sqe_mask_group(mask, sqe_group_of(slot)))

#define SQE_EACH_SLOT(slot, mask)                                         \
    for (uint32_t slot = sqe_mask_next(mask, 0); (slot) < SQE_PAGE_SLOTS; \
         (slot) = sqe_mask_next(mask, (slot) + 1))

#endif
