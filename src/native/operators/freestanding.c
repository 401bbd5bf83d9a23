/* Writing the rows of a relation or a grid one by one. A result row's first lane is the index of
 * its row or cell, plus 1. In an INSERT into a relation it is instead 1 if the row needs a number
 * for its key. */
#include "native/operators/written_rows.h"
#include "world/primary_key.h"
#include "world/relation.h"
#include "world/rows.h"

/* A page that loses all its rows is dropped without being copied. */
static sqecs_status erase_chosen(sqecs_world *world, sqe_component *table, const sqe_morsel *morsel)
{
    sqe_mask left = *sqe_table_mask(&table->rows, morsel->page_number);
    sqe_mask_subtract(&left, &morsel->slots);
    if (sqe_mask_count(&left) == 0)
        return sqe_table_install(&table->rows, morsel->page_number, NULL);
    SQE_EACH_SLOT (slot, &morsel->slots)
        SQE_TRY(sqe_row_erase(world, table, sqe_index_at(morsel->page_number, slot)));
    return SQECS_OK;
}

static bool erase_all_chosen(sqe_execution *execution, int64_t *rows)
{
    for (size_t i = 0; i < execution->morsel_count; i++) {
        const sqe_morsel *morsel = &execution->workspace->morsels.items[i];
        *rows += morsel->count;
        if (!sqe_execution_check(execution,
                                 erase_chosen(execution->world, execution->plan->target, morsel)) ||
            !sqe_worker_count_work(execution->worker, morsel->count))
            return false;
    }
    if (execution->plan->clears_box)
        *rows = (int64_t)execution->cells_in_box;
    return true;
}

static sqecs_status insert_draft(const sqe_execution *execution, uint64_t lane, void *draft)
{
    sqecs_world *world = execution->world;
    sqe_component *table = execution->plan->target;
    if (table->grid)
        return lane ? sqe_cell_store(world, table, (uint32_t)(lane - 1), draft) : SQECS_CONSTRAINT;
    if (lane)
        SQE_TRY(sqe_relation_number_row(world, table, draft));
    uint64_t other = SQE_NO_INDEX;
    if (table->key && execution->plan->conflict == SQE_CONFLICT_IGNORE)
        SQE_TRY(sqe_relation_find(world, table, draft, &other));
    if (other != SQE_NO_INDEX)
        return SQECS_CONSTRAINT;
    return sqe_relation_insert(world, table, draft,
                               execution->plan->conflict == SQE_CONFLICT_REPLACE, NULL);
}

static sqecs_status write_result_row(const sqe_execution *execution, const sqe_buffer *result,
                                     size_t row, void *const *drafts)
{
    const sqe_plan *plan = execution->plan;
    sqe_component *table = plan->target;
    uint64_t lane = sqe_written_entity(plan, result, row);
    uint32_t index = (uint32_t)(lane - 1);
    if (plan->kind == SQE_DELETE)
        return sqe_row_erase(execution->world, table, index);
    sqe_copy_small(drafts[0],
                   plan->kind == SQE_INSERT ? table->layout.defaults : sqe_cell_get(table, index),
                   table->layout.size);
    sqe_written_rows_fill(plan, result, row, drafts);
    if (plan->kind == SQE_INSERT)
        return insert_draft(execution, lane, drafts[0]);
    return table->grid ? sqe_cell_store(execution->world, table, index, drafts[0])
                       : sqe_relation_update(execution->world, table, index, drafts[0], false);
}

bool sqe_write_freestanding(sqe_execution *execution, const sqe_buffer *result, int64_t *rows)
{
    const sqe_plan *plan = execution->plan;
    if (!result)
        return erase_all_chosen(execution, rows);
    bool skips_errors = plan->kind == SQE_INSERT && plan->conflict == SQE_CONFLICT_IGNORE;
    void **drafts = sqe_written_rows_alloc(execution);
    for (size_t row = 0; drafts && row < result->count; row++) {
        sqecs_status status = write_result_row(execution, result, row, drafts);
        if (!(skips_errors && status == SQECS_CONSTRAINT) &&
            !sqe_written_row_end(execution, status, false, rows))
            return false;
    }
    return drafts != NULL;
}
