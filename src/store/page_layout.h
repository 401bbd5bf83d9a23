/* How a page is laid out. Only `store` may use what this file declares: everyone else goes through
 * the accessors of page.h and table.h.
 *
 * A page holds the rows of 1,024 slots, in slot order. Its 16 groups of 64 slots are each packed,
 * with spare room between them so that adding or removing a row moves at most 63 others. A large
 * page in which rows keep moving is loosened: until it is next iterated, each row lies at its own
 * slot, and none moves. */
#ifndef SQE_PAGE_LAYOUT_H
#define SQE_PAGE_LAYOUT_H

#include "store/mask.h"

#include <stddef.h>

typedef struct sqe_page {
    unsigned char *rows;
    uint64_t loose; /* all ones if slots without a row take up room too, else 0 */
    uint32_t references;
    uint16_t count;
    uint16_t capacity; /* in rows; a power of two */
    bool packed;       /* no room is left between groups, so the rows are one array */
    bool settled;      /* no row came or went since the page was last iterated */
    uint8_t shifts;    /* how often rows had to move since then */
    /* Each group's first row. A group has room up to the next one's start. */
    uint16_t start[SQE_PAGE_GROUPS + 1];
    uint64_t shape; /* if not 0, pages that have the same have the same slots, in the same places */
    struct sqe_page *next_spare;
    uint64_t hash; /* of the rows, kept by history; 0 once they may have changed */
    sqe_mask mask;
} sqe_page;

/* The group's slots that take up room. */
SQE_INLINE uint64_t sqe_page_places(const sqe_page *page, uint32_t group)
{
    return page->mask.group[group] | page->loose;
}

/* The place among the page's rows of the row that `slot` has, or would get. */
SQE_INLINE uint32_t sqe_page_position(const sqe_page *page, uint32_t slot)
{
    uint32_t group = slot / SQE_GROUP_SLOTS;
    return page->start[group] + sqe_popcount(sqe_page_places(page, group) & sqe_bits_below(slot));
}

/* How far the rows reach from `rows`, with the spare room between them. */
SQE_INLINE size_t sqe_page_bytes_in_use(const sqe_page *page, size_t row_size)
{
    return page->start[SQE_PAGE_GROUPS] * row_size;
}

SQE_INLINE bool sqe_page_has_room(const sqe_page *page, uint32_t slot)
{
    uint32_t group = slot / SQE_GROUP_SLOTS;
    return page->start[group] + sqe_popcount(page->mask.group[group]) < page->start[group + 1];
}

/* Notes that the mask has gained a slot, or with a `change` of -1 lost one. */
SQE_INLINE void sqe_page_reshape(sqe_page *page, int change)
{
    page->count = (uint16_t)(page->count + change);
    page->packed = page->settled = false;
    page->shape = 0;
}

/* The rows that have to move when the slot gains or loses one. */
SQE_INLINE uint64_t sqe_page_tail(const sqe_page *page, uint32_t slot)
{
    return page->mask.group[slot / SQE_GROUP_SLOTS] & ~page->loose & ~sqe_bits_below(slot) << 1;
}

/* Moves that tail by a row: on, once the mask has gained the slot, or back once it has lost it. */
void sqe_page_shift(sqe_page *page, uint32_t slot, size_t row_size);

#endif
