/* Joining through the index of a field. */
#include "native/operators/expansion.h"

#include "world/entity.h"
#include "world/index.h"
#include "world/primary_key.h"

enum {
    OPERATIONS_PER_LOOKUP = 20
};

typedef struct index_join_state {
    sqe_item_list rows, sorted;
} index_join_state;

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

/* Puts a relation's rows in key order. */
static bool sort_listed_by_key(sqe_worker *worker, const sqe_component *relation,
                               index_join_state *state, size_t count)
{
    if (!sqe_item_list_reserve(worker, &state->sorted, count, 0, sizeof(sqe_sorted_row)))
        return false;
    sqe_indices_sort_by_key(relation, state->rows.items, count, state->sorted.items);
    return true;
}

/* INDEX_JOIN: outputs the entities whose indexed field equals the value in the operands. For a
 * relation or a grid, it outputs the rows' indices. */
bool sqe_kernel_index_join(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function_call *function = step->operation.subject;
    index_join_state *state = (void *)(batch->frame + step->state);
    sqe_item_list *rows = &state->rows;
    bool has_entities = sqe_component_is_keyed(function->component);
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
        if (count > 1 && function->component->key &&
            !sort_listed_by_key(batch->worker, function->component, state, count))
            return false;
        for (size_t i = 0; i < count; i++) {
            uint32_t index = ((const uint32_t *)rows->items)[i];
            sqe_expansion_set(
                &joined, 1,
                (double)(int64_t)(has_entities ? sqe_entity_at(batch->world, index) : index));
            if (!sqe_expansion_add(&joined, row))
                return false;
        }
    }
    return sqe_expansion_flush(&joined);
}
