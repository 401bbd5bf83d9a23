/* FILTER: runs its body on the rows where the mask a is true. */
#include "native/operators/expansion.h"

/* Counts whole spans of true lanes at the start of the mask. Often every row passes, as after a
 * lookup, and checking that is quicker than listing the rows. */
static size_t count_leading_true_lanes(const uint64_t *mask, size_t count)
{
    enum {
        SPAN_LANES = 16
    };
    size_t passed = 0;
    for (; passed + SPAN_LANES <= count; passed += SPAN_LANES) {
        uint64_t all = UINT64_MAX;
        for (size_t i = 0; i < SPAN_LANES; i++)
            all &= mask[passed + i];
        if (!all)
            break;
    }
    return passed;
}

bool sqe_kernel_filter(const sqe_instruction *step, const sqe_batch *batch)
{
    const uint64_t *restrict mask = sqe_input_of(step, batch, 0);
    sqe_expansion passed = sqe_expansion_of(step, batch);
    uint64_t *restrict numbers = passed.parents;
    size_t count =
        step->varies[0] ? count_leading_true_lanes(mask, batch->count) : *mask & batch->count;
    for (size_t i = 0; i < count; i++)
        numbers[i] = i;
    SQE_UNROLL(8)
    for (size_t i = count, end = step->varies[0] ? batch->count : 0; i < end; i++) {
        numbers[count] = i;
        count -= (size_t)mask[i];
    }
    numbers[SQE_IDENTITY_LANE] = count == batch->count;
    passed.batch.count = (uint32_t)count;
    return sqe_expansion_flush(&passed);
}
