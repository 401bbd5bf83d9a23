/* Running a query: what it holds while callbacks run, and on which threads they do. */
#include "query/query.h"
#include "jobs/jobs.h"
#include "query/batch.h"
#include "query/iterator.h"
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

sqecs_status sqe_batch_open(sqecs_batch *batch, sqecs_world *world, const sqe_query *query)
{
    sqe_batch_init(batch, world, query);
    batch->scratch = world->queries->scratch;
    world->queries->scratch = (sqe_scratch){0};
    batch->scratch.count = 0;
    if (!SQE_RESERVE(&world->memory, &batch->scratch, query->fixed_scratch))
        return SQECS_NOMEM;
    batch->scratch.count = query->fixed_scratch;
    return SQECS_OK;
}

void sqe_batch_close(const sqecs_batch *batch)
{
    sqecs_world *world = batch->world;
    world->references->unchecked |= batch->wrote_dead_id;
    if (world->queries->scratch.items)
        sqe_free(&world->memory, world->queries->scratch.items);
    world->queries->scratch = batch->scratch;
}

static sqecs_status visit_on_this_thread(sqecs_world *world, const sqe_query *query,
                                         int64_t *visited)
{
    sqecs_batch batch;
    sqecs_status status = sqe_batch_open(&batch, world, query);
    if (status == SQECS_OK)
        status = sqe_batch_visit_matches(&batch);
    sqe_batch_close(&batch);
    *visited = batch.rows;
    return status;
}

void sqe_queries_free(sqecs_world *world)
{
    sqe_free(&world->memory, world->queries->scratch.items);
    sqe_child_order_free(world, &world->queries->children);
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

sqecs_status sqe_query_enter(sqecs_world *world, const sqe_query *query)
{
    if (world->deferring)
        SQE_TRY(require_columns_free(world, query));
    for (uint32_t i = 0; i < query->term_count; i++)
        sqe_component_hold(query->components[i]);
    sqe_defer_begin(world);
    return SQECS_OK;
}

sqecs_status sqe_query_leave(sqecs_world *world, const sqe_query *query, sqecs_status status)
{
    for (uint32_t i = 0; i < query->term_count; i++)
        sqe_component_release(world, query->components[i]);
    return sqe_defer_end(world, status);
}

sqecs_status sqe_query_capture_observed(sqecs_world *world, const sqe_query *query,
                                        sqe_observed_rows *before)
{
    *before = (sqe_observed_rows){.rollbacks_under_query = world->store.rollbacks_under_query};
    for (uint32_t c = 0; c < query->column_count; c++)
        if (query->columns[c].written && sqe_is_observed(world, query->columns[c].component))
            SQE_TRY(sqe_version_capture(&before->columns[c], &query->columns[c].component->rows));
    return SQECS_OK;
}

void sqe_query_notify_observers(sqecs_world *world, const sqe_query *query,
                                sqe_observed_rows *before)
{
    for (uint32_t c = 0; c < query->column_count; c++) {
        if (before->columns[c].pages &&
            world->store.rollbacks_under_query == before->rollbacks_under_query)
            sqe_observers_notify_writes(world, query->columns[c].component, &before->columns[c]);
        sqe_version_release(&before->columns[c]);
    }
}

sqecs_status sqe_query_borrow_rows(sqecs_world *world, const sqe_query *query,
                                   uint64_t *outer_start)
{
    if (query->indexes || query->parallel)
        SQE_TRY(sqe_query_begin_searches(world, query));
    *outer_start = world->store.query_start;
    world->store.query_start = world->store.clock;
    count_users(world, query, 1);
    return SQECS_OK;
}

sqecs_status sqe_query_return_rows(sqecs_world *world, const sqe_query *query, uint64_t outer_start,
                                   sqecs_status status)
{
    count_users(world, query, (uint32_t)-1);
    world->store.query_start = outer_start;
    if (query->indexes || query->parallel)
        sqe_query_end_searches(world, query);
    return status == SQECS_OK && query->referring ? sqe_references_repair(world) : status;
}

static sqecs_status run_callbacks(sqecs_world *world, const sqe_query *query, int64_t *rows)
{
    uint64_t outer_start = 0;
    int64_t visited = 0;
    uint32_t open_iterators = world->queries->open_iterators;
    SQE_TRY(sqe_query_borrow_rows(world, query, &outer_start));
    sqecs_status status = is_worth_splitting(world, query)
                              ? visit_on_all_threads(world, query, &visited)
                              : visit_on_this_thread(world, query, &visited);
    if (SQE_UNLIKELY(world->queries->open_iterators > open_iterators))
        status = sqe_iterators_abandon(world, open_iterators, status);
    *rows += sqe_query_rows_changed(query, visited);
    return sqe_query_return_rows(world, query, outer_start, status);
}

static SQE_NOINLINE sqecs_status run_observed(sqecs_world *world, const sqe_query *query,
                                              int64_t *rows)
{
    sqe_observed_rows before;
    sqecs_status status = sqe_query_capture_observed(world, query, &before);
    if (status == SQECS_OK)
        status = run_callbacks(world, query, rows);
    sqe_query_notify_observers(world, query, &before);
    return status;
}

sqecs_status sqe_query_run(sqecs_world *world, const sqe_query *query, int64_t *rows)
{
    SQE_TRY(sqe_query_enter(world, query));
    return sqe_query_leave(world, query,
                           query->observed ? run_observed(world, query, rows)
                                           : run_callbacks(world, query, rows));
}
