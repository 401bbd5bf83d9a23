/* The course of a run: fetch and tally what the statement reads, compute, then change the world. */
#include "native/run.h"

#include "world/index.h"

static sqecs_status start_run(sqecs_world *world, sqe_plan *plan)
{
    const sqe_table *disabled = &world->disabled->rows;
    plan->world = world;
    plan->hidden = world->running.hides_disabled && disabled->count ? disabled : NULL;
    plan->status = SQECS_OK;
    plan->odd = world->borrowed > 0;
    /* A dead id gets in through a C pointer, or comes back when its repair is undone. */
    bool suspect = world->references_unchecked || plan->rollbacks_seen != world->store.rollbacks;
    if (!plan->odd && plan->trusts_references && suspect) {
        SQE_TRY(sqe_references_catch_up(world));
        plan->rollbacks_seen = world->store.rollbacks;
        plan->odd = world->references_dangle;
    }
    for (sqe_feed *feed = plan->feeds; feed && !plan->odd; feed = feed->next)
        SQE_TRY(sqe_feed_fetch(plan, feed));
    for (sqe_tally *tally = plan->tallies; tally && !plan->odd; tally = tally->next)
        SQE_TRY(sqe_tally_fill(plan, tally));
    plan->record_count = 0;
    return SQECS_OK;
}

/* ---- UPDATE ---- */

bool sqe_native_footprint(const sqe_plan *plan, sqe_footprint *footprint)
{
    *footprint = plan->footprint;
    return footprint->write_count > 0;
}

static sqecs_status begin_update(sqecs_world *world, sqe_plan *plan, bool allocates)
{
    plan->allocates = allocates;
    SQE_TRY(start_run(world, plan));
    sqecs_status status = sqe_update_begin(plan);
    if (status != SQECS_OK)
        sqe_update_discard(plan);
    return status;
}

sqecs_status sqe_native_begin(sqecs_world *world, sqe_plan *plan, size_t *items)
{
    SQE_TRY(begin_update(world, plan, false));
    *items = plan->pieces.count;
    return SQECS_OK;
}

void sqe_native_work(sqe_plan *plan, size_t item, uint32_t worker)
{
    sqe_update_work(plan, item, worker);
}

sqecs_status sqe_native_end(sqecs_world *world, sqe_plan *plan, bool *done, int64_t *rows)
{
    (void)world;
    for (size_t i = 0; i < plan->pieces.count; i++)
        plan->odd |= plan->pieces.items[i].odd;
    sqecs_status status = plan->status;
    if (rows && status == SQECS_OK && !plan->odd)
        status = sqe_update_commit(plan, rows);
    sqe_update_discard(plan);
    *done = !plan->odd;
    return status;
}

static sqecs_status run_update(sqecs_world *world, sqe_plan *plan, bool *done, int64_t *rows)
{
    SQE_TRY(begin_update(world, plan, sqe_jobs_workers(world) == 1));
    sqecs_status status = sqe_scan_work(plan, sqe_update_work);
    if (status != SQECS_OK)
        plan->status = status;
    return sqe_native_end(world, plan, done, rows);
}

/* ---- INSERT and DELETE ---- */

static sqecs_status restructure(sqe_plan *plan, int64_t *rows)
{
    sqe_store *store = &plan->world->store;
    sqe_mark mark;
    int64_t changed = 0;
    SQE_TRY(sqe_journal_mark(store, &mark));
    sqecs_status status = plan->verb == SQE_DELETE ? sqe_delete_chosen(plan, &changed)
                                                   : sqe_insert_records(plan, &changed);
    if (plan->odd)
        sqe_journal_rollback(store, mark);
    else if (status == SQECS_OK)
        *rows += changed;
    return sqe_journal_finish(store, mark, status);
}

sqecs_status sqe_native_run(sqecs_world *world, sqe_plan *plan, bool *done, int64_t *rows)
{
    *done = false;
    if (plan->verb == SQE_UPDATE)
        return run_update(world, plan, done, rows);
    SQE_TRY(start_run(world, plan));
    SQE_TRY(plan->verb == SQE_DELETE ? sqe_scan_choose(plan, plan->passes)
                                     : sqe_insert_collect(plan));
    bool any = plan->verb == SQE_DELETE ? plan->pieces.count > 0 : plan->record_count > 0;
    if (any && !plan->odd)
        SQE_TRY(restructure(plan, rows));
    *done = !plan->odd;
    return SQECS_OK;
}
