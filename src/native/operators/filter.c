/* The filter: runs its body on the rows of the mask a. */
#include "native/operators/expansion.h"

bool sqe_kernel_filter(const sqe_instruction *step, const sqe_batch *batch)
{
    const uint64_t *restrict mask = sqe_input_of(step, batch, 0);
    sqe_expansion passed = sqe_expansion_of(step, batch);
    uint64_t *restrict numbers = passed.parents;
    size_t stride = step->varies[0];
    size_t count = 0;
#pragma GCC unroll 8
    for (size_t i = 0, end = batch->count; i < end; i++) {
        numbers[count] = i;
        count -= (size_t)mask[i * stride];
    }
    numbers[SQE_IDENTITY_LANE] = count == batch->count;
    passed.batch.count = (uint32_t)count;
    return sqe_expansion_flush(&passed);
}
