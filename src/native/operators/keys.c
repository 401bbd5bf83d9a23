/* Finding a relation's rows by its primary key. Each step's subject is a sqe_table_function_call
 * whose component is the relation. */
#include "native/operators/expansion.h"
#include "world/index.h"
#include "world/primary_key.h"

enum {
    OPERATIONS_PER_KEY = 20,
    OPERATIONS_PER_SEEK = 200
};

/* KEY_LOOKUP: outputs the index of the row whose key is the values in the operands, or NULL. */
bool sqe_kernel_key_lookup(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function_call *call = step->operation.subject;
    double *out = sqe_output_of(step, batch);
    if (!sqe_worker_prepare_index(batch->worker, call))
        return false;
    for (size_t row = 0; row < batch->count; row++) {
        sqe_value values[SQECS_MAX_KEY_FIELDS];
        for (size_t i = 0; i < call->component->key->count; i++)
            values[i] = sqe_operand_value(step, batch, i, row);
        uint64_t index = sqe_index_find_key(call->component, values);
        out[row] = index == SQE_NO_INDEX ? NAN : (double)index;
    }
    return sqe_pad_lanes(out, batch->count) &&
           sqe_worker_count_work(batch->worker, (uint64_t)OPERATIONS_PER_KEY * batch->count);
}

/* KEY_POSITION: outputs the position in key order of the first row whose first key field is at
 * least the value in the operands, or above it if `detail` is set. NULL gives NULL. With no
 * operands, it outputs the number of rows. */
bool sqe_kernel_key_position(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function_call *call = step->operation.subject;
    double *out = sqe_output_of(step, batch);
    if (!step->operand_count) {
        out[0] = (double)call->component->rows.count;
        return sqe_pad_lanes(out, 1);
    }
    if (!sqe_worker_prepare_index(batch->worker, call))
        return false;
    for (size_t row = 0; row < batch->count; row++) {
        sqe_value value = sqe_operand_value(step, batch, 0, row);
        out[row] = value.type == SQE_VALUE_NULL
                       ? NAN
                       : (double)sqe_key_order_seek(call->component, value, step->operation.detail);
    }
    return sqe_pad_lanes(out, batch->count) &&
           sqe_worker_count_work(batch->worker, (uint64_t)OPERATIONS_PER_SEEK * batch->count);
}

/* ORDERED_ROW: outputs the index of the row at position a in key order. */
bool sqe_kernel_ordered_row(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function_call *call = step->operation.subject;
    const double *positions = sqe_input_of(step, batch, 0);
    double *out = sqe_output_of(step, batch);
    if (!sqe_worker_prepare_index(batch->worker, call))
        return false;
    const uint32_t *indices = call->component->key->order->indices;
    for (size_t row = 0; row < batch->count; row++)
        out[row] = indices[(int64_t)positions[row]];
    return sqe_pad_lanes(out, batch->count);
}
