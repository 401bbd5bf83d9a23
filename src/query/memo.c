#include "query/memo.h"

enum {
    /* Where rows come and go in every tick, recording a memo each time would only cost. */
    RUNS_AFTER_A_WASTED_MEMO = 15
};

bool sqe_memo_excludes_the_same(const sqe_memo *memo, const sqe_query *query)
{
    for (uint32_t i = 0; i < query->excluded_count; i++) {
        const sqe_page *page = sqe_table_page(query->excluded[i], memo->page_number);
        uint64_t shape = memo->sources[query->required_count + i].shape;
        if (page ? !shape || sqe_page_shape(page) != shape : shape != 0)
            return false;
    }
    return true;
}

/* Compacting would move the rows of a page that is not packed, and so invalidate its memo. */
static bool column_pages_are_packed(const sqecs_batch *batch)
{
    for (uint32_t c = 0; c < batch->query->column_count; c++) {
        const sqe_column *column = &batch->query->columns[c];
        if (column->row_size && !column->singleton && !sqe_page_is_packed(batch->pages[c]))
            return false;
    }
    return true;
}

static sqe_memo *find_or_create_memo(sqe_memory *memory, const sqe_query *query, size_t nth)
{
    sqe_memos *memos = query->memos;
    size_t tables = (size_t)query->required_count + query->excluded_count;
    while (memos->count <= nth)
        if (!SQE_PUSH(memory, memos, NULL))
            return NULL;
    if (!memos->items[nth])
        memos->items[nth] =
            sqe_alloc_zeroed(memory, 1, sizeof(sqe_memo) + tables * sizeof(sqe_memo_source));
    return memos->items[nth];
}

static sqecs_status record_positions(const sqecs_batch *batch, sqe_memo *memo)
{
    const sqe_selection *selected = &batch->selected;
    size_t count =
        (size_t)sqe_popcount(selected->fragmented) * selected->count + SQE_POSITIONS_SLACK;
    if (!SQE_RESERVE(&batch->world->memory, &memo->positions, count))
        return SQECS_NOMEM;
    uint16_t *next = memo->positions.items;
    for (sqe_column_set set = selected->fragmented; set; set &= set - 1)
        next += sqe_page_positions(batch->pages[sqe_lowest_bit(set)], selected->slots, next);
    return SQECS_OK;
}

static uint8_t find_lone_source(const sqe_query *query, const sqe_selection *selected)
{
    if (selected->route != SQE_GATHERED || sqe_popcount(selected->fragmented) != 1)
        return SQECS_MAX_TERMS;
    uint8_t source = 0;
    while (query->required_terms[source] !=
           query->columns[sqe_lowest_bit(selected->fragmented)].term)
        source++;
    return source;
}

sqecs_status sqe_memo_record(const sqecs_batch *batch, size_t nth)
{
    const sqe_query *query = batch->query;
    if (!query->memos || query->has_optional || !column_pages_are_packed(batch))
        return SQECS_OK;
    sqe_memo *memo = find_or_create_memo(&batch->world->memory, query, nth);
    if (!memo)
        return SQECS_NOMEM;
    memo->page_number = SQE_PAGE_LIMIT;
    if (memo->wait > 0) {
        memo->wait--;
        return SQECS_OK;
    }
    memo->wait = RUNS_AFTER_A_WASTED_MEMO;
    if (batch->selected.route == SQE_GATHERED)
        SQE_TRY(record_positions(batch, memo));
    memo->page_number = batch->page_number;
    memo->slots = *batch->selected.slots;
    memo->selected = batch->selected;
    memo->selected.slots = &memo->slots;
    memo->selected.positions = memo->positions.items;
    memo->lone_source = find_lone_source(query, &memo->selected);
    memo->takes_short_way =
        query->is_plain && (memo->selected.route == SQE_IN_ONE_ARRAY ||
                            (memo->lone_source < SQECS_MAX_TERMS && !query->parallel));
    memo->has_excluded_page = false;
    for (uint32_t i = 0; i < query->required_count + query->excluded_count; i++) {
        const sqe_table *table = sqe_query_table_at(query, i);
        sqe_page *page = sqe_table_page(table, batch->page_number);
        memo->sources[i] = (sqe_memo_source){0};
        if (!page)
            continue;
        memo->sources[i].entry = sqe_table_entry(table, batch->page_number);
        memo->sources[i].shape = sqe_store_assign_shape(&batch->world->store, page);
        if (i < query->required_count)
            memo->sources[i].offset =
                (size_t)(sqe_page_row(page, memo->selected.first, table->row_size) -
                         sqe_page_rows(page));
        else
            memo->has_excluded_page = true;
    }
    return SQECS_OK;
}

void sqe_memos_truncate(sqe_memory *memory, sqe_memos *memos, size_t first)
{
    while (memos->count > first) {
        sqe_memo *memo = memos->items[--memos->count];
        if (memo)
            sqe_free(memory, memo->positions.items);
        sqe_free(memory, memo);
    }
}

void sqe_memos_free(sqe_memory *memory, sqe_memos *memos)
{
    sqe_memos_truncate(memory, memos, 0);
    sqe_free(memory, memos->items);
    *memos = (sqe_memos){0};
}
