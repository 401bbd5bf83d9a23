/* The walk of a query over its pages, on the world's thread.
 *
 * sqe_batch_visit can visit any page, but takes as long as a simple callback does for a hundred
 * rows. So a plain query has three short ways: by a memo that has at most one column to gather, by
 * looking up the rows of an entity that is alone in its page, and by taking whole pages that have
 * the same slots. */
#include "query/memo.h"

enum {
    PREFETCHED_LINES = 8,
    /* A table with fewer pages fits the cache, so sqe_page_touch_spare_room gains nothing. */
    MIN_PAGES_TO_TOUCH = 256
};

typedef struct query_walk {
    sqecs_batch *batch;
    sqe_loan loan;  /* of the required tables, for the short ways */
    uint64_t clock; /* the store's, and the serial of the world's error, before the last call */
    uint32_t serial;
    sqe_mask slots; /* of the whole pages that are being visited */
    bool may_exclude;
    bool is_large;
    bool is_streaming; /* the last page had many matching rows */
} query_walk;

/* Returns the memo that the query's `nth` page had, if that was the page with this number. */
SQE_INLINE sqe_memo *memo_at(const sqe_query *query, size_t nth, uint32_t page_number)
{
    sqe_memo *memo = nth < query->memos->count ? query->memos->items[nth] : NULL;
    return memo && memo->page_number == page_number ? memo : NULL;
}

/* ---- The short ways. `required_count` is the query's, as a constant where it is small. ---- */

/* Opens the page of a required table if it is written. It stays pinned until the next visit. */
SQE_INLINE bool open_if_written(const sqe_query *query, uint32_t i, const sqe_entry *entry,
                                uint32_t page_number, uint64_t clock)
{
    sqe_table *table = (sqe_table *)query->required[i];
    if (!(query->written_required >> i & 1))
        return true;
    if (SQE_UNLIKELY(entry->stamp != clock) && !sqe_table_open_slow(table, page_number))
        return false;
    table->pinned = entry->page;
    return true;
}

static void unpin_pages(const sqe_query *query)
{
    for (uint32_t written = query->written_required; written; written &= written - 1)
        ((sqe_table *)query->required[sqe_lowest_bit(written)])->pinned = NULL;
}

static SQE_NOINLINE sqecs_status end_eventful_call(query_walk *walk, sqecs_status status)
{
    sqecs_batch *batch = walk->batch;
    const sqe_query *query = batch->query;
    uint32_t written = batch->world->store.clock != walk->clock ? query->written_required : 0;
    for (; written; written &= written - 1)
        sqe_stamp_pinned_page((sqe_table *)query->required[sqe_lowest_bit(written)],
                              batch->page_number);
    unpin_pages(query);
    sqe_loan_settle(&walk->loan);
    return sqe_batch_outcome(batch, status, walk->serial);
}

/* Calls the callback with the arrays that the caller has set. Pass the result to end_call. */
SQE_INLINE sqecs_status begin_call(query_walk *walk, uint32_t page_number, uint32_t count)
{
    sqecs_batch *batch = walk->batch;
    walk->serial = batch->world->error.serial;
    batch->page_number = walk->loan.page_number = page_number;
    batch->rows += count;
    return batch->query->callback(batch, count, batch->arrays, batch->query->context);
}

SQE_INLINE sqecs_status end_call(query_walk *walk, sqecs_status status)
{
    const sqecs_batch *batch = walk->batch;
    if (SQE_LIKELY(status == SQECS_OK && batch->world->store.clock == walk->clock &&
                   !batch->guest.had_forbidden_get))
        return SQECS_OK;
    return end_eventful_call(walk, status);
}

/* Opens the memo's pages, and points each array at the first row that it selects. */
SQE_INLINE bool open_as_in_memo(query_walk *walk, uint32_t required_count, const sqe_memo *memo)
{
    sqecs_batch *batch = walk->batch;
    const sqe_query *query = batch->query;
    uint64_t clock = walk->clock = batch->world->store.clock;
    for (uint32_t i = 0; i < required_count; i++) {
        const sqe_memo_source *source = &memo->sources[i];
        if (!open_if_written(query, i, source->entry, memo->page_number, clock))
            return false;
        batch->arrays[query->required_terms[i]] =
            sqe_page_rows(source->entry->page) + source->offset;
    }
    batch->slots = &memo->slots;
    batch->first = 0;
    batch->ids_known = false;
    return true;
}

/* Calls the callback after open_as_in_memo, with the memo's `lone_source` gathered. `next` is the
 * memo of the next page, or NULL. */
SQE_INLINE sqecs_status call_with_one_gathered(query_walk *walk, const sqe_memo *memo,
                                               const sqe_memo *next)
{
    sqecs_batch *batch = walk->batch;
    const sqe_query *query = batch->query;
    const sqe_selection *selected = &memo->selected;
    const sqe_column *column = &query->columns[sqe_lowest_bit(selected->fragmented)];
    if (!SQE_RESERVE(&batch->world->memory, &batch->scratch,
                     (size_t)selected->count * column->row_size + SQECS_MAX_ALIGNMENT))
        return SQECS_NOMEM;
    sqe_gathered_rows gathered = {memo->page_number,
                                  selected->count,
                                  memo->sources[memo->lone_source].entry->page,
                                  &memo->slots,
                                  selected->positions,
                                  sqe_align_pointer(batch->scratch.items, SQECS_MAX_ALIGNMENT)};
    batch->arrays[column->term] = gathered.rows;
    sqe_rows_ahead ahead = {.rows = gathered.rows};
    const sqe_page *next_page = next && next->lone_source == memo->lone_source
                                    ? next->sources[memo->lone_source].entry->page
                                    : NULL;
    if (next_page)
        ahead = (sqe_rows_ahead){sqe_page_rows(next_page), next->selected.positions,
                                 next->selected.count, 0};
    sqe_rows_ahead in_place;
    sqe_page_gather_at(
        gathered.page, gathered.positions, gathered.count, column->row_size, gathered.rows,
        column->written ? sqe_batch_rows_in_place(batch, selected, &in_place) : &ahead);
    if (!column->written)
        return end_call(walk, begin_call(walk, memo->page_number, gathered.count));
    sqe_component_set_gathered(column->component, &gathered);
    sqecs_status status = begin_call(walk, memo->page_number, gathered.count);
    sqe_page_scatter_at(gathered.page, gathered.positions, gathered.count, column->row_size,
                        gathered.rows, &ahead);
    sqe_component_set_gathered(column->component, NULL);
    return end_call(walk, status);
}

/* Visits the entity at `index`, if it matches. */
SQE_INLINE sqecs_status visit_one_row(query_walk *walk, uint32_t required_count, uint32_t index)
{
    sqecs_batch *batch = walk->batch;
    const sqe_query *query = batch->query;
    uint32_t number = sqe_page_of(index);
    uint64_t clock = walk->clock = batch->world->store.clock;
    const sqe_leaf *leaves[SQECS_MAX_TERMS];
    const void *rows[SQECS_MAX_TERMS];
    for (uint32_t i = 0; i < required_count; i++)
        if (!(leaves[i] = sqe_table_leaf(query->required[i], number)) ||
            !(rows[i] = sqe_leaf_row(leaves[i], index, query->required[i]->row_size)))
            return SQECS_OK;
    for (uint32_t i = 0; walk->may_exclude && i < query->excluded_count; i++)
        if (sqe_table_has(query->excluded[i], index))
            return SQECS_OK;
    for (uint32_t i = 0; i < required_count; i++) {
        const sqe_entry *entry = sqe_leaf_entry(leaves[i], number);
        const sqe_page *before = entry->page;
        if (!open_if_written(query, i, entry, number, clock))
            return SQECS_NOMEM;
        batch->arrays[query->required_terms[i]] =
            (void *)(SQE_LIKELY(entry->page == before) ? rows[i]
                                                       : sqe_table_row(query->required[i], index));
    }
    batch->slots = NULL;
    batch->only_index = index;
    return end_call(walk, begin_call(walk, number, 1));
}

/* Whether every row of the required tables' pages matches, and each page's rows are one array. */
SQE_INLINE bool whole_pages_match(const query_walk *walk, uint32_t required_count,
                                  uint32_t page_number, const sqe_page *driving)
{
    const sqe_query *query = walk->batch->query;
    for (uint32_t i = 0; i < required_count; i++) {
        const sqe_page *page = sqe_table_page(query->required[i], page_number);
        if (!page || sqe_page_count(page) != sqe_page_count(driving) ||
            (query->required[i]->row_size && !sqe_page_is_packed(page)) ||
            (sqe_page_count(page) < SQE_PAGE_SLOTS &&
             !sqe_mask_equals(sqe_page_slots(page), sqe_page_slots(driving))))
            return false;
    }
    for (uint32_t i = 0; walk->may_exclude && i < query->excluded_count; i++)
        if (sqe_table_page(query->excluded[i], page_number))
            return false;
    return true;
}

SQE_INLINE sqecs_status visit_whole_pages(query_walk *walk, uint32_t required_count,
                                          uint32_t page_number)
{
    sqecs_batch *batch = walk->batch;
    const sqe_query *query = batch->query;
    uint64_t clock = walk->clock = batch->world->store.clock;
    for (uint32_t i = 0; i < required_count; i++) {
        const sqe_entry *entry = sqe_table_entry(query->required[i], page_number);
        if (!open_if_written(query, i, entry, page_number, clock))
            return SQECS_NOMEM;
        batch->arrays[query->required_terms[i]] = sqe_page_rows(entry->page);
    }
    const sqe_page *first = sqe_table_page(query->required[0], page_number);
    walk->slots = *sqe_page_slots(first);
    batch->slots = &walk->slots;
    batch->first = 0;
    batch->ids_known = false;
    return end_call(walk, begin_call(walk, page_number, sqe_page_count(first)));
}

/* ---- The long way ---- */

/* The hardware prefetcher finds the next page only while it streams through well-filled pages. So
 * this is for sparse pages: while streaming, a software prefetch only gets in the way. */
static void prefetch_pages(const sqe_query *query, uint32_t page_number)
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

/* Visits a page that has no valid memo, and records one. A parents-first query visits only roots
 * here, and the rest in sqe_batch_visit_children. */
static sqecs_status select_and_visit_page(sqecs_batch *batch, size_t nth, uint32_t page_number)
{
    sqe_mask slots;
    if (!sqe_batch_select_roots(batch, page_number, &slots))
        return SQECS_OK;
    SQE_TRY(sqe_batch_visit(batch, page_number, &slots, NULL));
    return sqe_memo_record(batch, nth);
}

/* `memo` is one that holds, or NULL. */
static SQE_NOINLINE sqecs_status visit_any_page(query_walk *walk, size_t nth, uint32_t page_number,
                                                const sqe_memo *memo)
{
    sqecs_batch *batch = walk->batch;
    int64_t rows_before = batch->rows;
    walk->loan.page_number = SQE_PAGE_LIMIT;
    const sqe_memo *next =
        batch->query->memos ? memo_at(batch->query, nth + 1, page_number + 1) : NULL;
    batch->next_selected = next ? &next->selected : NULL;
    if (!walk->is_streaming && !batch->next_selected)
        prefetch_pages(batch->query, page_number + 1);
    SQE_TRY(memo ? sqe_batch_visit(batch, page_number, NULL, &memo->selected)
                 : select_and_visit_page(batch, nth, page_number));
    walk->is_streaming = batch->rows - rows_before > SQE_PAGE_SLOTS / 2;
    if (walk->is_streaming && walk->is_large)
        touch_spare_room_of_pages(batch->query, page_number);
    return SQECS_OK;
}

/* ---- The walk ---- */

SQE_INLINE bool all_have_page(const sqe_query *query, uint32_t required_count, uint32_t page_number)
{
    for (uint32_t i = 0; i < required_count; i++)
        if (!sqe_table_page(query->required[i], page_number))
            return false;
    return true;
}

SQE_INLINE sqecs_status walk_with_memos(query_walk *walk, const sqe_table *driver,
                                        uint32_t required_count)
{
    const sqe_query *query = walk->batch->query;
    size_t nth = 0;
    for (sqe_page_walk pages = sqe_page_walk_of(driver); sqe_page_walk_next(&pages); nth++) {
        sqe_memo *memo = memo_at(query, nth, pages.number);
        if (!sqe_memo_holds(memo, query, required_count, walk->may_exclude)) {
            if (all_have_page(query, required_count, pages.number))
                SQE_TRY(visit_any_page(walk, nth, pages.number, NULL));
        } else if (!memo->takes_short_way) {
            SQE_TRY(visit_any_page(walk, nth, pages.number, memo));
        } else if (!open_as_in_memo(walk, required_count, memo)) {
            return SQECS_NOMEM;
        } else if (memo->selected.fragmented) {
            SQE_TRY(call_with_one_gathered(walk, memo, memo_at(query, nth + 1, pages.number + 1)));
        } else {
            SQE_TRY(end_call(walk, begin_call(walk, pages.number, memo->selected.count)));
            if (memo->selected.count > SQE_PAGE_SLOTS / 2 && walk->is_large)
                touch_spare_room_of_pages(query, pages.number);
        }
    }
    sqe_memos_truncate(&walk->batch->world->memory, query->memos, nth);
    return SQECS_OK;
}

SQE_INLINE sqecs_status walk_without_memos(query_walk *walk, const sqe_table *driver,
                                           uint32_t required_count)
{
    const sqe_query *query = walk->batch->query;
    for (sqe_page_walk pages = sqe_page_walk_of(driver); sqe_page_walk_next(&pages);) {
        uint32_t count = sqe_page_count(pages.page);
        if (count == 1 && query->is_plain) {
            SQE_TRY(visit_one_row(walk, required_count,
                                  sqe_index_at(pages.number, sqe_page_only_slot(pages.page))));
        } else if (query->is_plain &&
                   whole_pages_match(walk, required_count, pages.number, pages.page)) {
            SQE_TRY(visit_whole_pages(walk, required_count, pages.number));
            if (count > SQE_PAGE_SLOTS / 2 && walk->is_large)
                touch_spare_room_of_pages(query, pages.number);
        } else if (all_have_page(query, required_count, pages.number)) {
            SQE_TRY(visit_any_page(walk, 0, pages.number, NULL));
        }
    }
    return SQECS_OK;
}

SQE_INLINE sqecs_status walk_pages(query_walk *walk, const sqe_table *driver,
                                   uint32_t required_count)
{
    return walk->batch->query->memos ? walk_with_memos(walk, driver, required_count)
                                     : walk_without_memos(walk, driver, required_count);
}

static sqecs_status walk_pages_of(query_walk *walk, const sqe_table *driver)
{
    switch (walk->batch->query->required_count) {
    case 1:
        return walk_pages(walk, driver, 1);
    case 2:
        return walk_pages(walk, driver, 2);
    case 3:
        return walk_pages(walk, driver, 3);
    default:
        return walk_pages(walk, driver, walk->batch->query->required_count);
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

/* The singletons of a plain query are only read, so they are held once for all pages. */
static sqecs_status walk_holding_singletons(query_walk *walk, const sqe_table *driver)
{
    const sqe_query *query = walk->batch->query;
    sqe_column_set singletons = query->is_plain ? query->singletons : 0;
    sqe_page *held[SQECS_MAX_TERMS];
    for (sqe_column_set set = singletons; set; set &= set - 1) {
        const sqe_column *column = &query->columns[sqe_lowest_bit(set)];
        sqe_page *page = sqe_table_entry(&column->component->rows, 0)->page;
        held[sqe_lowest_bit(set)] = page;
        sqe_page_hold(page);
        walk->batch->arrays[column->term] = sqe_page_row(page, 0, column->row_size);
    }
    sqecs_status status = walk_pages_of(walk, driver);
    for (sqe_column_set set = singletons; set; set &= set - 1)
        sqe_page_release(&query->columns[sqe_lowest_bit(set)].component->rows.pool,
                         held[sqe_lowest_bit(set)]);
    return status;
}

sqecs_status sqe_batch_visit_matches(sqecs_batch *batch)
{
    const sqe_query *query = batch->query;
    if (query->required_count == 0)
        return sqe_batch_visit(batch, SQE_PAGE_LIMIT, NULL, NULL);
    sqe_store *store = &batch->world->store;
    const sqe_table *driver = sqe_query_driver(query);
    query_walk walk;
    walk.batch = batch;
    walk.may_exclude = has_rows_to_exclude(query);
    walk.is_large = driver->page_count >= MIN_PAGES_TO_TOUCH;
    walk.is_streaming = false;
    sqe_loan_begin(store, &walk.loan, query->required, query->required_count);
    sqecs_status status = walk_holding_singletons(&walk, driver);
    sqe_loan_end(store, &walk.loan);
    unpin_pages(query);
    batch->next_selected = NULL;
    return status == SQECS_OK && query->parents_first ? sqe_batch_visit_children(batch) : status;
}
