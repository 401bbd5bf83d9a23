/* A page holds the rows of 1,024 slots, in slot order. Its 16 groups of 64 slots are each packed,
 * with spare room between them so that adding or removing a row moves at most 63 others. A page
 * with more than one reference is never changed. */
#ifndef SQE_PAGE_H
#define SQE_PAGE_H

#include "store/layout.h"
#include "store/mask.h"

typedef struct sqe_page {
    unsigned char *rows;
    uint32_t references;
    uint16_t count;
    uint16_t capacity; /* in rows; a power of two */
    bool packed;       /* no room is left between groups, so the rows are one array */
    bool settled;      /* no row came or went since the page was last iterated */
    /* Each group's first row. A group has room up to the next one's start. */
    uint16_t start[SQE_PAGE_GROUPS + 1];
    uint64_t shape; /* if not 0, pages that have the same have the same slots, in the same places */
    struct sqe_page *next_spare;
    uint64_t hash; /* of the rows, kept by history; 0 once they may have changed */
    sqe_mask mask;
} sqe_page;

enum {
    SQE_CAPACITY_CLASSES = 11,
    SQE_CACHE_LINE = 64,
    /* A statement inside a transaction can hold two old copies of each page. */
    SQE_SPARES_PER_PAGE = 2
};

/* Makes the pages of one table, and keeps freed ones: a tick replaces each page that it writes. */
typedef struct sqe_page_pool {
    sqe_memory *memory;
    const sqe_layout *layout;
    sqe_page *spare[SQE_CAPACITY_CLASSES];
    size_t spare_count;
    size_t spare_limit;
    bool reused; /* since the last sweep */
} sqe_page_pool;

/* The place among the page's rows of the row that `slot` has, or would get. */
SQE_INLINE uint32_t sqe_page_position(const sqe_page *page, uint32_t slot)
{
    uint32_t group = slot / SQE_GROUP_SLOTS;
    return page->start[group] + sqe_popcount(page->mask.group[group] & sqe_bits_below(slot));
}

/* The slot has a row. */
SQE_INLINE unsigned char *sqe_page_row(const sqe_page *page, uint32_t slot, size_t row_size)
{
    return page->rows + sqe_page_position(page, slot) * row_size;
}

/* NULL if there is no page, or no row. */
SQE_INLINE void *sqe_page_find(const sqe_page *page, uint32_t slot, size_t row_size)
{
    return page && sqe_mask_has(&page->mask, slot) ? sqe_page_row(page, slot, row_size) : NULL;
}

/* Whether `row` points among the page's rows. */
SQE_INLINE bool sqe_page_holds(const sqe_page *page, const void *row, size_t row_size)
{
    return (uintptr_t)row - (uintptr_t)page->rows < page->capacity * row_size;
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

/* Gives the slot a row, not yet initialised. Its group has room. */
SQE_INLINE unsigned char *sqe_page_insert(sqe_page *page, uint32_t slot, size_t row_size)
{
    uint64_t *group = &page->mask.group[slot / SQE_GROUP_SLOTS];
    unsigned char *row = sqe_page_row(page, slot, row_size);
    uint64_t later = *group & ~sqe_bits_below(slot);
    *group |= sqe_bit(slot);
    sqe_page_reshape(page, 1);
    if (later && row_size)
        memmove(row + row_size, row, sqe_popcount(later) * row_size);
    return row;
}

/* Starts loading the first of the rows that erasing the slot's would move. */
SQE_INLINE void sqe_page_prefetch_tail(const sqe_page *page, uint32_t slot, size_t row_size)
{
    const unsigned char *row = sqe_page_row(page, slot, row_size);
    size_t bytes =
        sqe_popcount(page->mask.group[slot / SQE_GROUP_SLOTS] & ~sqe_bits_below(slot)) * row_size;
    for (size_t offset = 0; offset < 8 * SQE_CACHE_LINE; offset += SQE_CACHE_LINE)
        SQE_PREFETCH(row + SQE_MIN(offset, bytes));
}

/* The caller has given up the row's text and blobs. */
SQE_INLINE void sqe_page_erase(sqe_page *page, uint32_t slot, size_t row_size)
{
    uint64_t *group = &page->mask.group[slot / SQE_GROUP_SLOTS];
    unsigned char *row = sqe_page_row(page, slot, row_size);
    *group &= ~sqe_bit(slot);
    uint64_t later = *group & ~sqe_bits_below(slot);
    sqe_page_reshape(page, -1);
    if (later && row_size)
        memmove(row, row + row_size, sqe_popcount(later) * row_size);
}

/* An empty page with room for at least `rows`. */
sqe_page *sqe_page_create(sqe_page_pool *pool, uint32_t rows);

/* A copy with one reference, and each row in the same place. */
sqe_page *sqe_page_copy(sqe_page_pool *pool, const sqe_page *page);

/* A packed page with the rows of `page`, which may be NULL, and a copy of `row` in each of the
 * slots `added`. */
sqe_page *sqe_page_filled(sqe_page_pool *pool, const sqe_page *page, const sqe_mask *added,
                          const void *row);

/* Makes room in the group of `slot`, in a larger page if need be. On failure nothing changed. */
sqecs_status sqe_page_make_room(sqe_page_pool *pool, sqe_page **page, uint32_t slot);

/* Call before iterating a page to which no row pointer is held. Closes the gaps between groups
 * once rows have stopped coming and going, unless the page is shared. */
void sqe_page_tidy(sqe_page *page, size_t row_size);

void sqe_page_free(sqe_page_pool *pool, sqe_page *page);

/* Ignores NULL. */
SQE_INLINE void sqe_page_release(sqe_page_pool *pool, sqe_page *page)
{
    if (page && --page->references == 0)
        sqe_page_free(pool, page);
}

/* Frees the spare pages. */
void sqe_pool_drain(sqe_page_pool *pool);

/* ---- gather.c ---- */

/* Copies the rows of `slots`, which all have one, to or from a plain array. */
void sqe_page_gather(const sqe_page *page, const sqe_mask *slots, size_t row_size, void *array);
void sqe_page_scatter(sqe_page *page, const sqe_mask *slots, size_t row_size, const void *array);

/* sqe_page_positions may write this many entries past the last. */
enum {
    SQE_POSITIONS_SLACK = 4
};

/* Lists the places among the page's rows of `slots`, which all have one, and gives their number. */
uint32_t sqe_page_positions(const sqe_page *page, const sqe_mask *slots, uint16_t *positions);

/* As above, for those who copy the same rows both ways. */
void sqe_page_gather_at(const sqe_page *page, const uint16_t *positions, uint32_t count,
                        size_t row_size, void *array);
void sqe_page_scatter_at(sqe_page *page, const uint16_t *positions, uint32_t count, size_t row_size,
                         const void *array);

#endif
