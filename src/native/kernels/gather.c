/* The kernels that copy an outer batch's registers into the inner batch that an operator has made
 * from it. Their input b holds, for each inner row, the number of its row in the outer batch. */
#include "native/kernels/fields.h"

bool sqe_kernel_row_numbers(const sqe_instruction *step, const sqe_batch *batch)
{
    uint64_t *out = sqe_output_of(step, batch);
    for (size_t i = 0; i < batch->count; i++)
        out[i] = i;
    out[SQE_IDENTITY_LANE] = true;
    return sqe_pad_lanes(out, batch->count);
}

/* If `detail` is set, a holds row numbers too, so the output needs its SQE_IDENTITY_LANE. */
bool sqe_kernel_gather(const sqe_instruction *step, const sqe_batch *batch)
{
    const uint64_t *restrict lanes = sqe_input_of(step, batch, 0);
    const uint64_t *restrict numbers = sqe_input_of(step, batch, 1);
    uint64_t *restrict out = sqe_output_of(step, batch);
    size_t count = sqe_blocks_of(step, batch) * SQE_BLOCK_LANES;
    if (numbers[SQE_IDENTITY_LANE]) {
        memcpy(out, lanes, count * sizeof *out);
    } else {
        SQE_UNROLL(8)
        for (size_t i = 0; i < count; i++)
            out[i] = lanes[numbers[i]];
    }
    if (step->operation.detail)
        out[SQE_IDENTITY_LANE] = numbers[SQE_IDENTITY_LANE] && lanes[SQE_IDENTITY_LANE];
    return true;
}

bool sqe_kernel_gather_rows(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_rows *restrict rows = sqe_input_of(step, batch, 0);
    const uint64_t *restrict numbers = sqe_input_of(step, batch, 1);
    sqe_rows *restrict out = sqe_output_of(step, batch);
    size_t count = batch->count;
    *out = (sqe_rows){.stride = rows->stride};
    if (rows->first && numbers[SQE_IDENTITY_LANE]) {
        out->first = rows->first;
    } else if (rows->first) {
        for (size_t i = 0; i < count; i++)
            out->list[i] = rows->first + numbers[i] * rows->stride;
    } else {
        for (size_t i = 0; i < count; i++)
            out->list[i] = rows->list[numbers[i]];
        for (size_t i = 0; rows->has_missing && i < count; i++)
            out->has_missing |= out->list[i] == SQE_MISSING_ROW;
    }
    return true;
}
