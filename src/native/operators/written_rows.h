/* Helpers for writing the rows of a plan's result one by one. They use the same calls as the
 * virtual tables, so ids, indexes, cascades and observers' notifications come out the same. */
#ifndef SQE_WRITTEN_ROWS_H
#define SQE_WRITTEN_ROWS_H

#include "native/operators/buffer.h"

enum {
    SQE_OPERATIONS_PER_WRITE = 100
};

/* Allocates one row for each of the plan's write targets. */
SQE_INLINE void **sqe_written_rows_alloc(sqe_execution *execution)
{
    const sqe_plan *plan = execution->plan;
    void **rows = sqe_worker_alloc(execution->worker, plan->writes.count, sizeof *rows);
    for (size_t w = 0; rows && w < plan->writes.count; w++)
        if (!(rows[w] = sqe_worker_alloc(execution->worker,
                                         plan->writes.items[w].component->layout.size + 1U, 1)))
            return NULL;
    return rows;
}

/* Returns the entity of a result row, or 0 if its value cannot be an id. */
SQE_INLINE sqecs_entity sqe_written_entity(const sqe_plan *plan, const sqe_buffer *result,
                                           size_t row)
{
    return sqe_lane_entity(sqe_lane_of_bits(sqe_result_bits(result, plan->lanes.items, row)));
}

/* Sets the fields that the statement assigns. Their text is not retained. A replaced row may hold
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

/* Handles the status of writing one row, and counts the row if it was written. A constraint error
 * hands the statement back to SQLite, unless observers may already have seen some rows. */
SQE_INLINE bool sqe_written_row_end(sqe_execution *execution, sqecs_status status, bool is_observed,
                                    int64_t *rows)
{
    *rows += status == SQECS_OK;
    if (status == SQECS_CONSTRAINT && !is_observed)
        return false;
    if (status == SQECS_CONSTRAINT && execution->plan->conflict == SQE_CONFLICT_IGNORE)
        status = SQECS_OK;
    return sqe_execution_check(execution, status) &&
           sqe_worker_count_work(execution->worker, SQE_OPERATIONS_PER_WRITE);
}

SQE_INLINE bool sqe_writes_are_observed(const sqe_plan *plan)
{
    bool observed = plan->target && plan->target->observers.count;
    for (size_t w = 0; w < plan->writes.count; w++)
        observed |= plan->writes.items[w].component->observers.count > 0;
    return observed;
}

#endif
