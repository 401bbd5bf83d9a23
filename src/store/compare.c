/* Finding the rows in which two copies of a page differ. */
#include "store/page.h"
#include "store/row_size.h"

enum {
    /* Rows are compared this many at a time, and singly only if those differ. */
    ROWS_PER_BLOCK = 8
};

/* Unlike memcmp, this needs no call and no branch if `size` is a small constant. */
SQE_INLINE bool bytes_differ(const unsigned char *a, const unsigned char *b, size_t size)
{
    uint32_t differing = 0;
    size_t done = 0;
    for (; done + sizeof differing <= size; done += sizeof differing) {
        uint32_t left, right;
        memcpy(&left, a + done, sizeof left);
        memcpy(&right, b + done, sizeof right);
        differing |= left ^ right;
    }
    for (; done < size; done++)
        differing |= (uint32_t)(a[done] ^ b[done]);
    return differing != 0;
}

/* Returns a bit for each of `count` rows of two arrays that differs. */
SQE_INLINE uint64_t differing_positions(const unsigned char *a, const unsigned char *b,
                                        uint32_t count, size_t size)
{
    uint32_t blocks = count / ROWS_PER_BLOCK;
    uint32_t differing_blocks = 0;
    for (uint32_t i = 0; i < blocks; i++) {
        size_t offset = (size_t)i * ROWS_PER_BLOCK * size;
        differing_blocks |= (uint32_t)bytes_differ(a + offset, b + offset, ROWS_PER_BLOCK * size)
                            << i;
    }
    uint64_t positions = 0;
    for (; differing_blocks; differing_blocks &= differing_blocks - 1) {
        size_t first = (size_t)sqe_lowest_bit(differing_blocks) * ROWS_PER_BLOCK;
        for (size_t i = first; i < first + ROWS_PER_BLOCK; i++)
            positions |= (uint64_t)bytes_differ(a + i * size, b + i * size, size) << i;
    }
    for (size_t i = (size_t)blocks * ROWS_PER_BLOCK; i < count; i++)
        positions |= (uint64_t)bytes_differ(a + i * size, b + i * size, size) << i;
    return positions;
}

/* Bit n of `positions` stands for the nth lowest of `slots`. */
SQE_INLINE uint64_t slots_at_positions(uint64_t slots, uint64_t positions)
{
    if (slots == UINT64_MAX)
        return positions;
    uint64_t found = 0;
    for (; positions; positions >>= 1, slots &= slots - 1)
        found |= slots & -slots & -(positions & 1);
    return found;
}

SQE_INLINE void add_differing_rows(const sqe_page *a, const sqe_page *b, size_t size,
                                   sqe_mask *differing)
{
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        uint64_t both = a->mask.group[g] & b->mask.group[g];
        uint64_t found = 0;
        if (both == sqe_page_places(a, g) && both == sqe_page_places(b, g)) {
            found = slots_at_positions(both, differing_positions(a->rows + a->start[g] * size,
                                                                 b->rows + b->start[g] * size,
                                                                 sqe_popcount(both), size));
        } else {
            for (; both; both &= both - 1) {
                uint32_t slot = g * SQE_GROUP_SLOTS + sqe_lowest_bit(both);
                bool differs =
                    bytes_differ(sqe_page_row(a, slot, size), sqe_page_row(b, slot, size), size);
                found |= both & -both & -(uint64_t)differs;
            }
        }
        differing->group[g] |= found;
    }
}

sqe_mask sqe_page_differences(const sqe_page *a, const sqe_page *b, size_t row_size)
{
    sqe_mask differing;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        differing.group[g] = sqe_page_slots(a)->group[g] ^ sqe_page_slots(b)->group[g];
    if (a && b && a != b && row_size)
        SQE_WITH_ROW_SIZE(size, row_size, add_differing_rows(a, b, size, &differing))
    return differing;
}
