/* How a page is laid out. Only src/store may use what this file declares: other code goes through
 * the accessors of page.h and table.h.
 *
 * A page holds the rows of 1,024 slots, in slot order, in 16 groups of 64 slots. It is in one of
 * three states:
 *
 * Normally the rows of each group are contiguous, with spare room between groups. Adding or
 * removing a row then shifts only the later rows of its group, at most 63.
 *
 * A packed page has no room between groups, so all its rows are one array. A page is packed when it
 * is iterated twice with no row added or removed in between.
 *
 * A loose page has each row at the position of its own slot, so no row ever shifts. A page of full
 * capacity becomes loose after many shifts, and stays so until it is next iterated. A direct page
 * is a loose one that is never iterated, and has zeros in its gaps. */
#ifndef SQE_PAGE_LAYOUT_H
#define SQE_PAGE_LAYOUT_H

#include "store/mask.h"

#include <stddef.h>

/* Fields of a layout by number, a bit for each. The last bit stands for all further fields. */
typedef uint32_t sqe_field_bits;

/* What src/history caches in a page. An UPDATE mostly writes the same few fields again and again,
 * so the share of the others is kept apart. */
typedef struct sqe_page_hashes {
    uint64_t whole;
    uint64_t steady; /* without the fields that are in `updated` */
    sqe_field_bits updated;
} sqe_page_hashes;

/* The members that every visit of a query needs come first. */
typedef struct sqe_page {
    union {
        uint64_t shape; /* see sqe_page_shape */
        struct sqe_page *next_spare;
    };
    uint32_t references;
    uint16_t count;
    uint16_t capacity; /* in rows; a power of two */
    unsigned char *rows;
    uint64_t loose;  /* all ones if the page is loose, else 0, for use as a bit mask */
    bool packed;     /* no room is left between groups, so the rows are one array */
    bool settled;    /* no row was added or removed since the page was last iterated */
    uint8_t shifts;  /* how often rows were shifted since the page was last iterated */
    bool direct;     /* see sqe_table_make_direct */
    bool remembered; /* one of the references is that of sqe_page_remember */
    bool idle;       /* a spare that was one at the last trim too */
    bool has_hash, has_steady_hash; /* which members of `hashes` are up to date */
    /* The position of each group's first row. A group has room up to the next one's start. */
    uint16_t start[SQE_PAGE_GROUPS + 1];
    uint16_t only_slot; /* what sqe_page_only_slot found last */
    sqe_mask mask;
    sqe_page_hashes hashes;
} sqe_page;

/* Returns the group's slots that take up room: those with a row, or all of them in a loose page. */
SQE_INLINE uint64_t sqe_page_places(const sqe_page *page, uint32_t group)
{
    return page->mask.group[group] | page->loose;
}

/* Returns the position in `rows` of the row that `slot` has, or would get. */
SQE_INLINE uint32_t sqe_page_position(const sqe_page *page, uint32_t slot)
{
    uint32_t group = slot / SQE_GROUP_SLOTS;
    return page->start[group] + sqe_popcount(sqe_page_places(page, group) & sqe_bits_below(slot));
}

/* Returns how many bytes of `rows` the groups cover, their spare room included. */
SQE_INLINE size_t sqe_page_bytes_in_use(const sqe_page *page, size_t row_size)
{
    return page->start[SQE_PAGE_GROUPS] * row_size;
}

SQE_INLINE void sqe_page_drop_hashes(sqe_page *page)
{
    page->has_hash = page->has_steady_hash = false;
}

SQE_INLINE bool sqe_page_has_room(const sqe_page *page, uint32_t slot)
{
    uint32_t group = slot / SQE_GROUP_SLOTS;
    return page->start[group] + sqe_popcount(page->mask.group[group]) < page->start[group + 1];
}

/* Call after the mask has gained a slot (`change` is 1) or lost one (-1). */
SQE_INLINE void sqe_page_adjust_count(sqe_page *page, int change)
{
    page->count = (uint16_t)(page->count + change);
    page->packed = page->settled = false;
    page->shape = 0;
}

/* Returns the slots of the group whose rows must shift when `slot` gains or loses a row. */
SQE_INLINE uint64_t sqe_page_tail(const sqe_page *page, uint32_t slot)
{
    return page->mask.group[slot / SQE_GROUP_SLOTS] & ~page->loose & ~sqe_bits_below(slot) << 1;
}

/* Shifts the rows of sqe_page_tail by one position: up if `slot` was just added to the mask, and
 * down if it was just removed. It may make the page loose. */
void sqe_page_shift(sqe_page *page, uint32_t slot, size_t row_size);

#endif
