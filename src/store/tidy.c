/* Giving back the memory that tables no longer need. No row changes. */
#include "store/table.h"

enum {
    /* A page is replaced by a smaller one once it uses at most one row in this many. */
    SPARSE_PAGE_ONE_IN = 4,
    /* A smaller page that saves fewer bytes is not worth making. */
    MIN_SAVED_BYTES = 128
};

static bool is_worth_shrinking(const sqe_page *page, size_t row_size)
{
    return page->count <= page->capacity / SPARSE_PAGE_ONE_IN && !page->direct &&
           page->capacity / 2U * row_size >= MIN_SAVED_BYTES;
}

static sqecs_status shrink_page(sqe_table *table, uint32_t page_number, const sqe_page *page)
{
    sqe_page *smaller = sqe_page_create(&table->pool, page->count);
    if (!smaller)
        return SQECS_NOMEM;
    sqe_page_copy_packed(smaller, page, table->row_size, true);
    sqe_rows_retain(table->layout, smaller->rows, smaller->count);
    sqecs_status status = sqe_table_replace(table, page_number, smaller);
    if (status != SQECS_OK)
        sqe_page_release(&table->pool, smaller);
    return status;
}

static sqecs_status tidy_table(sqe_table *table)
{
    sqe_page_pool_trim(&table->pool);
    SQE_EACH_CHANGED_PAGE (number, table, SQE_MAX(table->tidied, (uint64_t)SQE_FIRST_STAMP)) {
        const sqe_page *page = sqe_table_page(table, number);
        if (page && is_worth_shrinking(page, table->row_size))
            SQE_TRY(shrink_page(table, number, page));
    }
    table->tidied = table->stamp >= table->tidied ? sqe_store_now(table->store) : table->tidied;
    return SQECS_OK;
}

void sqe_store_tidy(sqe_store *store)
{
    store->commits_since_trim = 0;
    for (store->tidy_credit += store->table_count; store->tidy_credit >= SQE_TIDY_PERIOD;
         store->tidy_credit -= SQE_TIDY_PERIOD) {
        sqe_table *table = store->next_to_tidy ? store->next_to_tidy : store->tables;
        store->next_to_tidy = table->next;
        /* If memory is short, the table stays as it is until its next turn. */
        (void)tidy_table(table);
    }
}
