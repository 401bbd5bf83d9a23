/* A page holds the rows of 1,024 slots of one table, in slot order. It is copy-on-write: a page
 * with more than one reference is never changed. page_layout.h explains packed and loose pages. */
#ifndef SQE_PAGE_H
#define SQE_PAGE_H

#include "store/layout.h"
#include "store/page_layout.h"

enum {
    SQE_CAPACITY_CLASSES = 11,
    SQE_CACHE_LINE = 64,
    /* This many shifts of rows cost about as much as making the page loose. */
    SQE_SHIFTS_UNTIL_LOOSE = 48,
    /* How many spare pages a pool may keep for each page of its table. A statement inside a
     * transaction can hold two old copies of each page. */
    SQE_SPARES_PER_PAGE = 2
};

/* Allocates the pages of one table. It keeps freed pages as spares, since a tick replaces each page
 * that it writes. */
typedef struct sqe_page_pool {
    sqe_memory *memory;
    const sqe_layout *layout;
    size_t spare_count;
    size_t spare_limit;
    sqe_page *spare[SQE_CAPACITY_CLASSES]; /* free lists, by log2 of the capacity */
} sqe_page_pool;

/* ---- Reading ---- */

/* The slots that have a row. `page` may be NULL. */
SQE_INLINE const sqe_mask *sqe_page_slots(const sqe_page *page)
{
    return page ? &page->mask : &sqe_no_slots;
}

SQE_INLINE bool sqe_page_has(const sqe_page *page, uint32_t slot)
{
    return sqe_mask_has(&page->mask, slot);
}

SQE_INLINE uint32_t sqe_page_count(const sqe_page *page)
{
    return page->count;
}

/* Whether all of the page's rows are one array, with no room between them. */
SQE_INLINE bool sqe_page_is_packed(const sqe_page *page)
{
    return page->packed;
}

/* The array that sqe_page_positions indexes. In a packed page it holds exactly the page's rows. */
SQE_INLINE unsigned char *sqe_page_rows(const sqe_page *page)
{
    return page->rows;
}

/* Returns the slot's row, which must exist. */
SQE_INLINE unsigned char *sqe_page_row(const sqe_page *page, uint32_t slot, size_t row_size)
{
    return page->rows + sqe_page_position(page, slot) * row_size;
}

/* Like sqe_page_row, but the slot may have no row, so the caller needs no branch. Dereference the
 * address only if it has one. */
SQE_INLINE uintptr_t sqe_page_row_address(const sqe_page *page, uint32_t slot, size_t row_size)
{
    return (uintptr_t)page->rows + sqe_page_position(page, slot) * row_size;
}

/* Whether `count` rows, the first at slot `first` and the last at slot `last`, are contiguous in
 * memory. */
SQE_INLINE bool sqe_page_is_one_array(const sqe_page *page, uint32_t first, uint32_t last,
                                      uint32_t count)
{
    return sqe_page_position(page, last) - sqe_page_position(page, first) < count;
}

/* Whether the pages have the same slots, with the rows at the same positions. */
SQE_INLINE bool sqe_pages_are_alike(const sqe_page *a, const sqe_page *b)
{
    return a->count == b->count && a->packed && b->packed && sqe_mask_equals(&a->mask, &b->mask);
}

/* One group of 64 slots, for code that finds many rows at once. A slot's row is number n of `rows`,
 * where n counts the bits of `places` below the slot's bit. */
typedef struct sqe_page_group {
    uint64_t present; /* the slots that have a row */
    uint64_t places;  /* the slots that take up room, with or without a row */
    unsigned char *rows;
} sqe_page_group;

SQE_INLINE sqe_page_group sqe_page_group_at(const sqe_page *page, uint32_t group, size_t row_size)
{
    return (sqe_page_group){page->mask.group[group], sqe_page_places(page, group),
                            page->rows + page->start[group] * row_size};
}

/* Returns the slot's row, or NULL if it has none or `page` is NULL. */
SQE_INLINE void *sqe_page_find(const sqe_page *page, uint32_t slot, size_t row_size)
{
    if (!page || !sqe_mask_has(&page->mask, slot))
        return NULL;
    /* The slot's own bit is set, so it can be counted too, which takes fewer instructions. */
    size_t group = slot / SQE_GROUP_SLOTS;
    size_t up_to_slot =
        sqe_popcount(sqe_page_places(page, (uint32_t)group) << (~slot % SQE_GROUP_SLOTS));
    return page->rows + (page->start[group] + up_to_slot - 1) * row_size;
}

/* A span: rows of one group that are contiguous in memory. */
typedef struct sqe_span {
    uint32_t first_slot; /* the first slot of the span's group */
    uint32_t count;      /* the number of rows; 0 if the page has no more */
    uint64_t slots;      /* a bit for each slot of the group that is in the span */
    unsigned char *rows;
} sqe_span;

/* The longest span that starts with the first row at or after `slot`. */
SQE_INLINE sqe_span sqe_page_span(const sqe_page *page, uint32_t slot, size_t row_size)
{
    slot = sqe_mask_next(&page->mask, slot);
    if (slot == SQE_PAGE_SLOTS)
        return (sqe_span){0};
    uint64_t slots = page->mask.group[slot / SQE_GROUP_SLOTS] & ~sqe_bits_below(slot);
    slots &= ~((slots + sqe_bit(slot)) & page->loose);
    return (sqe_span){slot / SQE_GROUP_SLOTS * SQE_GROUP_SLOTS, sqe_popcount(slots), slots,
                      sqe_page_row(page, slot, row_size)};
}

SQE_INLINE uint32_t sqe_span_end(sqe_span span)
{
    return span.first_slot + sqe_highest_bit(span.slots) + 1;
}

#define SQE_EACH_SPAN(span, page, slot, row_size)                           \
    for (sqe_span span = sqe_page_span(page, slot, row_size); (span).count; \
         (span) = sqe_page_span(page, sqe_span_end(span), row_size))

/* Returns the slot of a page that has one row. Only the world's thread may call this, since it
 * keeps a hint in the page. */
SQE_INLINE uint32_t sqe_page_only_slot(sqe_page *page)
{
    if (SQE_UNLIKELY(!sqe_mask_has(&page->mask, page->only_slot)))
        page->only_slot = (uint16_t)sqe_mask_next(&page->mask, 0);
    return page->only_slot;
}

/* Whether `row` points into the page's storage for rows. */
SQE_INLINE bool sqe_page_contains(const sqe_page *page, const void *row, size_t row_size)
{
    return (uintptr_t)row - (uintptr_t)page->rows < page->capacity * row_size;
}

/* Returns the page's shape: a number that two pages share only if they have the same slots, with
 * the rows at the same positions. It is 0 until sqe_store_assign_shape sets it, and is reset to 0
 * when a row is added or removed. */
SQE_INLINE uint64_t sqe_page_shape(const sqe_page *page)
{
    return page->shape;
}

/* The hash that sqe_page_cache_hash stored, or 0 if the rows may have changed since. */
SQE_INLINE uint64_t sqe_page_cached_hash(const sqe_page *page)
{
    return page->has_hash ? page->hashes.whole : 0;
}

SQE_INLINE void sqe_page_cache_hash(sqe_page *page, uint64_t hash)
{
    page->hashes.whole = hash;
    page->has_hash = true;
}

SQE_INLINE sqe_field_bits sqe_field_bit(size_t field_number)
{
    return (sqe_field_bits)1 << SQE_MIN(field_number, (size_t)31);
}

/* The fields that the page's steady hash leaves out. */
SQE_INLINE sqe_field_bits sqe_page_updated_fields(const sqe_page *page)
{
    return page->hashes.updated;
}

/* The hash that sqe_page_cache_steady_hash stored, or 0 if those fields may have changed since. */
SQE_INLINE uint64_t sqe_page_steady_hash(const sqe_page *page)
{
    return page->has_steady_hash ? page->hashes.steady : 0;
}

SQE_INLINE void sqe_page_cache_steady_hash(sqe_page *page, uint64_t hash)
{
    page->hashes.steady = hash;
    page->has_steady_hash = true;
}

/* For a new page that differs from `old` only in `fields`. Advance the clock once it is in place,
 * so that the next write drops the hash. */
SQE_INLINE void sqe_page_inherit_hash(sqe_page *page, const sqe_page *old, sqe_field_bits fields)
{
    page->hashes = (sqe_page_hashes){0, old->hashes.steady, old->hashes.updated | fields};
    page->has_steady_hash = old->has_steady_hash && page->hashes.updated == old->hashes.updated;
}

/* Prefetches the first `lines` cache lines of a page, which may be NULL. */
SQE_INLINE void sqe_page_prefetch(const sqe_page *page, size_t lines)
{
    for (size_t line = 0; page && line < lines; line++)
        SQE_PREFETCH((const char *)page + line * SQE_CACHE_LINE);
}

/* ---- Writing ---- */

/* Inserts an uninitialised row at the slot, and returns it. The slot's group must have room. */
SQE_INLINE unsigned char *sqe_page_insert(sqe_page *page, uint32_t slot, size_t row_size)
{
    sqe_mask_add(&page->mask, slot);
    sqe_page_adjust_count(page, 1);
    if (row_size && sqe_page_tail(page, slot))
        sqe_page_shift(page, slot, row_size);
    return sqe_page_row(page, slot, row_size);
}

/* Prefetches the start of the rows that would move if the slot's row were erased. */
SQE_INLINE void sqe_page_prefetch_tail(const sqe_page *page, uint32_t slot, size_t row_size)
{
    const unsigned char *row = sqe_page_row(page, slot, row_size);
    size_t bytes = sqe_popcount(sqe_page_tail(page, slot)) * row_size;
    for (size_t offset = 0; !page->loose && offset < 8 * SQE_CACHE_LINE; offset += SQE_CACHE_LINE)
        SQE_PREFETCH(row + SQE_MIN(offset, bytes));
}

/* Removes the slot's row. The caller has released its text and blobs. */
SQE_INLINE void sqe_page_erase(sqe_page *page, uint32_t slot, size_t row_size)
{
    sqe_mask_remove(&page->mask, slot);
    sqe_page_adjust_count(page, -1);
    if (row_size && sqe_page_tail(page, slot))
        sqe_page_shift(page, slot, row_size);
}

/* Returns an empty page with room for at least `rows` rows, or NULL on failure. */
sqe_page *sqe_page_create(sqe_page_pool *pool, uint32_t rows);

/* Returns an empty page with the capacity of `page`, or NULL on failure. */
sqe_page *sqe_page_create_like(sqe_page_pool *pool, const sqe_page *page);

/* Fills a page from sqe_page_create_like with the slots of `source`, packed, and copies the rows
 * too if `with_rows`. Their text and blobs are not retained: retain them, or free the page with
 * sqe_page_discard. Any thread may call this. */
void sqe_page_copy_packed(sqe_page *page, const sqe_page *source, size_t row_size, bool with_rows);

/* Frees a page that has one reference, without releasing the text and blobs of its rows. */
void sqe_page_discard(sqe_page_pool *pool, sqe_page *page);

/* sqe_page_back_up_rows copies the rows' bytes into a page from sqe_page_create_like, and returns
 * the number of bytes to pass to sqe_page_restore_rows. Any thread may call either. */
size_t sqe_page_back_up_rows(sqe_page *backup, const sqe_page *page, size_t row_size);
void sqe_page_restore_rows(sqe_page *page, const sqe_page *backup, size_t bytes);

/* Returns a copy that has one reference and each row at the same position, or NULL on failure. */
sqe_page *sqe_page_copy(sqe_page_pool *pool, const sqe_page *page);

/* Returns a packed page for exactly `slots`, with its rows uninitialised, or NULL on failure. */
sqe_page *sqe_page_create_packed(sqe_page_pool *pool, const sqe_mask *slots);

/* Returns a new packed page with the rows of `page`, which may be NULL, and a copy of `row` in each
 * of the slots `added`. Returns NULL on failure. */
sqe_page *sqe_page_filled(sqe_page_pool *pool, const sqe_page *page, const sqe_mask *added,
                          const void *row);

/* Makes room for a row in the group of `slot`, replacing `*page` with a larger page if necessary.
 * On failure the rows are unchanged. */
sqecs_status sqe_page_make_room(sqe_page_pool *pool, sqe_page **page, uint32_t slot);

void sqe_page_compact_slow(sqe_page *page, size_t row_size);

/* Call this before iterating a page, when nobody holds a pointer to its rows. It closes the gaps
 * within the groups of a loose page. If no row was added or removed since the last call, it also
 * packs the page. A shared page is left alone. */
SQE_INLINE void sqe_page_compact(sqe_page *page, size_t row_size)
{
    if (!page->packed)
        sqe_page_compact_slow(page, row_size);
}

/* Reads the spare room after the rows, if there is little, to keep it in the cache. The processor
 * prefetches that memory during a pass anyway, but seems to cache only what was actually read, and
 * so would fetch it again in every pass. */
void sqe_page_touch_spare_room(const sqe_page *page, size_t row_size);

void sqe_page_free(sqe_page_pool *pool, sqe_page *page);

/* Takes a reference, which keeps the page as it is until sqe_page_release. */
SQE_INLINE void sqe_page_hold(sqe_page *page)
{
    page->references++;
}

/* Ignores NULL. */
SQE_INLINE void sqe_page_release(sqe_page_pool *pool, sqe_page *page)
{
    if (page && --page->references == 0)
        sqe_page_free(pool, page);
}

/* Like sqe_page_hold and sqe_page_release, for the one holder that only wants to know what the rows
 * were, and so lets sqe_page_compact move them. */
SQE_INLINE void sqe_page_remember(sqe_page *page)
{
    page->references++;
    page->remembered = true;
}

SQE_INLINE void sqe_page_forget(sqe_page_pool *pool, sqe_page *page)
{
    page->remembered = false;
    sqe_page_release(pool, page);
}

/* Frees the spare pages. */
void sqe_page_pool_drain(sqe_page_pool *pool);

/* Frees the spare pages that were not used since the last call. */
void sqe_page_pool_trim(sqe_page_pool *pool);

/* Fills `rows` with `count` copies of `row`. */
void sqe_rows_repeat(unsigned char *rows, const void *row, size_t row_size, size_t count);

/* ---- compare.c ---- */

/* Returns the slots that have a row in only one of two pages, or rows whose bytes differ. Either
 * page may be NULL. */
sqe_mask sqe_page_differences(const sqe_page *a, const sqe_page *b, size_t row_size);

/* ---- padding.c ---- */

/* Fills an array with a row for each slot: that of `source`, which may be NULL, or else `row`. */
void sqe_rows_spread(unsigned char *rows, const sqe_page *source, size_t row_size, const void *row);

/* Gives every slot of a new page of full capacity a row, as sqe_rows_spread does. If `row` is NULL,
 * the rows are left uninitialised. Their text and blobs are not retained. Any thread may call this.
 */
void sqe_page_copy_padded(sqe_page *page, const sqe_page *source, size_t row_size, const void *row);

/* Makes a new page of full capacity a direct copy of `source`: see sqe_table_make_direct. */
void sqe_page_copy_direct(sqe_page *page, const sqe_page *source, size_t row_size);

/* Removes from a page that sqe_page_copy_padded filled the rows that equal the layout's defaults.
 * `*page` becomes a smaller page if few remain, and NULL if none does. */
sqecs_status sqe_page_drop_defaults(sqe_page_pool *pool, sqe_page **page);

/* ---- gather.c ---- */

/* Copies the rows of `slots` to a plain array, or back from one. Each slot must have a row. */
void sqe_page_gather(const sqe_page *page, const sqe_mask *slots, size_t row_size, void *array);
void sqe_page_scatter(sqe_page *page, const sqe_mask *slots, size_t row_size, const void *array);

/* sqe_page_positions may write this many entries past the last. */
enum {
    SQE_POSITIONS_SLACK = 4
};

/* Writes the position in sqe_page_rows of each row of `slots`, and returns the number of rows. Each
 * slot must have a row. */
uint32_t sqe_page_positions(const sqe_page *page, const sqe_mask *slots, uint16_t *positions);

/* Rows to prefetch during a copy, which would otherwise leave the memory bus idle: `count` rows of
 * the same size at `positions`, or else an array with `stride` bytes for each row that is copied.
 */
typedef struct sqe_rows_ahead {
    const unsigned char *rows;
    const uint16_t *positions;
    size_t count, stride;
} sqe_rows_ahead;

/* Like sqe_page_gather and sqe_page_scatter, but with the result of sqe_page_positions, so that a
 * caller who copies both ways computes it once. `ahead` may be NULL. */
void sqe_page_gather_at(const sqe_page *page, const uint16_t *positions, uint32_t count,
                        size_t row_size, void *array, const sqe_rows_ahead *ahead);
void sqe_page_scatter_at(sqe_page *page, const uint16_t *positions, uint32_t count, size_t row_size,
                         const void *array, const sqe_rows_ahead *ahead);

#endif
