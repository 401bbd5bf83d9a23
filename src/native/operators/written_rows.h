/* For the writes that take the rows of a plan's result one by one. They go through the same calls
 * as the virtual tables, so ids, indexes, cascades and what observers are told come out the same.
 */
#ifndef SQE_WRITTEN_ROWS_H
#define SQE_WRITTEN_ROWS_H

#include "native/operators/buffer.h"

enum {
    SQE_OPERATIONS_PER_WRITE = 100
};

/* Memory for one row of each of the plan's writes. */
SQE_INLINE void **sqe_written_rows_take(sqe_execution *execution)
{
    const sqe_plan *plan = execution->plan;
    void **rows = sqe_worker_take(execution->worker, plan->writes.count, sizeof *rows);
    for (size_t w = 0; rows && w < plan->writes.count; w++)
        if (!(rows[w] = sqe_worker_take(execution->worker,
                                        plan->writes.items[w].component->layout.size + 1U, 1)))
            return NULL;
    return rows;
}

/* 0 if the value can be no id. */
SQE_INLINE sqecs_entity sqe_written_entity(const sqe_plan *plan, const sqe_buffer *result,
                                           size_t row)
{
    return sqe_lane_entity(sqe_lane_of_bits(sqe_result_bits(result, plan->lanes.items, row)));
}

/* Sets the fields that the statement gives. Their text is borrowed: a row that is replaced may hold
 * the last reference to it, but the journal keeps that row's page until the mark ends. */
SQE_INLINE void sqe_written_rows_fill(const sqe_plan *plan, const sqe_buffer *result, size_t row,
                                      void *const *rows)
{
    for (size_t i = 1; i < plan->lanes.count; i++) {
        const sqe_result_lane *lane = &plan->lanes.items[i];
        sqe_lane_write(lane->type, (char *)rows[lane->write] + lane->offset,
                       sqe_lane_of_bits(sqe_result_bits(result, lane, row)));
    }
}

/* A constraint error hands the statement back, unless observers may have been told of some rows
 * already. Counts the row if it was written. */
SQE_INLINE bool sqe_written_row_end(sqe_execution *execution, sqecs_status status, bool is_observed,
                                    int64_t *rows)
{
    *rows += status == SQECS_OK;
    if (status == SQECS_CONSTRAINT && !is_observed)
        return false;
    if (status == SQECS_CONSTRAINT && execution->plan->conflict == SQE_CONFLICT_IGNORE)
        status = SQECS_OK;
    return sqe_execution_check(execution, status) &&
           sqe_worker_spend(execution->worker, SQE_OPERATIONS_PER_WRITE);
}

SQE_INLINE bool sqe_writes_are_observed(const sqe_plan *plan)
{
    bool observed = plan->target && plan->target->observers.count;
    for (size_t w = 0; w < plan->writes.count; w++)
        observed |= plan->writes.items[w].component->observers.count > 0;
    return observed;
}

#endif
