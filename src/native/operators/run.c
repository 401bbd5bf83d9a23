/* A run from start to end: it computes all of the statement's rows, and then changes the world. */
#include "native/operators/buffer.h"

#include "world/defer.h"
#include "world/entity.h"
#include "world/running.h"

bool sqe_execution_start(sqe_execution *execution)
{
    sqecs_world *world = execution->world;
    const sqe_table *disabled = &world->entities->disabled->rows;
    size_t count = execution->plan->collector_count;
    execution->hidden = world->running->hides_disabled && disabled->count ? disabled : NULL;
    execution->world_thread = NULL;
    execution->prepared = 0;
    execution->dense_fields = NULL;
    atomic_init(&execution->parallel_operations, 0);
    execution->status = sqe_workspace_take(execution);
    if (execution->status != SQECS_OK || count == 0)
        return execution->status == SQECS_OK;
    execution->buffers = sqe_worker_alloc(execution->worker, count, sizeof(sqe_buffer));
    return execution->buffers && memset(execution->buffers, 0, count * sizeof(sqe_buffer));
}

sqecs_status sqe_execution_end(sqe_execution *execution)
{
    if (execution->workspace) {
        sqe_update_discard(execution);
        sqe_workspace_return(execution);
    }
    return execution->status;
}

static bool compute_rows(sqe_execution *execution)
{
    const sqe_plan *plan = execution->plan;
    if (plan->result)
        return sqe_collector_fill(execution, plan->result);
    return sqe_pass_begin(execution, &plan->pass) &&
           (plan->kind != SQE_UPDATE ||
            sqe_update_begin(execution, sqe_pass_is_parallel(execution))) &&
           sqe_pass_run(execution);
}

/* SQL that the host runs for the plan may call back into the world, whose rows must not move, so
 * changes are deferred. If any were requested, the statement is handed back to SQLite. */
static bool compute_rows_with_host(sqe_execution *execution)
{
    sqecs_world *world = execution->world;
    sqe_defer_begin(world);
    world->borrowed++;
    bool computed = compute_rows(execution);
    world->borrowed--;
    bool asked_for_changes = world->deferring == 1 && world->deferred->commands.count > 0;
    return sqe_execution_check(execution, sqe_defer_end(world, SQECS_OK)) && computed &&
           !asked_for_changes;
}

static bool deliver_rows(sqe_execution *execution, const sqe_buffer *result)
{
    const sqe_plan *plan = execution->plan;
    size_t count = plan->lanes.count / SQE_VALUE_LANES;
    sqe_value *values = sqe_worker_alloc(execution->worker, count, sizeof *values);
    for (size_t row = 0; values && row < result->count; row++) {
        for (size_t c = 0; c < count; c++) {
            uint64_t lanes[SQE_VALUE_LANES];
            for (size_t i = 0; i < SQE_VALUE_LANES; i++)
                lanes[i] =
                    sqe_result_bits(result, &plan->lanes.items[c * SQE_VALUE_LANES + i], row);
            values[c] = sqe_value_of_lanes(lanes);
        }
        if (!sqe_execution_check(
                execution, execution->host->deliver(execution->host->context, values, count)) ||
            !sqe_worker_count_work(execution->worker, plan->lanes.count))
            return false;
    }
    return values != NULL;
}

static bool write_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows)
{
    sqe_statement_kind kind = execution->plan->kind;
    int64_t changed = 0;
    const sqe_component *target = execution->plan->target;
    bool written = target && sqe_component_is_freestanding(target)
                       ? sqe_write_freestanding(execution, result, &changed)
                   : !result            ? sqe_delete_chosen(execution, &changed)
                   : kind == SQE_DELETE ? sqe_delete_rows(execution, result, &changed)
                   : kind == SQE_UPDATE ? sqe_update_rows(execution, result, &changed)
                                        : sqe_insert_rows(execution, result, &changed);
    written = written && sqe_worker_charge(execution->worker);
    *rows += written ? changed : 0;
    return written;
}

/* Writes under a mark, so that the statement can be undone and handed back to SQLite midway. A
 * DELETE never is, so it uses the caller's mark if there is one: a new mark would copy each page
 * once more. */
static bool write_rows_under_mark(sqe_execution *execution, const sqe_buffer *result, int64_t *rows)
{
    sqe_store *store = &execution->world->store;
    sqe_mark mark;
    if (execution->plan->kind == SQE_DELETE && sqe_journal_is_open(store))
        return write_rows(execution, result, rows);
    if (!sqe_execution_check(execution, sqe_journal_mark(store, &mark)))
        return false;
    bool written = write_rows(execution, result, rows);
    if (!written && execution->status == SQECS_OK)
        sqe_journal_rollback(store, mark);
    return sqe_execution_check(execution, sqe_journal_finish(store, mark, execution->status)) &&
           written;
}

static bool has_chosen_rows(const sqe_execution *execution)
{
    for (size_t i = 0; i < execution->morsel_count; i++)
        if (execution->workspace->morsels.items[i].count)
            return true;
    return false;
}

bool sqe_execution_run(sqe_execution *execution, int64_t *rows)
{
    const sqe_plan *plan = execution->plan;
    if (execution->host->packing)
        execution->host->packing->count = 0;
    bool computed =
        (!plan->keyed_arrays || sqe_keyed_arrays_fill(execution)) &&
        (plan->host_queries ? compute_rows_with_host(execution) : compute_rows(execution));
    if (plan->keyed_arrays)
        sqe_keyed_arrays_free(plan);
    if (execution->status != SQECS_OK || !sqe_worker_charge(execution->worker) || !computed)
        return false;
    const sqe_buffer *result = plan->result ? &execution->buffers[plan->result->number] : NULL;
    if (result && plan->kind == SQE_SELECT)
        return plan->result->packs || deliver_rows(execution, result);
    if (!result && plan->kind == SQE_UPDATE)
        return sqe_update_commit(execution, rows);
    bool has_rows = result ? result->count > 0 : plan->clears_box || has_chosen_rows(execution);
    return !has_rows || write_rows_under_mark(execution, result, rows);
}
