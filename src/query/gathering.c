/* Delivering rows that are not one array: they are gathered into scratch arrays, and those that the
 * callback may write are scattered back. */
#include "query/batch.h"

enum {
    /* With this many rows selected, the same positions in the next page are worth prefetching. */
    DENSE_SELECTION = SQE_PAGE_SLOTS / 8
};

static size_t scratch_for(const sqe_column *column, size_t count)
{
    return (column->row_size + sizeof(uint16_t)) * (count + SQE_POSITIONS_SLACK) +
           SQECS_MAX_ALIGNMENT + 1;
}

size_t sqe_query_max_scratch(const sqe_query *query)
{
    size_t bytes = query->fixed_scratch;
    for (uint32_t c = 0; c < query->column_count; c++) {
        /* Wide rows are never gathered a whole page at a time: they are delivered run by run. */
        uint32_t row_size = SQE_MAX(query->columns[c].row_size, 1U);
        bytes +=
            scratch_for(&query->columns[c],
                        SQE_MIN(SQE_PAGE_SLOTS, SQE_PAGE_SLOTS * SQE_BYTES_PER_CALL / row_size));
    }
    return bytes;
}

/* Guesses which of a column's rows the next page will have gathered. `nth` counts the fragmented
 * columns before it. Returns NULL if there is no guess. */
SQE_INLINE const sqe_rows_ahead *rows_of_next_page(const sqecs_batch *batch, uint32_t c, size_t nth,
                                                   const sqe_selection *selected,
                                                   const uint16_t *positions, sqe_rows_ahead *ahead)
{
    const sqe_selection *next = batch->next_selected;
    bool is_known = next && next->route == SQE_GATHERED && next->fragmented == selected->fragmented;
    if (!is_known && selected->count < DENSE_SELECTION)
        return NULL;
    const sqe_page *page =
        sqe_table_page(&batch->query->columns[c].component->rows, batch->page_number + 1);
    if (!page || sqe_page_count(page) < sqe_page_count(batch->pages[c]) / 2)
        return NULL;
    *ahead = is_known ? (sqe_rows_ahead){sqe_page_rows(page), next->positions + nth * next->count,
                                         next->count, 0}
                      : (sqe_rows_ahead){sqe_page_rows(page), positions, selected->count, 0};
    return ahead;
}

/* Gathers a column into the scratch at `*space`, and advances `*space`. `previous` is the column
 * gathered before it, or NULL. A written column prefetches its next page later, while it is
 * scattered. */
SQE_INLINE sqe_gathered_rows gather_column(sqecs_batch *batch, uint32_t c, size_t nth,
                                           const sqe_selection *selected,
                                           const sqe_gathered_rows *previous, unsigned char **space)
{
    const sqe_column *column = &batch->query->columns[c];
    const uint16_t *positions =
        selected->positions ? selected->positions + nth * selected->count : NULL;
    if (!positions && previous && previous->page && !column->of_parent &&
        sqe_pages_are_alike(previous->page, batch->pages[c]))
        positions = previous->positions;
    if (!positions && !column->of_parent) {
        uint16_t *found = (void *)sqe_align_pointer(*space, sizeof *found);
        *space = (void *)(found + sqe_page_positions(batch->pages[c], selected->slots, found));
        positions = found;
    }
    unsigned char *rows = sqe_align_pointer(
        *space, SQE_MAX(column->component->layout.alignment, (uint32_t)SQE_CACHE_LINE));
    *space = rows + (size_t)column->row_size * selected->count;
    batch->arrays[column->term] = rows;
    sqe_rows_ahead ahead;
    if (column->of_parent)
        sqe_batch_gather_parents(batch, c, selected->slots, rows);
    else
        sqe_page_gather_at(batch->pages[c], positions, selected->count, column->row_size, rows,
                           column->written
                               ? sqe_batch_rows_in_place(batch, selected, &ahead)
                               : rows_of_next_page(batch, c, nth, selected, positions, &ahead));
    return (sqe_gathered_rows){batch->page_number, selected->count, batch->pages[c],
                               selected->slots,    positions,       rows};
}

sqecs_status sqe_batch_gather(sqecs_batch *batch, const sqe_selection *selected,
                              sqe_gathered_rows *gathered)
{
    const sqe_query *query = batch->query;
    size_t bytes = 0;
    for (sqe_column_set set = selected->fragmented; set; set &= set - 1)
        bytes += scratch_for(&query->columns[sqe_lowest_bit(set)], selected->count);
    if (!SQE_RESERVE(&batch->world->memory, &batch->scratch, bytes))
        return SQECS_NOMEM;

    sqe_batch_point_arrays(batch, selected->present & ~selected->fragmented, selected->first);
    unsigned char *space = batch->scratch.items + batch->scratch.count;
    size_t nth = 0;
    for (sqe_column_set set = selected->fragmented; set; set &= set - 1, nth++) {
        uint32_t c = sqe_lowest_bit(set);
        gathered[nth] =
            gather_column(batch, c, nth, selected, nth ? &gathered[nth - 1] : NULL, &space);
        if (query->columns[c].written && !query->parallel)
            sqe_component_set_gathered(query->columns[c].component, &gathered[nth]);
    }
    return SQECS_OK;
}

void sqe_batch_scatter(sqecs_batch *batch, const sqe_selection *selected,
                       const sqe_gathered_rows *gathered)
{
    const sqe_query *query = batch->query;
    size_t nth = 0;
    for (sqe_column_set set = selected->fragmented; set; set &= set - 1, nth++) {
        uint32_t c = sqe_lowest_bit(set);
        const sqe_gathered_rows *rows = &gathered[nth];
        sqe_rows_ahead ahead;
        if (!query->columns[c].written)
            continue;
        sqe_page_scatter_at(rows->page, rows->positions, rows->count, query->columns[c].row_size,
                            rows->rows,
                            rows_of_next_page(batch, c, nth, selected, rows->positions, &ahead));
        if (!query->parallel)
            sqe_component_set_gathered(query->columns[c].component, NULL);
    }
}

sqecs_status sqe_batch_deliver_gathered(sqecs_batch *batch, const sqe_selection *selected)
{
    sqe_gathered_rows gathered[SQECS_MAX_TERMS];
    SQE_TRY(sqe_batch_gather(batch, selected, gathered));
    sqecs_status status = sqe_batch_call(batch, selected->count);
    sqe_batch_scatter(batch, selected, gathered);
    return status;
}
