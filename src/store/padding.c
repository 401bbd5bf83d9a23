/* A grid stores only the cells that differ from its defaults. To write many at once, a page is
 * padded with the defaults, written as a plain array, and thinned out again. */
#include "store/page.h"
#include "store/row_size.h"
#include "store/value.h"

#include <string.h>

enum {
    /* A page that keeps at most this many rows is copied to a smaller one. */
    MAX_ROWS_TO_SHRINK = SQE_PAGE_SLOTS / 4
};

SQE_INLINE void spread_to_slots(unsigned char *rows, const sqe_page *source, size_t size)
{
    SQE_EACH_SPAN (span, source, 0, size) {
        unsigned char *group = rows + span.first_slot * size;
        const unsigned char *row = span.rows;
        if (span.count == SQE_GROUP_SLOTS)
            memcpy(group, row, SQE_GROUP_SLOTS * size);
        else
            for (uint64_t bits = span.slots; bits; bits &= bits - 1, row += size)
                memcpy(group + sqe_lowest_bit(bits) * size, row, size);
    }
}

void sqe_rows_spread(unsigned char *rows, const sqe_page *source, size_t row_size, const void *row)
{
    if (!source || source->count < SQE_PAGE_SLOTS)
        sqe_rows_repeat(rows, row, row_size, SQE_PAGE_SLOTS);
    if (source)
        SQE_WITH_ROW_SIZE(size, row_size, spread_to_slots(rows, source, size))
}

void sqe_page_copy_padded(sqe_page *page, const sqe_page *source, size_t row_size, const void *row)
{
    memset(&page->mask, 0xff, sizeof page->mask);
    page->count = SQE_PAGE_SLOTS;
    page->packed = page->settled = true;
    for (uint32_t g = 0; g <= SQE_PAGE_GROUPS; g++)
        page->start[g] = (uint16_t)(g * SQE_GROUP_SLOTS);
    if (row)
        sqe_rows_spread(page->rows, source, row_size, row);
}

void sqe_page_copy_direct(sqe_page *page, const sqe_page *source, size_t row_size)
{
    page->mask = source->mask;
    page->count = source->count;
    page->loose = UINT64_MAX;
    page->direct = true;
    for (uint32_t g = 0; g <= SQE_PAGE_GROUPS; g++)
        page->start[g] = (uint16_t)(g * SQE_GROUP_SLOTS);
    memset(page->rows, 0, SQE_PAGE_SLOTS * row_size);
    spread_to_slots(page->rows, source, row_size);
}

#define MARK_DIFFERING(type, differs)                            \
    for (size_t slot = 0; slot < SQE_PAGE_SLOTS; slot++) {       \
        type value, usual;                                       \
        memcpy(&value, members + slot * row_size, sizeof value); \
        memcpy(&usual, default_member, sizeof usual);            \
        marks[slot] |= (unsigned char)(differs);                 \
    }

/* Sets marks[slot] to 1 where a field of a full page is not equal to its default. */
SQE_INLINE void mark_differing_field(const sqe_layout *layout, const sqecs_field *field,
                                     const unsigned char *restrict rows, size_t row_size,
                                     unsigned char *restrict marks)
{
    const unsigned char *members = rows + field->offset;
    const unsigned char *default_member = (const unsigned char *)layout->defaults + field->offset;
    sqe_value usual_value = sqe_field_read(field, layout->defaults);
    if (usual_value.type == SQE_VALUE_REAL && field->type == SQECS_FLOAT64)
        MARK_DIFFERING(double, value != usual)
    else if (usual_value.type == SQE_VALUE_REAL)
        MARK_DIFFERING(float, value != usual)
    else if (field->type == SQECS_BOOL)
        MARK_DIFFERING(uint8_t, !value != !usual)
    else if (!sqe_type_describe(field->type)->max)
        for (size_t slot = 0; slot < SQE_PAGE_SLOTS; slot++)
            marks[slot] |=
                memcmp(members + slot * row_size, default_member, field->size) != 0 &&
                !sqe_value_equals(sqe_field_read(field, rows + slot * row_size), usual_value);
    else if (field->size == 1)
        MARK_DIFFERING(uint8_t, value != usual)
    else if (field->size == 2)
        MARK_DIFFERING(uint16_t, value != usual)
    else if (field->size == 4)
        MARK_DIFFERING(uint32_t, value != usual)
    else
        MARK_DIFFERING(uint64_t, value != usual)
}

/* Returns a bit for each of 64 marks. A multiplication gathers eight of them at a time. */
static uint64_t bits_of_marks(const unsigned char *marks)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < SQE_GROUP_SLOTS; i += 8) {
        uint64_t eight = 0;
        for (size_t byte = 0; byte < 8; byte++)
            eight |= (uint64_t)marks[i + byte] << 8 * byte;
        bits |= eight * UINT64_C(0x0102040810204080) >> 56 << i;
    }
    return bits;
}

SQE_INLINE void keep_differing_rows(sqe_page *page, const sqe_layout *layout, size_t size)
{
    unsigned char marks[SQE_PAGE_SLOTS] = {0};
    for (uint32_t f = 0; f < layout->field_count && memchr(marks, 0, sizeof marks); f++)
        mark_differing_field(layout, &layout->fields[f], page->rows, size, marks);
    unsigned char *end = page->rows;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        const unsigned char *group = page->rows + (size_t)g * SQE_GROUP_SLOTS * size;
        uint64_t kept = page->mask.group[g] = bits_of_marks(marks + (size_t)g * SQE_GROUP_SLOTS);
        page->start[g + 1] = (uint16_t)(page->start[g] + sqe_popcount(kept));
        if (kept == UINT64_MAX && end == group)
            end += SQE_GROUP_SLOTS * size;
        else
            for (; kept; kept &= kept - 1, end += size)
                memmove(end, group + sqe_lowest_bit(kept) * size, size);
    }
    page->count = page->start[SQE_PAGE_GROUPS];
}

sqecs_status sqe_page_drop_defaults(sqe_page_pool *pool, sqe_page **page)
{
    sqe_page *thinned = *page;
    SQE_WITH_ROW_SIZE(size, pool->layout->size, keep_differing_rows(thinned, pool->layout, size))
    if (thinned->count > MAX_ROWS_TO_SHRINK)
        return SQECS_OK;
    sqe_page *smaller = thinned->count ? sqe_page_create(pool, thinned->count) : NULL;
    if (thinned->count && !smaller)
        return SQECS_NOMEM;
    if (smaller)
        sqe_page_copy_packed(smaller, thinned, pool->layout->size, true);
    sqe_page_discard(pool, thinned);
    *page = smaller;
    return SQECS_OK;
}
