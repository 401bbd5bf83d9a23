/* Joining through the index of a field. */
#include "native/operators/expansion.h"

#include "world/entity.h"
#include "world/index.h"

enum {
    OPERATIONS_PER_LOOKUP = 20
};

bool sqe_index_join_list(sqe_worker *worker, const sqe_component *component, const sqe_index *index,
                         sqe_value value, sqe_item_list *rows, size_t *count)
{
    while ((*count = sqe_index_list(component, index, value, rows->items, rows->capacity)) >
           rows->capacity)
        if (!sqe_item_list_reserve(worker, rows, *count + SQE_GROUP_SLOTS, 0, sizeof(uint32_t)))
            return false;
    sqe_sort_indices(rows->items, *count);
    return sqe_worker_count_work(worker, OPERATIONS_PER_LOOKUP * (*count + 1));
}

/* INDEX_JOIN: outputs the entities whose indexed field equals the value in the operands. */
bool sqe_kernel_index_join(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function_call *function = step->operation.subject;
    sqe_item_list *rows = (void *)(batch->frame + step->state);
    sqe_expansion joined = sqe_expansion_of(step, batch);
    if (!sqe_worker_prepare_index(batch->worker, function))
        return false;
    for (size_t row = 0; row < batch->count; row++) {
        size_t count = 0;
        sqe_value value = sqe_operand_value(step, batch, 0, row);
        if (value.type != SQE_VALUE_NULL &&
            !sqe_index_join_list(batch->worker, function->component, function->index, value, rows,
                                 &count))
            return false;
        for (size_t i = 0; i < count; i++) {
            sqecs_entity entity = sqe_entity_at(batch->world, ((const uint32_t *)rows->items)[i]);
            sqe_expansion_set(&joined, 1, (double)(int64_t)entity);
            if (!sqe_expansion_add(&joined, row))
                return false;
        }
    }
    return sqe_expansion_flush(&joined);
}
