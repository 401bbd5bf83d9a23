#include "store/version.h"

sqecs_status sqe_version_capture(sqe_version *version, sqe_table *table)
{
    *version = (sqe_version){.table = table};
    if (table->page_count == 0)
        return SQECS_OK;
    sqe_version_page *next = sqe_alloc(table->store->memory, table->page_count * sizeof *next);
    if (!next)
        return SQECS_NOMEM;
    version->pages = next;
    version->page_count = table->page_count;
    for (uint32_t number = sqe_table_next_page(table, 0); number < SQE_PAGE_LIMIT;) {
        const sqe_leaf *leaf = sqe_table_leaf(table, number);
        uint32_t first = number / SQE_LEAF_PAGES * SQE_LEAF_PAGES;
        for (uint64_t used = leaf->used; used; used &= used - 1) {
            sqe_page *page = leaf->entries[sqe_lowest_bit(used)].page;
            page->references++;
            *next++ = (sqe_version_page){first + sqe_lowest_bit(used), page};
        }
        number = sqe_table_next_page(table, first + SQE_LEAF_PAGES);
    }
    sqe_store_now(table->store);
    return SQECS_OK;
}

void sqe_version_release(sqe_version *version)
{
    for (size_t i = 0; i < version->page_count; i++)
        sqe_page_release(&version->table->pool, version->pages[i].page);
    if (version->pages)
        sqe_free(version->table->store->memory, version->pages);
    *version = (sqe_version){0};
}

/* Returns the position in `pages` of the first page at or after `page_number`. */
static size_t lower_bound(const sqe_version *version, uint32_t page_number)
{
    size_t low = 0;
    size_t high = version->page_count;
    if (page_number < high && version->pages[page_number].number == page_number)
        return page_number;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (version->pages[middle].number < page_number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const sqe_page *sqe_version_page_at(const sqe_version *version, uint32_t page_number)
{
    size_t place = lower_bound(version, page_number);
    bool found = place < version->page_count && version->pages[place].number == page_number;
    return found ? version->pages[place].page : NULL;
}

const void *sqe_version_row(const sqe_version *version, uint32_t index)
{
    return sqe_page_find(sqe_version_page_at(version, sqe_page_of(index)), sqe_slot_of(index),
                         version->table->row_size);
}

/* Returns the number of the first page at or after `page_number` that the table and the version
 * don't share, or SQE_PAGE_LIMIT. One of them may lack that page. */
static uint32_t next_different_page(const sqe_version *version, uint32_t page_number)
{
    for (size_t place = lower_bound(version, page_number);; place++) {
        uint32_t live = sqe_table_next_page(version->table, page_number);
        if (place == version->page_count)
            return live;
        const sqe_version_page *old = &version->pages[place];
        if (live != old->number || sqe_table_page(version->table, live) != old->page)
            return SQE_MIN(live, old->number);
        page_number = live + 1;
    }
}

static uint32_t page_number_at(const sqe_version *version, size_t place)
{
    return place < version->page_count ? version->pages[place].number : SQE_PAGE_LIMIT;
}

/* Returns the page at `*place` and moves past it if it has that number, or else returns NULL. */
static const sqe_page *take_page_numbered(const sqe_version *version, size_t *place,
                                          uint32_t number)
{
    bool found = *place < version->page_count && version->pages[*place].number == number;
    return found ? version->pages[(*place)++].page : NULL;
}

bool sqe_page_pair_next(sqe_page_pair *pair)
{
    pair->number =
        SQE_MIN(page_number_at(pair->base, pair->in_base), page_number_at(pair->now, pair->in_now));
    pair->old = take_page_numbered(pair->base, &pair->in_base, pair->number);
    pair->page = take_page_numbered(pair->now, &pair->in_now, pair->number);
    return pair->number < SQE_PAGE_LIMIT;
}

sqecs_status sqe_version_restore(const sqe_version *version)
{
    for (uint32_t number = next_different_page(version, 0); number < SQE_PAGE_LIMIT;
         number = next_different_page(version, number + 1))
        SQE_TRY(sqe_table_install(version->table, number,
                                  (sqe_page *)sqe_version_page_at(version, number)));
    return SQECS_OK;
}
