/* Visiting a page of any query: holding the columns' pages while the callback runs. */
#include "query/batch.h"

/* Opens a column's page and takes a reference, since the callback may roll the table back. */
SQE_INLINE sqecs_status hold_column(sqecs_batch *batch, uint32_t c)
{
    const sqe_column *column = &batch->query->columns[c];
    sqe_table *table = &column->component->rows;
    if (column->indexed) {
        const sqe_entry *entry =
            sqe_table_entry(table, sqe_column_page(column, batch->page_number));
        batch->bulk_stamps[c] = entry ? entry->bulk_stamp : 0;
    }
    SQE_TRY(
        sqe_column_open(column, batch->page_number, batch->world->borrowed == 1, &batch->pages[c]));
    if (!batch->pages[c])
        return SQECS_OK;
    sqe_page_hold(batch->pages[c]);
    if (column->written)
        table->pinned = batch->pages[c];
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

sqecs_status sqe_batch_hold_pages(sqecs_batch *batch, uint32_t page_number, sqe_held_pages *held)
{
    *held = (sqe_held_pages){0, batch->world->store.clock};
    batch->page_number = page_number;
    batch->changed_ids = 0;
    while (held->count < batch->query->column_count)
        SQE_TRY(hold_column(batch, held->count++));
    return SQECS_OK;
}

void sqe_batch_release_pages(sqecs_batch *batch, sqe_held_pages held)
{
    bool clock_moved = batch->world->store.clock != held.clock;
    for (uint32_t c = 0; c < held.count; c++)
        release_column(batch, c, clock_moved);
}

sqecs_status sqe_batch_visit(sqecs_batch *batch, uint32_t page_number, const sqe_mask *slots,
                             const sqe_selection *selected)
{
    sqe_held_pages held;
    sqecs_status status = sqe_batch_hold_pages(batch, page_number, &held);
    if (status == SQECS_OK)
        status = selected ? sqe_batch_deliver_selected(batch, selected)
                          : sqe_batch_deliver(batch, slots);
    sqe_batch_release_pages(batch, held);
    return status;
}
