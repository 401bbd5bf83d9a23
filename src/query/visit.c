/* Visiting a page of any query: holding the columns' pages while the callback runs. */
#include "query/batch.h"

/* Opens a column's page if it is written, compacts it if no outer callback may be using it, and
 * takes a reference, since the callback may roll the table back. */
SQE_INLINE sqecs_status hold_column(sqecs_batch *batch, uint32_t c)
{
    const sqe_column *column = &batch->query->columns[c];
    sqe_table *table = &column->component->rows;
    uint32_t number = sqe_column_page(column, batch->page_number);
    sqe_entry *entry = sqe_table_entry(table, number);
    batch->pages[c] = NULL;
    if (column->of_parent || !entry || !entry->page)
        return SQECS_OK;
    if (column->written) {
        if (entry->stamp != table->store->clock && !sqe_table_open_slow(table, number))
            return SQECS_NOMEM;
        table->pinned = entry->page;
    }
    if (column->indexed) {
        batch->bulk_stamps[c] = entry->bulk_stamp;
        sqe_table_note_bulk(table, entry);
    }
    if (batch->world->borrowed == 1)
        sqe_page_compact(entry->page, column->row_size);
    sqe_page_hold(batch->pages[c] = entry->page);
    return SQECS_OK;
}

void sqe_stamp_pinned_page(sqe_table *table, uint32_t page_number)
{
    if (sqe_table_page(table, page_number) != table->pinned)
        return;
    sqe_table_note_bulk(table, sqe_table_open_slow(table, page_number));
    /* A mark that began during the callback has no copy of the page. Advancing the clock stops the
     * page from counting as open, so the next write journals it. */
    sqe_store_now(table->store);
}

/* If the clock has stood still, nothing but the callback's arrays wrote the page, and no index read
 * it. The bulk change is then taken back if no indexed field has changed. */
SQE_INLINE void release_column(sqecs_batch *batch, uint32_t c, bool clock_moved)
{
    const sqe_column *column = &batch->query->columns[c];
    sqe_table *table = &column->component->rows;
    if (column->written && batch->pages[c]) {
        uint32_t number = sqe_column_page(column, batch->page_number);
        if (SQE_UNLIKELY(clock_moved))
            sqe_stamp_pinned_page(table, number);
        else if (column->indexed && !(batch->changed_ids >> c & 1) &&
                 sqe_indexes_only_ids(column->component))
            sqe_table_entry(table, number)->bulk_stamp = batch->bulk_stamps[c];
        table->pinned = NULL;
    }
    sqe_page_release(&table->pool, batch->pages[c]);
}

sqecs_status sqe_batch_visit(sqecs_batch *batch, uint32_t page_number, const sqe_mask *slots,
                             const sqe_selection *selected)
{
    const sqe_store *store = &batch->world->store;
    uint64_t clock = store->clock;
    sqecs_status status = SQECS_OK;
    uint32_t held = 0;
    batch->page_number = page_number;
    batch->changed_ids = 0;
    while (status == SQECS_OK && held < batch->query->column_count)
        status = hold_column(batch, held++);
    if (status == SQECS_OK)
        status = selected ? sqe_batch_deliver_selected(batch, selected)
                          : sqe_batch_deliver(batch, slots);
    bool clock_moved = store->clock != clock;
    for (uint32_t c = 0; c < held; c++)
        release_column(batch, c, clock_moved);
    return status;
}
