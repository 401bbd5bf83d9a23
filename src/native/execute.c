/* Running a compiled statement. It is tried first with small integers, which doubles hold exactly.
 * If one reaches 2^53, it is tried again with a wide plan, which keeps all 64 bits. If that does
 * not finish either, it is handed back to SQLite. */
#include "native/compiled.h"

#include "world/index.h"
#include "world/references.h"

enum {
    /* After a statement has needed a wide plan, it starts with one for this many runs. */
    WIDE_RUNS = 64
};

/* Clears `*can_run` if the plan assumes that no reference dangles, and one does. That can happen
 * after C writes a dead id through a pointer, or after a rollback restores one. */
static sqecs_status check_references(sqe_compiled *compiled, const sqe_plan *plan, bool *can_run)
{
    sqecs_world *world = compiled->world;
    *can_run = true;
    if (!plan->trusts_references ||
        (!world->references->unchecked && compiled->rollbacks_seen == world->store.rollbacks))
        return SQECS_OK;
    SQE_TRY(sqe_references_catch_up(world));
    compiled->rollbacks_seen = world->store.rollbacks;
    *can_run = !world->references->has_dead_ids;
    return SQECS_OK;
}

/* Leaves the execution without a plan if SQLite must run the statement this time. */
static sqecs_status choose_plan(sqe_compiled *compiled, bool wide, sqe_execution *execution)
{
    const sqe_plan *plan = compiled->plans[0];
    bool can_run = false;
    execution->world = compiled->world;
    execution->host = &compiled->host;
    execution->plan = NULL;
    execution->workspace = NULL;
    execution->status = SQECS_OK;
    if (compiled->world->borrowed)
        return SQECS_OK;
    if (wide || plan->assumptions)
        SQE_TRY(sqe_compiled_plan(compiled, wide, &plan));
    if (plan)
        SQE_TRY(check_references(compiled, plan, &can_run));
    execution->plan = can_run ? plan : NULL;
    return SQECS_OK;
}

static sqecs_status run_wide(sqe_compiled *compiled, bool *done, int64_t *rows)
{
    sqe_execution execution;
    SQE_TRY(choose_plan(compiled, true, &execution));
    *done =
        execution.plan && sqe_execution_start(&execution) && sqe_execution_run(&execution, rows);
    if (compiled->wide_runs)
        compiled->wide_runs--;
    else if (*done)
        compiled->wide_runs = WIDE_RUNS;
    return sqe_execution_end(&execution);
}

/* Ends a run with small integers, and retries with a wide plan if that may help. */
static sqecs_status end_or_widen(sqe_compiled *compiled, sqe_execution *execution, bool *done,
                                 int64_t *rows)
{
    SQE_TRY(sqe_execution_end(execution));
    bool may_help = !*done && execution->plan && execution->plan->may_need_wide;
    return may_help ? run_wide(compiled, done, rows) : SQECS_OK;
}

sqecs_status sqe_native_run(sqe_compiled *compiled, bool *done, int64_t *rows)
{
    *done = false;
    if (compiled->wide_runs)
        return run_wide(compiled, done, rows);
    sqe_execution execution;
    SQE_TRY(choose_plan(compiled, false, &execution));
    *done =
        execution.plan && sqe_execution_start(&execution) && sqe_execution_run(&execution, rows);
    return end_or_widen(compiled, &execution, done, rows);
}

/* ---- Running in stages ---- */

sqecs_status sqe_native_begin(sqe_compiled *compiled, size_t *items)
{
    sqe_execution *execution = &compiled->execution;
    SQE_TRY(choose_plan(compiled, compiled->wide_runs > 0, execution));
    compiled->stage_failed = !execution->plan || !sqe_execution_start(execution) ||
                             !sqe_pass_begin(execution, &execution->plan->pass) ||
                             !sqe_update_begin(execution, true);
    *items = compiled->stage_failed ? 0 : execution->morsel_count;
    if (execution->status != SQECS_OK)
        return sqe_execution_end(execution);
    execution->world_thread = NULL;
    if (!compiled->stage_failed)
        sqe_pass_enter_parallel(execution);
    return SQECS_OK;
}

void sqe_native_work(sqe_compiled *compiled, size_t item, uint32_t worker)
{
    const sqe_workspace *workspace = compiled->execution.workspace;
    workspace->morsels.items[item].failed = !sqe_morsel_run(&workspace->workers[worker], item);
}

sqecs_status sqe_native_end(sqe_compiled *compiled, bool *done, int64_t *rows)
{
    sqe_execution *execution = &compiled->execution;
    *done = !compiled->stage_failed;
    if (*done)
        sqe_pass_leave_parallel(execution);
    if (!rows)
        return sqe_execution_end(execution);
    for (size_t i = 0; *done && i < execution->morsel_count; i++)
        *done = !execution->workspace->morsels.items[i].failed;
    *done = *done && sqe_worker_charge(execution->worker) && sqe_update_commit(execution, rows);
    compiled->wide_runs -= compiled->wide_runs > 0;
    return end_or_widen(compiled, execution, done, rows);
}
