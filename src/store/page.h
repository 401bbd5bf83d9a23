/* A page holds the rows of 1,024 slots, in slot order. Its 16 groups of 64 slots are each packed,
 * with spare room between them so that adding or removing a row moves at most 63 others. A large
 * page in which rows keep moving is loosened: until it is next iterated, each row lies at its own
 * slot, and none moves. A page with more than one reference is never changed. */
#ifndef SQE_PAGE_H
#define SQE_PAGE_H

#include "store/layout.h"
#include "store/mask.h"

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

enum {
    SQE_CAPACITY_CLASSES = 11,
    SQE_CACHE_LINE = 64,
    /* These take about as long as loosening a page. */
    SQE_SHIFTS_UNTIL_LOOSE = 48,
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

/* Some rows of one group that are one array. */
typedef struct sqe_stretch {
    uint32_t first_slot; /* of the group */
    uint32_t count;      /* 0 after the page's last */
    uint64_t slots;
    unsigned char *rows;
} sqe_stretch;

/* The longest stretch that starts with the first row at or after `slot`. */
SQE_INLINE sqe_stretch sqe_page_stretch(const sqe_page *page, uint32_t slot, size_t row_size)
{
    slot = sqe_mask_next(&page->mask, slot);
    if (slot == SQE_PAGE_SLOTS)
        return (sqe_stretch){0};
    uint64_t slots = page->mask.group[slot / SQE_GROUP_SLOTS] & ~sqe_bits_below(slot);
    slots &= ~((slots + sqe_bit(slot)) & page->loose);
    return (sqe_stretch){slot / SQE_GROUP_SLOTS * SQE_GROUP_SLOTS, sqe_popcount(slots), slots,
                         sqe_page_row(page, slot, row_size)};
}

SQE_INLINE uint32_t sqe_stretch_end(sqe_stretch stretch)
{
    return stretch.first_slot + sqe_highest_bit(stretch.slots) + 1;
}

#define SQE_EACH_STRETCH(stretch, page, slot, row_size)                                 \
    for (sqe_stretch stretch = sqe_page_stretch(page, slot, row_size); (stretch).count; \
         (stretch) = sqe_page_stretch(page, sqe_stretch_end(stretch), row_size))

/* How far the rows reach from `rows`, with the spare room between them. */
SQE_INLINE size_t sqe_page_bytes_in_use(const sqe_page *page, size_t row_size)
{
    return page->start[SQE_PAGE_GROUPS] * row_size;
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

/* The rows that have to move when the slot gains or loses one. */
SQE_INLINE uint64_t sqe_page_tail(const sqe_page *page, uint32_t slot)
{
    return page->mask.group[slot / SQE_GROUP_SLOTS] & ~page->loose & ~sqe_bits_below(slot) << 1;
}

/* Moves that tail by a row: on, once the mask has gained the slot, or back once it has lost it. */
void sqe_page_shift(sqe_page *page, uint32_t slot, size_t row_size);

/* Gives the slot a row, not yet initialised. Its group has room. */
SQE_INLINE unsigned char *sqe_page_insert(sqe_page *page, uint32_t slot, size_t row_size)
{
    sqe_mask_add(&page->mask, slot);
    sqe_page_reshape(page, 1);
    if (sqe_page_tail(page, slot) && row_size)
        sqe_page_shift(page, slot, row_size);
    return sqe_page_row(page, slot, row_size);
}

/* Starts loading the first of the rows that erasing the slot's would move. */
SQE_INLINE void sqe_page_prefetch_tail(const sqe_page *page, uint32_t slot, size_t row_size)
{
    const unsigned char *row = sqe_page_row(page, slot, row_size);
    size_t bytes = sqe_popcount(sqe_page_tail(page, slot)) * row_size;
    for (size_t offset = 0; !page->loose && offset < 8 * SQE_CACHE_LINE; offset += SQE_CACHE_LINE)
        SQE_PREFETCH(row + SQE_MIN(offset, bytes));
}

/* The caller has given up the row's text and blobs. */
SQE_INLINE void sqe_page_erase(sqe_page *page, uint32_t slot, size_t row_size)
{
    sqe_mask_remove(&page->mask, slot);
    sqe_page_reshape(page, -1);
    if (sqe_page_tail(page, slot) && row_size)
        sqe_page_shift(page, slot, row_size);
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

/* Call before iterating a page to which no row pointer is held. Unless the page is shared, closes
 * the gaps of a loose page, and those between groups once rows have stopped coming and going. */
void sqe_page_tidy(sqe_page *page, size_t row_size);

/* Reads the spare room after the rows, if there is little. During a pass the processor fetches it
 * anyway, but seems to cache only what was read, and so goes to memory for it in every pass. */
void sqe_page_skim(const sqe_page *page, size_t row_size);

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
