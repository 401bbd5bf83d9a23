/* Running a query: what it holds while callbacks run, and the walk over the pages. */
#include "query/query.h"
#include "jobs/jobs.h"
#include "query/memo.h"
#include "query/searches.h"
#include "query/split.h"
#include "world/defer.h"
#include "world/entity.h"
#include "world/index.h"
#include "world/observers.h"
#include "world/references.h"
#include "world/running.h"

/* Nesting is limited because each running query keeps a large sqecs_batch on the stack. */
enum {
    MAX_NESTED_CALLBACKS = 16
};

enum {
    PREFETCHED_LINES = 8,
    /* A table with fewer pages fits the cache, so sqe_page_touch_spare_room gains nothing. */
    MIN_PAGES_TO_TOUCH = 256
};

/* Opens a column's page and takes a reference, since the callback may roll the table back. */
SQE_INLINE sqecs_status hold_column(sqecs_batch *batch, uint32_t c)
{
    const sqe_column *column = &batch->query->columns[c];
    SQE_TRY(
        sqe_column_open(column, batch->page_number, batch->world->borrowed == 1, &batch->pages[c]));
    sqe_page *page = batch->pages[c];
    if (page)
        sqe_page_hold(page);
    if (column->written)
        column->component->rows.pinned = page;
    return SQECS_OK;
}

/* Stamps a pinned page again. An index may have caught up during the callback, and would otherwise
 * miss the writes that the callback made after that. */
static SQE_NOINLINE void stamp_again(sqecs_batch *batch, const sqe_column *column)
{
    sqe_table *table = &column->component->rows;
    uint32_t number = sqe_column_page(column, batch->page_number);
    if (sqe_table_page(table, number) != table->pinned)
        return;
    sqe_table_note_bulk(table, sqe_table_open_slow(table, number));
    /* A mark that began during the callback has no copy of the page. Advancing the clock stops the
     * page from counting as open, so the next write journals it. */
    sqe_store_now(table->store);
}

SQE_INLINE void release_column(sqecs_batch *batch, uint32_t c, bool clock_moved)
{
    const sqe_column *column = &batch->query->columns[c];
    sqe_page *page = batch->pages[c];
    if (!page)
        return;
    if (column->written) {
        if (SQE_UNLIKELY(clock_moved))
            stamp_again(batch, column);
        column->component->rows.pinned = NULL;
    }
    sqe_page_release(&column->component->rows.pool, page);
}

/* Delivers the memo's selection if there is one, else `slots`. */
SQE_INLINE sqecs_status visit_page(sqecs_batch *batch, uint32_t page_number, const sqe_memo *memo,
                                   const sqe_mask *slots)
{
    const sqe_store *store = &batch->world->store;
    uint64_t clock = store->clock;
    sqecs_status status = SQECS_OK;
    uint32_t held = 0;
    batch->page_number = page_number;
    while (status == SQECS_OK && held < batch->query->column_count)
        status = hold_column(batch, held++);
    if (status == SQECS_OK)
        status = memo ? sqe_batch_deliver_selected(batch, &memo->selected)
                      : sqe_batch_deliver(batch, slots);
    for (uint32_t c = 0; c < held; c++)
        release_column(batch, c, store->clock != clock);
    return status;
}

sqecs_status sqe_batch_visit(sqecs_batch *batch, uint32_t page_number, const sqe_mask *slots)
{
    return visit_page(batch, page_number, NULL, slots);
}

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

static sqecs_status visit_matches(sqecs_batch *batch)
{
    const sqe_query *query = batch->query;
    if (query->required_count == 0)
        return sqe_batch_visit(batch, SQE_PAGE_LIMIT, NULL);
    const sqe_table *driver = sqe_query_driver(query);
    size_t nth = 0;
    bool streaming = false;
    SQE_EACH_PAGE (number, driver) {
        if (!streaming)
            prefetch_pages(query, number + 1);
        int64_t rows_before = batch->rows;
        const sqe_memo *memo = sqe_memo_find(query, nth, number);
        SQE_TRY(memo ? visit_page(batch, number, memo, NULL)
                     : select_and_visit_page(batch, nth, number));
        streaming = batch->rows - rows_before > SQE_PAGE_SLOTS / 2;
        if (streaming && driver->page_count >= MIN_PAGES_TO_TOUCH)
            touch_spare_room_of_pages(query, number);
        nth++;
    }
    return query->parents_first ? sqe_batch_visit_children(batch) : SQECS_OK;
}

static sqecs_status require_columns_free(sqecs_world *world, const sqe_query *query)
{
    if (world->deferring >= MAX_NESTED_CALLBACKS)
        return SQE_REFUSE(world, SQECS_LIMIT, "queries nest at most %d deep", MAX_NESTED_CALLBACKS);
    for (uint32_t c = 0; c < query->column_count; c++) {
        const sqe_component *component = query->columns[c].component;
        if (query->columns[c].written && (component->readers || component->writers))
            return SQE_REFUSE(world, SQECS_BUSY,
                              "%s is in use by a running query or observer, so another query "
                              "cannot write it",
                              component->name);
        sqe_component_write_back(component);
    }
    return SQECS_OK;
}

/* Adds `change`, which is 1 or -1, to the counts of readers and writers of the query's components.
 * Parent columns are copies, and need no protection. A frozen index borrows the rows too, so that
 * its members stay alive. */
static void count_users(sqecs_world *world, const sqe_query *query, uint32_t change)
{
    for (uint32_t c = 0; c < query->column_count; c++) {
        const sqe_column *column = &query->columns[c];
        if (column->written)
            column->component->writers += change;
        else if (!column->of_parent)
            column->component->readers += change;
    }
    if (query->required_count || query->column_count || query->indexes)
        world->borrowed += change;
}

static sqecs_status visit_on_this_thread(sqecs_world *world, const sqe_query *query,
                                         int64_t *visited)
{
    sqecs_batch batch;
    sqe_batch_init(&batch, world, query);
    batch.scratch = world->queries->scratch;
    world->queries->scratch = (sqe_scratch){0};
    sqecs_status status = visit_matches(&batch);
    if (world->queries->scratch.items)
        sqe_free(&world->memory, world->queries->scratch.items);
    world->queries->scratch = batch.scratch;
    *visited = batch.rows;
    return status;
}

void sqe_queries_free(sqecs_world *world)
{
    sqe_free(&world->memory, world->queries->scratch.items);
}

static bool is_worth_splitting(const sqecs_world *world, const sqe_query *query)
{
    if (!query->parallel || query->parents_first || !query->required_count ||
        sqe_jobs_workers(world) == 1 || sqe_search_may_write_back(world))
        return false;
    const sqe_table *driver = sqe_query_driver(query);
    return driver->page_count > 1 &&
           (world->running->last_duration == SQE_DURATION_LONG || driver->count > SQE_PAGE_SLOTS);
}

/* Falls back to this thread alone, which needs less memory, if the split cannot begin. */
static sqecs_status visit_on_all_threads(sqecs_world *world, const sqe_query *query,
                                         int64_t *visited)
{
    sqe_split split;
    if (sqe_split_begin(world, query, &split) != SQECS_OK) {
        sqe_store_trim(&world->store);
        return visit_on_this_thread(world, query, visited);
    }
    sqe_jobs_run(world, split.pages.count, sqe_split_work, &split);
    return sqe_split_end(&split, visited);
}

static sqecs_status run_callbacks(sqecs_world *world, const sqe_query *query, int64_t *rows)
{
    bool may_freeze = query->indexes || query->parallel;
    if (may_freeze)
        SQE_TRY(sqe_query_begin_searches(world, query));
    int64_t visited = 0;
    uint64_t outer_start = world->store.query_start;
    world->store.query_start = world->store.clock;
    count_users(world, query, 1);
    sqecs_status status = is_worth_splitting(world, query)
                              ? visit_on_all_threads(world, query, &visited)
                              : visit_on_this_thread(world, query, &visited);
    count_users(world, query, (uint32_t)-1);
    world->store.query_start = outer_start;
    if (may_freeze)
        sqe_query_end_searches(world, query);
    *rows += sqe_query_rows_changed(query, visited);
    if (!query->writes_references)
        return status;
    world->references->unchecked = true;
    return status == SQECS_OK ? sqe_references_repair(world) : status;
}

/* Runs the query, and notifies observers of the rows that differ from a version captured before. */
static SQE_NOINLINE sqecs_status run_observed(sqecs_world *world, const sqe_query *query,
                                              int64_t *rows)
{
    sqe_version before[SQECS_MAX_TERMS] = {0};
    sqecs_status status = SQECS_OK;
    for (uint32_t c = 0; status == SQECS_OK && c < query->column_count; c++)
        if (query->columns[c].written && sqe_is_observed(world, query->columns[c].component))
            status = sqe_version_capture(&before[c], &query->columns[c].component->rows);
    uint64_t rollbacks_under_query = world->store.rollbacks_under_query;
    if (status == SQECS_OK)
        status = run_callbacks(world, query, rows);
    for (uint32_t c = 0; c < query->column_count; c++) {
        if (before[c].pages && world->store.rollbacks_under_query == rollbacks_under_query)
            sqe_observers_notify_writes(world, query->columns[c].component, &before[c]);
        sqe_version_release(&before[c]);
    }
    return status;
}

sqecs_status sqe_query_run(sqecs_world *world, const sqe_query *query, int64_t *rows)
{
    if (world->deferring)
        SQE_TRY(require_columns_free(world, query));
    for (uint32_t i = 0; i < query->term_count; i++)
        sqe_component_hold(query->components[i]);
    sqe_defer_begin(world);
    sqecs_status status =
        query->observed ? run_observed(world, query, rows) : run_callbacks(world, query, rows);
    for (uint32_t i = 0; i < query->term_count; i++)
        sqe_component_release(world, query->components[i]);
    return sqe_defer_end(world, status);
}
