/* Checking the invariants of a table and its pages. */
#include "store/table.h"

static bool page_is_valid(const sqe_page *page, const sqe_layout *layout)
{
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        uint32_t end = page->start[g] + sqe_popcount(sqe_page_places(page, g));
        if (end > page->start[g + 1] || (page->packed && end != page->start[g + 1]))
            return false;
    }
    return page->references > 0 && !(page->packed && page->loose) &&
           page->count == sqe_mask_count(&page->mask) &&
           page->start[SQE_PAGE_GROUPS] <= page->capacity &&
           (uintptr_t)page->rows % layout->alignment == 0;
}

sqecs_status sqe_table_check(const sqe_table *table, const char *name, sqe_error *error)
{
    size_t rows = 0;
    SQE_EACH_PAGE (number, table) {
        const sqe_page *page = sqe_table_page(table, number);
        const unsigned char *full = sqe_leaf_full_rows(sqe_table_leaf(table, number), number);
        if (!page_is_valid(page, table->layout) ||
            (full && (full != page->rows || (page->count != SQE_PAGE_SLOTS && !page->direct))))
            return SQE_FAIL(error, SQECS_CONSTRAINT, "%s: page %u is malformed", name, number);
        rows += page->count;
    }
    if (rows != table->count)
        return SQE_FAIL(error, SQECS_CONSTRAINT, "%s: %zu rows are stored, but %zu counted", name,
                        rows, table->count);
    return SQECS_OK;
}
