/* Copying some of a page's rows to a plain array, and back. */
#include "store/page.h"
#include "store/row_size.h"

/* Returns the position, within its group, of the row for the lowest set bit of `bits`. */
SQE_INLINE uint32_t rank_of_lowest(uint64_t present, uint64_t bits)
{
    return sqe_popcount(present & ~bits & (bits - 1));
}

uint32_t sqe_page_positions(const sqe_page *page, const sqe_mask *slots, uint16_t *positions)
{
    uint16_t *next = positions;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        uint64_t present = sqe_page_places(page, g);
        uint64_t bits = slots->group[g];
        uint32_t start = page->start[g];
        uint16_t *end = next + sqe_popcount(bits);
        /* Writing past the end costs less than a loop whose length cannot be predicted. */
        do {
            for (uint32_t i = 0; i < SQE_POSITIONS_SLACK; i++, bits &= bits - 1)
                *next++ = (uint16_t)(start + rank_of_lowest(present, bits));
        } while (bits);
        next = end;
    }
    return (uint32_t)(next - positions);
}

enum {
    /* The rows that one round of a loop copies. */
    ROWS_PER_ROUND = 4
};

/* Copies a round of rows, which must not include the last. So a gather may copy 12 bytes as 16, in
 * one move: the rest is read from before a later row, and overwritten by the next. */
SQE_INLINE void transfer_round(unsigned char *restrict rows, const uint16_t *restrict positions,
                               size_t row_size, unsigned char *restrict array, bool to_page)
{
    for (size_t i = 0; i < ROWS_PER_ROUND; i++) {
        if (to_page)
            memcpy(rows + positions[i] * row_size, array + i * row_size, row_size);
        else
            memcpy(array + i * row_size, rows + positions[i] * row_size,
                   row_size == 12 ? 16 : row_size);
    }
}

SQE_INLINE void transfer_rows(unsigned char *rows, const uint16_t *positions, size_t count,
                              size_t row_size, unsigned char *array, bool to_page,
                              sqe_rows_ahead ahead)
{
    size_t i = 0;
    size_t prefetched = SQE_MIN(count, ahead.count);
    /* In a dense selection, neighbours mostly share a cache line. */
    bool is_dense = SQE_PAGE_SLOTS * row_size <= ahead.count * SQE_CACHE_LINE / 2;
    for (; ahead.positions && !is_dense && i + ROWS_PER_ROUND < prefetched; i += ROWS_PER_ROUND) {
        for (size_t k = 0; k < ROWS_PER_ROUND; k++)
            SQE_PREFETCH(ahead.rows + ahead.positions[i + k] * row_size);
        transfer_round(rows, positions + i, row_size, array + i * row_size, to_page);
    }
    for (; ahead.positions && i + ROWS_PER_ROUND < prefetched; i += ROWS_PER_ROUND) {
        SQE_PREFETCH(ahead.rows + ahead.positions[i] * row_size);
        SQE_PREFETCH(ahead.rows + ahead.positions[i + ROWS_PER_ROUND / 2] * row_size);
        transfer_round(rows, positions + i, row_size, array + i * row_size, to_page);
    }
    for (; i + ROWS_PER_ROUND < count; i += ROWS_PER_ROUND) {
        SQE_PREFETCH(ahead.rows + i * ahead.stride);
        transfer_round(rows, positions + i, row_size, array + i * row_size, to_page);
    }
    for (; i < count; i++) {
        unsigned char *row = rows + positions[i] * row_size;
        memcpy(to_page ? row : array + i * row_size, to_page ? array + i * row_size : row,
               row_size);
    }
}

void sqe_page_gather_at(const sqe_page *page, const uint16_t *positions, uint32_t count,
                        size_t row_size, void *array, const sqe_rows_ahead *ahead)
{
    sqe_rows_ahead wanted = ahead ? *ahead : (sqe_rows_ahead){.rows = array};
    SQE_WITH_ROW_SIZE(size, row_size,
                      transfer_rows(page->rows, positions, count, size, array, false, wanted))
}

void sqe_page_scatter_at(sqe_page *page, const uint16_t *positions, uint32_t count, size_t row_size,
                         const void *array, const sqe_rows_ahead *ahead)
{
    sqe_rows_ahead wanted = ahead ? *ahead : (sqe_rows_ahead){.rows = array};
    SQE_WITH_ROW_SIZE(
        size, row_size,
        transfer_rows(page->rows, positions, count, size, (unsigned char *)array, true, wanted))
}

SQE_INLINE void transfer_slots(const sqe_page *page, const sqe_mask *slots, size_t row_size,
                               unsigned char *array, bool to_page)
{
    if (page->loose || !sqe_mask_equals(slots, &page->mask)) {
        uint16_t positions[SQE_PAGE_SLOTS + SQE_POSITIONS_SLACK];
        uint32_t count = sqe_page_positions(page, slots, positions);
        if (to_page)
            sqe_page_scatter_at((sqe_page *)page, positions, count, row_size, array, NULL);
        else
            sqe_page_gather_at(page, positions, count, row_size, array, NULL);
        return;
    }
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        unsigned char *rows = page->rows + page->start[g] * row_size;
        size_t bytes = sqe_popcount(slots->group[g]) * row_size;
        if (bytes)
            memcpy(to_page ? rows : array, to_page ? array : rows, bytes);
        array += bytes;
    }
}

void sqe_page_gather(const sqe_page *page, const sqe_mask *slots, size_t row_size, void *array)
{
    transfer_slots(page, slots, row_size, array, false);
}

void sqe_page_scatter(sqe_page *page, const sqe_mask *slots, size_t row_size, const void *array)
{
    transfer_slots(page, slots, row_size, (unsigned char *)array, true);
}
