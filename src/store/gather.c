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

SQE_INLINE void transfer_rows(unsigned char *rows, const uint16_t *positions, uint32_t count,
                              size_t row_size, unsigned char *array, bool to_page)
{
    for (uint32_t i = 0; i < count; i++, array += row_size) {
        unsigned char *row = rows + positions[i] * row_size;
        memcpy(to_page ? row : array, to_page ? array : row, row_size);
    }
}

SQE_INLINE void transfer_sized(unsigned char *rows, const uint16_t *positions, uint32_t count,
                               size_t row_size, unsigned char *array, bool to_page)
{
    SQE_WITH_ROW_SIZE(size, row_size, transfer_rows(rows, positions, count, size, array, to_page))
}

void sqe_page_gather_at(const sqe_page *page, const uint16_t *positions, uint32_t count,
                        size_t row_size, void *array)
{
    transfer_sized(page->rows, positions, count, row_size, array, false);
}

void sqe_page_scatter_at(sqe_page *page, const uint16_t *positions, uint32_t count, size_t row_size,
                         const void *array)
{
    transfer_sized(page->rows, positions, count, row_size, (unsigned char *)array, true);
}

SQE_INLINE void transfer_slots(const sqe_page *page, const sqe_mask *slots, size_t row_size,
                               unsigned char *array, bool to_page)
{
    if (page->loose || !sqe_mask_equals(slots, &page->mask)) {
        uint16_t positions[SQE_PAGE_SLOTS + SQE_POSITIONS_SLACK];
        uint32_t count = sqe_page_positions(page, slots, positions);
        transfer_sized(page->rows, positions, count, row_size, array, to_page);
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
