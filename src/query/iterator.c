/* An iterator takes the steps of sqe_query_run and sqe_batch_visit, and keeps its place in each of
 * their loops: over pages, over a page's selections, and over a selection's runs. */
#include "query/iterator.h"

#include "query/batch.h"
#include "query/query.h"

struct sqecs_iterator {
    sqecs_iterator *older;
    bool is_open;
    uint32_t deferring;  /* the world's, while nothing is nested in this query */
    uint32_t number;     /* how many older iterators are open */
    sqecs_status status; /* the query's, and `failure` has its message once the query has ended */
    sqe_error failure;

    sqe_query query;
    sqe_observed_rows observed;
    uint64_t outer_start;

    uint32_t next_page;
    bool is_among_children;
    sqe_child_walk children;
    sqe_held_pages held;
    sqe_mask remaining;  /* the page's slots that are in no selection yet */
    sqe_mask uniform;    /* the slots of the batch's selection */
    sqe_mask run_starts; /* of the selection's runs that are still to come */

    bool has_batch;
    uint32_t count;
    sqe_gathered_rows gathered[SQECS_MAX_TERMS];
    sqecs_batch batch;
};

/* ---- Moving from batch to batch ---- */

static void leave_held_page(sqecs_iterator *iterator)
{
    sqe_batch_release_pages(&iterator->batch, iterator->held);
    iterator->held.count = 0;
}

/* Holds the next page with matching slots, and puts those in `remaining`. After the last page,
 * `remaining` stays empty. */
static sqecs_status enter_next_page(sqecs_iterator *iterator)
{
    sqecs_batch *batch = &iterator->batch;
    leave_held_page(iterator);
    while (!iterator->is_among_children) {
        uint32_t number = sqe_table_next_page(sqe_query_driver(batch->query), iterator->next_page);
        if (number == SQE_PAGE_LIMIT)
            break;
        iterator->next_page = number + 1;
        if (sqe_batch_select_roots(batch, number, &iterator->remaining))
            return sqe_batch_hold_pages(batch, number, &iterator->held);
    }
    iterator->remaining = sqe_no_slots;
    if (!batch->query->parents_first)
        return SQECS_OK;
    iterator->is_among_children = true;
    SQE_TRY(sqe_child_order_catch_up(batch->world, &batch->world->queries->children));
    if (!sqe_batch_next_children(batch, &iterator->children))
        return SQECS_OK;
    iterator->remaining = iterator->children.slots;
    return sqe_batch_hold_pages(batch, iterator->children.page_number, &iterator->held);
}

static void lend_rows(sqecs_iterator *iterator, uint32_t count)
{
    iterator->has_batch = true;
    iterator->count = count;
    sqe_batch_lend(&iterator->batch, count);
}

static void lend_next_run(sqecs_iterator *iterator)
{
    sqecs_batch *batch = &iterator->batch;
    uint32_t slot = sqe_mask_next(&iterator->run_starts, 0);
    sqe_mask_remove(&iterator->run_starts, slot);
    uint32_t end = sqe_mask_next(&iterator->run_starts, slot);
    sqe_batch_point_arrays(batch, batch->selected.present, slot);
    batch->first = sqe_mask_rank(&iterator->uniform, slot);
    lend_rows(iterator, (end < SQE_PAGE_SLOTS ? sqe_mask_rank(&iterator->uniform, end)
                                              : batch->selected.count) -
                            batch->first);
}

static sqecs_status lend_next_selection(sqecs_iterator *iterator)
{
    sqecs_batch *batch = &iterator->batch;
    const sqe_selection *selected = &batch->selected;
    sqe_batch_select_next(batch, &iterator->remaining, &iterator->uniform);
    sqe_batch_start_selection(batch, selected);
    if (selected->route == SQE_GATHERED) {
        SQE_TRY(sqe_batch_gather(batch, selected, iterator->gathered));
        lend_rows(iterator, selected->count);
        return SQECS_OK;
    }
    if (selected->route == SQE_IN_RUNS)
        sqe_batch_find_runs(batch, selected, &iterator->run_starts);
    sqe_mask_add(&iterator->run_starts, selected->first);
    lend_next_run(iterator);
    return SQECS_OK;
}

/* A query that requires no component has one batch, with no entities. */
static sqecs_status lend_singletons_once(sqecs_iterator *iterator)
{
    sqecs_batch *batch = &iterator->batch;
    if (iterator->next_page == SQE_PAGE_LIMIT)
        return SQECS_OK;
    iterator->next_page = SQE_PAGE_LIMIT;
    SQE_TRY(sqe_batch_hold_pages(batch, SQE_PAGE_LIMIT, &iterator->held));
    batch->selected = (sqe_selection){.slots = &sqe_no_slots};
    sqe_batch_start_selection(batch, &batch->selected);
    lend_rows(iterator, 0);
    return SQECS_OK;
}

/* Leaves `has_batch` false after the last batch. */
static sqecs_status lend_next_batch(sqecs_iterator *iterator)
{
    if (!iterator->query.required_count)
        return lend_singletons_once(iterator);
    if (!sqe_mask_equals(&iterator->run_starts, &sqe_no_slots)) {
        lend_next_run(iterator);
        return SQECS_OK;
    }
    if (sqe_mask_equals(&iterator->remaining, &sqe_no_slots))
        SQE_TRY(enter_next_page(iterator));
    return sqe_mask_equals(&iterator->remaining, &sqe_no_slots) ? SQECS_OK
                                                                : lend_next_selection(iterator);
}

/* Also notices a rollback since the iterator was opened. */
static sqecs_status take_batch_back(sqecs_iterator *iterator)
{
    sqecs_batch *batch = &iterator->batch;
    if (!iterator->has_batch)
        return sqe_batch_outcome(batch, SQECS_OK, 0);
    iterator->has_batch = false;
    sqecs_status status = sqe_batch_take_back(batch, iterator->count, SQECS_OK, 0);
    if (batch->selected.route == SQE_GATHERED)
        sqe_batch_scatter(batch, &batch->selected, iterator->gathered);
    return status;
}

/* ---- Beginning and ending ---- */

static sqecs_status borrow_for_iterator(sqecs_world *world, sqecs_iterator *iterator)
{
    SQE_TRY(sqe_batch_open(&iterator->batch, world, &iterator->query));
    SQE_TRY(sqe_query_capture_observed(world, &iterator->query, &iterator->observed));
    return sqe_query_borrow_rows(world, &iterator->query, &iterator->outer_start);
}

static sqecs_status leave_iterated_query(sqecs_iterator *iterator, sqecs_status status)
{
    sqe_query_notify_observers(iterator->batch.world, &iterator->query, &iterator->observed);
    return sqe_query_leave(iterator->batch.world, &iterator->query, status);
}

static sqecs_status begin_iterating(sqecs_world *world, const sqecs_query_desc *desc,
                                    sqecs_iterator *iterator)
{
    SQE_TRY(sqe_query_compile(world, desc, &iterator->query));
    SQE_TRY(sqe_query_enter(world, &iterator->query));
    sqecs_status status = borrow_for_iterator(world, iterator);
    if (status == SQECS_OK)
        return SQECS_OK;
    sqe_batch_close(&iterator->batch);
    return leave_iterated_query(iterator, status);
}

sqecs_status sqe_iterator_open(sqecs_world *world, const sqecs_query_desc *desc,
                               sqecs_iterator **iterator)
{
    sqecs_iterator *made = sqe_alloc(&world->memory, sizeof *made);
    if (!made)
        return SQECS_NOMEM;
    memset(made, 0, offsetof(sqecs_iterator, gathered));
    sqecs_status status = begin_iterating(world, desc, made);
    if (status != SQECS_OK) {
        sqe_free(&world->memory, made);
        return status;
    }
    made->is_open = true;
    made->deferring = world->deferring;
    made->number = world->queries->open_iterators++;
    made->older = world->queries->iterators;
    *iterator = world->queries->iterators = made;
    return SQECS_OK;
}

/* Ends the query, which must be the innermost. Keeps its first failure in the iterator. */
static void end_iterating(sqecs_iterator *iterator, sqecs_status status)
{
    sqecs_world *world = iterator->batch.world;
    sqe_error first_failure = world->error;
    sqecs_status taken_back = take_batch_back(iterator);
    if (status == SQECS_OK)
        status = taken_back;
    else
        world->error = first_failure;
    leave_held_page(iterator);
    sqe_batch_close(&iterator->batch);
    iterator->is_open = false;
    world->queries->open_iterators--;
    status = sqe_query_return_rows(world, &iterator->query, iterator->outer_start, status);
    status = leave_iterated_query(iterator, status);
    if (iterator->status == SQECS_OK && (iterator->status = status) != SQECS_OK)
        iterator->failure = world->error;
}

sqecs_status sqe_iterators_abandon(sqecs_world *world, uint32_t kept, sqecs_status status)
{
    for (sqecs_iterator *newest = world->queries->iterators;
         newest && world->queries->open_iterators > kept; newest = newest->older) {
        if (!newest->is_open)
            continue;
        if (status == SQECS_OK)
            status = SQE_REFUSE(world, SQECS_INVALID,
                                "an iterator was left open: call sqecs_iterator_close before the "
                                "loop or callback around it ends");
        end_iterating(newest, status);
    }
    return status;
}

/* Whether a callback is running that began after the iterator was opened. */
static bool has_callback_inside(const sqecs_iterator *iterator)
{
    const sqecs_world *world = iterator->batch.world;
    uint32_t newer = world->queries->open_iterators - iterator->number - 1;
    return world->deferring > iterator->deferring + newer;
}

bool sqe_iterator_next(sqecs_iterator *iterator, size_t *count)
{
    sqecs_world *world = iterator->batch.world;
    if (!iterator->is_open || iterator->status != SQECS_OK)
        return false;
    if (has_callback_inside(iterator) || world->queries->open_iterators > iterator->number + 1) {
        iterator->status = SQE_FAIL(&iterator->failure, SQECS_BUSY,
                                    "an iterator can't advance until the iterators and callbacks "
                                    "inside its loop have ended");
        return false;
    }
    sqecs_status status = take_batch_back(iterator);
    if (status == SQECS_OK)
        status = lend_next_batch(iterator);
    if (iterator->has_batch)
        *count = iterator->count;
    else
        end_iterating(iterator, status);
    return iterator->has_batch;
}

sqecs_batch *sqe_iterator_batch(const sqecs_iterator *iterator)
{
    return iterator && iterator->has_batch ? (sqecs_batch *)&iterator->batch : NULL;
}

static void free_iterator(sqecs_world *world, sqecs_iterator *iterator)
{
    sqecs_iterator **link = &world->queries->iterators;
    while (*link != iterator)
        link = &(*link)->older;
    *link = iterator->older;
    sqe_free(&world->memory, iterator);
}

sqecs_status sqe_iterator_close(sqecs_iterator *iterator)
{
    sqecs_world *world = iterator->batch.world;
    if (iterator->is_open && has_callback_inside(iterator))
        return SQE_REFUSE(world, SQECS_BUSY,
                          "an iterator can't be closed from a callback inside its loop");
    if (iterator->is_open)
        end_iterating(iterator, sqe_iterators_abandon(world, iterator->number + 1, SQECS_OK));
    sqecs_status status = iterator->status;
    if (status != SQECS_OK)
        sqe_error_set(&world->error, "%s", iterator->failure.message);
    free_iterator(world, iterator);
    return status;
}

void sqe_iterators_free(sqecs_world *world)
{
    sqe_iterators_abandon(world, 0, SQECS_OK);
    while (world->queries->iterators)
        free_iterator(world, world->queries->iterators);
}
