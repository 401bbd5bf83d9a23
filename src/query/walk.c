/* The walk of a query over its pages, on the world's thread. A page is visited by its memo if it
 * has one, row by row if it has next to no rows, and otherwise by joining masks. */
#include "query/memo.h"
#include "world/entity.h"

enum {
    PREFETCHED_LINES = 8,
    /* A table with fewer pages fits the cache, so sqe_page_touch_spare_room gains nothing. */
    MIN_PAGES_TO_TOUCH = 256,
    /* Looking up this many rows one by one is faster than joining masks. */
    FEW_ROWS = 3
};

/* ---- Holding the columns' pages while the callback runs ---- */

/* Opens a column's page if it is written, and takes a reference, since the callback may roll the
 * table back. Returns the page, or NULL on failure. */
SQE_INLINE sqe_page *hold_page(sqecs_batch *batch, uint32_t c, sqe_entry *entry, uint32_t number)
{
    const sqe_column *column = &batch->query->columns[c];
    if (column->written) {
        sqe_table *table = &column->component->rows;
        if (entry->stamp != batch->world->store.clock && !sqe_table_open_slow(table, number))
            return batch->pages[c] = NULL;
        if (SQE_UNLIKELY(column->indexed)) {
            batch->bulk_stamps[c] = entry->bulk_stamp;
            sqe_table_note_bulk(table, entry);
        }
        table->pinned = entry->page;
    }
    sqe_page_hold(entry->page);
    return batch->pages[c] = entry->page;
}

/* Like hold_page, but for any column, and compacts the page first if no outer callback uses it. */
static sqecs_status hold_column(sqecs_batch *batch, uint32_t c)
{
    const sqe_column *column = &batch->query->columns[c];
    sqe_table *table = &column->component->rows;
    uint32_t number = sqe_column_page(column, batch->page_number);
    sqe_entry *entry = sqe_table_entry(table, number);
    batch->pages[c] = NULL;
    if (column->of_parent || !entry || !entry->page)
        return SQECS_OK;
    if (column->written && !sqe_table_open(table, number))
        return SQECS_NOMEM;
    if (batch->world->borrowed == 1)
        sqe_page_compact(entry->page, column->row_size);
    return hold_page(batch, c, entry, number) ? SQECS_OK : SQECS_NOMEM;
}

/* Stamps a pinned page again. An index may have caught up during the callback, and would otherwise
 * miss the writes that the callback made after that. */
static void stamp_again(sqe_table *table, uint32_t number)
{
    if (sqe_table_page(table, number) != table->pinned)
        return;
    sqe_table_note_bulk(table, sqe_table_open_slow(table, number));
    /* A mark that began during the callback has no copy of the page. Advancing the clock stops the
     * page from counting as open, so the next write journals it. */
    sqe_store_now(table->store);
}

/* If the clock has stood still, nothing but the callback's arrays wrote the pages, and no index
 * read them. The bulk change to a page is then taken back if no indexed field has changed. */
static SQE_NOINLINE void settle_written_pages(sqecs_batch *batch, uint32_t held, bool clock_moved)
{
    for (uint32_t c = 0; c < held; c++) {
        const sqe_column *column = &batch->query->columns[c];
        sqe_table *table = &column->component->rows;
        uint32_t number = sqe_column_page(column, batch->page_number);
        if (!column->written || !batch->pages[c])
            continue;
        if (clock_moved)
            stamp_again(table, number);
        else if ((batch->query->referring & ~batch->changed_ids) >> c & 1 &&
                 sqe_indexes_only_ids(column->component))
            sqe_table_entry(table, number)->bulk_stamp = batch->bulk_stamps[c];
    }
    batch->changed_ids = 0;
}

/* Releases the pages of the first `held` columns. `clock` is the store's before they were held. */
SQE_INLINE void release_columns(sqecs_batch *batch, uint32_t held, uint64_t clock)
{
    const sqe_query *query = batch->query;
    bool clock_moved = batch->world->store.clock != clock;
    if (SQE_UNLIKELY(clock_moved || query->referring))
        settle_written_pages(batch, held, clock_moved);
    for (uint32_t c = 0; c < held; c++) {
        sqe_table *table = &query->columns[c].component->rows;
        if (query->columns[c].written)
            table->pinned = NULL;
        sqe_page_release(&table->pool, batch->pages[c]);
    }
}

/* ---- Visiting one page ---- */

/* Delivers `selected` if it is not NULL, and otherwise `slots`. */
static sqecs_status visit_page(sqecs_batch *batch, uint32_t page_number,
                               const sqe_selection *selected, const sqe_mask *slots)
{
    uint64_t clock = batch->world->store.clock;
    sqecs_status status = SQECS_OK;
    uint32_t held = 0;
    batch->page_number = page_number;
    while (status == SQECS_OK && held < batch->query->column_count)
        status = hold_column(batch, held++);
    if (status == SQECS_OK)
        status = selected ? sqe_batch_deliver_selected(batch, selected)
                          : sqe_batch_deliver(batch, slots);
    release_columns(batch, held, clock);
    return status;
}

sqecs_status sqe_batch_visit(sqecs_batch *batch, uint32_t page_number, const sqe_mask *slots)
{
    return visit_page(batch, page_number, NULL, slots);
}

/* The directory entries of one page in the required tables, and where in each the rows start. */
typedef struct page_sources {
    sqe_entry *entries[SQECS_MAX_TERMS];
    const sqe_memo_source *starts;
} page_sources;

/* The short way to visit `count` rows that are one array in each column. The query must have no
 * optional column. */
SQE_INLINE sqecs_status visit_in_place(sqecs_batch *batch, uint32_t page_number,
                                       const page_sources *sources, uint32_t count)
{
    const sqe_query *query = batch->query;
    uint64_t clock = batch->world->store.clock;
    batch->page_number = page_number;
    batch->first = 0;
    for (uint32_t c = 0; c < query->column_count; c++) {
        const sqe_column *column = &query->columns[c];
        const sqe_page *page = NULL;
        size_t offset = 0;
        if (SQE_UNLIKELY(column->singleton)) {
            page = hold_column(batch, c) == SQECS_OK ? batch->pages[c] : NULL;
        } else {
            page = hold_page(batch, c, sources->entries[column->source], page_number);
            offset = sources->starts[column->source].offset;
        }
        if (SQE_UNLIKELY(!page)) {
            release_columns(batch, c, clock);
            return SQECS_NOMEM;
        }
        batch->arrays[column->term] = sqe_page_rows(page) + offset;
    }
    sqecs_status status = sqe_batch_call(batch, count);
    release_columns(batch, query->column_count, clock);
    return status;
}

static bool excluded_pages_are_as_in(const sqe_memo *memo, const sqe_query *query)
{
    for (uint32_t i = 0; i < query->excluded_count; i++) {
        const sqe_page *page = sqe_table_page(query->excluded[i], memo->page_number);
        uint64_t shape = memo->sources[query->required_count + i].shape;
        if (page ? !shape || sqe_page_shape(page) != shape : shape != 0)
            return false;
    }
    return true;
}

/* Returns whether the memo holds for the page, and if so fills in `sources`. */
SQE_INLINE bool memo_holds(const sqe_memo *memo, const sqe_query *query, uint32_t page_number,
                           bool may_exclude, page_sources *sources)
{
    if (!memo || memo->page_number != page_number)
        return false;
    for (uint32_t i = 0; i < query->required_count; i++) {
        sqe_entry *entry = sources->entries[i] = sqe_table_entry(query->required[i], page_number);
        if (!entry || !entry->page || sqe_page_shape(entry->page) != memo->sources[i].shape)
            return false;
    }
    sources->starts = memo->sources;
    return !(may_exclude || memo->has_excluded_page) || excluded_pages_are_as_in(memo, query);
}

/* Visits the entity at `index`, if it matches. */
SQE_INLINE sqecs_status visit_one_row(sqecs_batch *batch, uint32_t index, bool may_exclude)
{
    const sqe_query *query = batch->query;
    sqe_memo_source starts[SQECS_MAX_TERMS];
    page_sources sources;
    for (uint32_t i = 0; i < query->required_count; i++) {
        const sqe_table *table = query->required[i];
        sqe_entry *entry = sources.entries[i] = sqe_table_entry(table, sqe_page_of(index));
        const unsigned char *row =
            sqe_page_find(entry ? entry->page : NULL, sqe_slot_of(index), table->row_size);
        if (!row)
            return SQECS_OK;
        starts[i].offset = (size_t)(row - sqe_page_rows(entry->page));
    }
    for (uint32_t i = 0; may_exclude && i < query->excluded_count; i++)
        if (sqe_table_has(query->excluded[i], index))
            return SQECS_OK;
    sources.starts = starts;
    batch->ids[0] = sqe_entity_at(batch->world, index);
    batch->ids_known = true;
    return visit_in_place(batch, sqe_page_of(index), &sources, 1);
}

/* `page` is the driver's, and has at most FEW_ROWS rows. A callback may have it replaced. */
SQE_INLINE sqecs_status visit_few_rows(sqecs_batch *batch, uint32_t page_number,
                                       const sqe_page *page, bool may_exclude)
{
    uint32_t slots[FEW_ROWS];
    uint32_t count = 0;
    for (uint32_t g = 0; count < sqe_page_count(page); g++)
        for (uint64_t bits = sqe_mask_group(sqe_page_slots(page), g); bits; bits &= bits - 1)
            slots[count++] = g * SQE_GROUP_SLOTS + sqe_lowest_bit(bits);
    for (uint32_t i = 0; i < count; i++)
        SQE_TRY(visit_one_row(batch, sqe_index_at(page_number, slots[i]), may_exclude));
    return SQECS_OK;
}

/* Visits a page that has no valid memo, and records one. A parents-first query visits only roots
 * here, and the rest in sqe_batch_visit_children. */
static sqecs_status select_and_visit_page(sqecs_batch *batch, size_t nth, uint32_t page_number)
{
    sqe_mask slots;
    if (!sqe_query_select(batch->query, page_number, &slots))
        return SQECS_OK;
    if (batch->query->parents_first) {
        sqe_mask_subtract(&slots,
                          sqe_table_mask(&batch->world->entities->parents->rows, page_number));
        if (sqe_mask_equals(&slots, &sqe_no_slots))
            return SQECS_OK;
    }
    SQE_TRY(sqe_batch_visit(batch, page_number, &slots));
    return sqe_memo_record(batch, nth);
}

/* ---- The walk ---- */

/* The hardware prefetcher finds the next page only while it streams through well-filled pages. So
 * this is for sparse pages: while streaming, a software prefetch only gets in the way. */
SQE_INLINE void prefetch_pages(const sqe_query *query, uint32_t page_number)
{
    for (uint32_t i = 0; i < query->required_count; i++)
        sqe_page_prefetch(sqe_table_page(query->required[i], page_number), PREFETCHED_LINES);
}

static void touch_spare_room_of_pages(const sqe_query *query, uint32_t page_number)
{
    for (uint32_t i = 0; i < query->required_count; i++) {
        const sqe_page *page = sqe_table_page(query->required[i], page_number);
        if (page)
            sqe_page_touch_spare_room(page, query->required[i]->row_size);
    }
}

/* A callback's changes are deferred, so the answer holds until the query ends. */
static bool has_rows_to_exclude(const sqe_query *query)
{
    for (uint32_t i = 0; i < query->excluded_count; i++)
        if (query->excluded[i]->page_count)
            return true;
    return false;
}

static sqecs_status visit_pages_of(sqecs_batch *batch, const sqe_table *driver)
{
    const sqe_query *query = batch->query;
    bool may_exclude = has_rows_to_exclude(query);
    bool may_go_by_row = !query->memos && !query->has_optional;
    bool is_large = driver->page_count >= MIN_PAGES_TO_TOUCH;
    bool streaming = false;
    size_t nth = 0;
    for (sqe_page_walk walk = sqe_page_walk_of(driver); sqe_page_walk_next(&walk); nth++) {
        const sqe_memo *memo =
            query->memos && nth < query->memos->count ? query->memos->items[nth] : NULL;
        page_sources sources;
        bool has_memo = memo_holds(memo, query, walk.number, may_exclude, &sources);
        int64_t rows_before = batch->rows;
        if (has_memo && memo->selected.route == SQE_IN_ONE_ARRAY) {
            batch->slots = &memo->slots;
            batch->ids_known = false;
            SQE_TRY(visit_in_place(batch, walk.number, &sources, memo->selected.count));
        } else if (may_go_by_row && sqe_page_count(walk.page) <= FEW_ROWS) {
            SQE_TRY(visit_few_rows(batch, walk.number, walk.page, may_exclude));
        } else {
            if (!streaming)
                prefetch_pages(query, walk.number + 1);
            SQE_TRY(has_memo ? visit_page(batch, walk.number, &memo->selected, NULL)
                             : select_and_visit_page(batch, nth, walk.number));
        }
        streaming = batch->rows - rows_before > SQE_PAGE_SLOTS / 2;
        if (streaming && is_large)
            touch_spare_room_of_pages(query, walk.number);
    }
    if (query->memos)
        sqe_memos_truncate(&batch->world->memory, query->memos, nth);
    return SQECS_OK;
}

sqecs_status sqe_batch_visit_matches(sqecs_batch *batch)
{
    const sqe_query *query = batch->query;
    if (query->required_count == 0)
        return sqe_batch_visit(batch, SQE_PAGE_LIMIT, NULL);
    SQE_TRY(visit_pages_of(batch, sqe_query_driver(query)));
    return query->parents_first ? sqe_batch_visit_children(batch) : SQECS_OK;
}
