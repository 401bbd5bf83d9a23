/* Running a pass: its preludes once, and then its routine on each morsel of its rows. */
#include "jobs/jobs.h"
#include "native/operators/buffer.h"
#include "spatial/spatial.h"
#include "world/entity.h"
#include "world/index.h"
#include "world/primary_key.h"

enum {
    RANGE_MORSEL_ROWS = 1024,
    /* Roughly the cost of waking a thread, in lanewise operations on one row. */
    MIN_PARALLEL_WORK = 200000,
    /* A row that costs less than this is quicker to compute than to read from another thread. */
    MIN_BUFFERED_ROW_COST = 24
};

bool sqe_worker_charge(sqe_worker *worker)
{
    if (worker->in_parallel)
        return sqe_parallel_worker_charge(worker);
    const sqe_native_host *host = worker->execution->host;
    uint64_t operations = worker->operations;
    worker->operations = 0;
    return sqe_execution_check(worker->execution, host->charge(host->context, operations));
}

static sqe_batch batch_of(sqe_worker *worker)
{
    return (sqe_batch){.world = worker->execution->world,
                       .hidden = worker->execution->hidden,
                       .frame = worker->frame,
                       .worker = worker,
                       .alloc_optional = sqe_worker_alloc_optional,
                       .count = 1};
}

static bool uses_key_order(const sqe_table_function_call *function)
{
    return function->op == SQE_OP_KEY_POSITION || function->op == SQE_OP_ORDERED_ROW;
}

static bool index_is_prepared(const sqe_execution *execution,
                              const sqe_table_function_call *function)
{
    if (uses_key_order(function))
        return !sqe_key_order_lags(function->component);
    if (function->index)
        return !sqe_index_lags(function->component, function->index);
    return (execution->prepared & sqe_bit(function->number)) &&
           !sqe_spatial_needs_rebuild(function->component, function->search);
}

bool sqe_worker_prepare_index(sqe_worker *worker, const sqe_table_function_call *function)
{
    sqe_execution *execution = worker->execution;
    if (index_is_prepared(execution, function))
        return true;
    if (worker->in_parallel) {
        worker->stale_index_call = function;
        worker->stop = SQE_STOP_POSTPONED;
        atomic_store(&execution->is_cancelled, true);
        return false;
    }
    execution->prepared |= sqe_bit(function->number);
    sqecs_world *world = execution->world;
    if (uses_key_order(function))
        return sqe_execution_check(execution, sqe_key_order_catch_up(world, function->component));
    return sqe_execution_check(
        execution, function->index
                       ? sqe_index_catch_up(world, function->component, function->index)
                       : sqe_spatial_prepare(world, function->component, function->search));
}

/* All passes use the same frames, so the collectors that the prelude reads are filled before it
 * sets any register. */
static bool run_prelude(sqe_execution *execution, const sqe_prelude *prelude)
{
    sqe_component *names = execution->world->entities->names;
    for (size_t i = 0; i < prelude->collectors.count; i++)
        if (!sqe_collector_fill(execution, prelude->collectors.items[i]))
            return false;
    if (prelude->reads_names &&
        !sqe_execution_check(execution,
                             sqe_index_catch_up(execution->world, names, names->indexes)))
        return false;
    sqe_batch batch = batch_of(execution->worker);
    return sqe_routine_run(&prelude->routine, &batch);
}

static void clear_states(const sqe_pass *pass, const sqe_worker *worker)
{
    if (pass->state_end > pass->uniform_end)
        memset(worker->frame + pass->uniform_end, 0, pass->state_end - pass->uniform_end);
}

bool sqe_pass_begin(sqe_execution *execution, const sqe_pass *pass)
{
    const sqe_worker *worker = execution->worker;
    bool has_rows = !pass->scan.required.count || !sqe_scan_is_empty(execution, &pass->scan);
    if (has_rows && pass->gate_mask) {
        if (!run_prelude(execution, &pass->gate))
            return false;
        has_rows = worker->frame[pass->gate_mask];
    }
    if (has_rows && !run_prelude(execution, &pass->setup))
        return false;
    execution->pass = pass;
    execution->morsel_count = 0;
    execution->row_count = 0;
    if (!has_rows)
        return true;
    clear_states(pass, worker);
    if (pass->scan.required.count)
        return sqe_scan_list_morsels(execution) && sqe_cell_lookups_prepare(execution);
    double count = pass->range_count ? sqe_uniform_real(worker, pass->range_count) : 1;
    execution->row_count = count > 0 ? fmin(count, (double)(SIZE_MAX / 2)) : 0;
    execution->morsel_count = (size_t)ceil(execution->row_count / RANGE_MORSEL_ROWS);
    return sqe_cell_lookups_prepare(execution);
}

static bool run_range_morsel(sqe_batch *batch, size_t number)
{
    const sqe_execution *execution = batch->worker->execution;
    const sqe_pass *pass = execution->pass;
    if (!pass->range_count)
        return sqe_routine_run(&pass->routine, batch);
    double skipped = (double)number * RANGE_MORSEL_ROWS;
    double next = sqe_uniform_real(batch->worker, pass->range_first) + skipped;
    double *positions = (void *)(batch->frame + pass->positions);
    for (uint32_t left = (uint32_t)fmin(execution->row_count - skipped, RANGE_MORSEL_ROWS);
         left > 0; left -= batch->count) {
        batch->count = SQE_MIN(left, (uint32_t)SQE_MAX_BATCH_ROWS);
        for (int i = 0; i < (int)batch->count; i++)
            positions[i] = next + i;
        next += batch->count;
        sqe_pad_lanes(positions, batch->count);
        if (!sqe_routine_run(&pass->routine, batch))
            return false;
    }
    return true;
}

bool sqe_morsel_run(sqe_worker *worker, size_t number)
{
    sqe_batch batch = batch_of(worker);
    return worker->execution->pass->scan.required.count ? sqe_scan_run_morsel(&batch, number)
                                                        : run_range_morsel(&batch, number);
}

bool sqe_pass_is_parallel(const sqe_execution *execution)
{
    const sqe_pass *pass = execution->pass;
    return execution->morsel_count > 1 && sqe_jobs_workers(execution->world) > 1 &&
           !pass->is_serial && (!pass->collects || pass->cost >= MIN_BUFFERED_ROW_COST) &&
           execution->row_count * pass->cost >= MIN_PARALLEL_WORK;
}

void sqe_pass_enter_parallel(sqe_execution *execution)
{
    const sqe_workspace *workspace = execution->workspace;
    for (size_t i = 0; i < workspace->worker_count; i++) {
        sqe_worker *worker = &workspace->workers[i];
        worker->in_parallel = true;
        if (i > 0) {
            memcpy(worker->frame, execution->worker->frame, execution->pass->uniform_end);
            clear_states(execution->pass, worker);
        }
    }
}

void sqe_pass_leave_parallel(sqe_execution *execution)
{
    const sqe_workspace *workspace = execution->workspace;
    uint64_t operations = atomic_exchange(&execution->parallel_operations, 0);
    for (size_t i = 0; i < workspace->worker_count; i++) {
        operations += workspace->workers[i].operations;
        workspace->workers[i].operations = 0;
        workspace->workers[i].in_parallel = false;
        workspace->workers[i].stop = SQE_STOP_FALLBACK;
    }
    execution->worker->operations = operations;
}

bool sqe_pass_run(sqe_execution *execution)
{
    if (sqe_pass_is_parallel(execution))
        return sqe_pass_run_in_parallel(execution);
    for (size_t number = 0; number < execution->morsel_count; number++)
        if (!sqe_morsel_run(execution->worker, number))
            return false;
    return true;
}
