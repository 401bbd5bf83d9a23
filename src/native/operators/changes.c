/* CHANGES: ecs_added, ecs_changed and ecs_removed. It takes a batch of one row, and outputs each
 * entity. */
#include "native/operators/expansion.h"

#include "world/changes.h"

bool sqe_kernel_changes(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function_call *function = step->operation.subject;
    sqe_execution *execution = batch->worker->execution;
    sqe_expansion joined = sqe_expansion_of(step, batch);
    sqe_ids ids = {0};
    bool goes_on =
        sqe_execution_check(execution, sqe_changes_collect(execution->world, function->component,
                                                           function->change, &ids));
    for (size_t i = 0; goes_on && i < ids.count; i++) {
        sqe_expansion_set(&joined, 1, (double)(int64_t)ids.items[i]);
        goes_on = sqe_expansion_add(&joined, 0);
    }
    sqe_free(&execution->world->memory, ids.items);
    return goes_on && sqe_worker_count_work(batch->worker, function->component->rows.count) &&
           sqe_expansion_flush(&joined);
}
