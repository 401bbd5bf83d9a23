/* Joining each row to a range of positions, in a buffer or in a series. This is the nested loop
 * join, and the second half of a hash join.
 *
 * RANGES joins each row to the b positions that start at a. If `detail` is set, it is an outer
 * join: a row with an empty range is output once, and a third output is the mask of the real
 * matches. If the step has a state, that is the buffer of a nested collector with `wants_one_row`.
 * Then c holds each row's outer row, and rows whose outer row already has a match are skipped. */
#include "native/operators/buffer.h"
#include "native/operators/expansion.h"

static bool outer_row_has_match(const sqe_instruction *step, const sqe_batch *batch, size_t row)
{
    if (!step->state)
        return false;
    const sqe_collector *collector = step->operation.subject;
    const sqe_buffer *buffer = (const void *)(batch->frame + step->state);
    const uint64_t *outer_rows = sqe_input_of(step, batch, 2);
    return buffer->columns[collector->accumulators.items[0].column][outer_rows[row]] != 0;
}

static bool each_has_at_most_one(const sqe_instruction *step, const sqe_batch *batch)
{
    const double *counts = sqe_input_of(step, batch, 1);
    int64_t has_several = 0;
    for (size_t i = 0, end = step->varies[1] ? batch->count : 1; i < end; i++)
        has_several |= counts[i] > 1;
    return !has_several;
}

static bool join_single_positions(sqe_expansion *joined, const sqe_batch *batch)
{
    const sqe_instruction *step = joined->step;
    double *positions = sqe_output_at(step, batch, 1);
    size_t count = 0;
    for (size_t i = 0, end = batch->count; i < end; i++) {
        joined->parents[count] = i;
        positions[count] = sqe_input_lane(step, batch, 0, i);
        count += sqe_input_lane(step, batch, 1, i) > 0;
    }
    joined->parents[SQE_IDENTITY_LANE] = count == batch->count;
    joined->batch.count = (uint32_t)count;
    return sqe_expansion_flush(joined);
}

static bool join_range(sqe_expansion *joined, const sqe_batch *batch, size_t row)
{
    const sqe_instruction *step = joined->step;
    double next = sqe_input_lane(step, batch, 0, row);
    double left = sqe_input_lane(step, batch, 1, row);
    uint64_t matched = left > 0 ? UINT64_MAX : 0;
    if (!matched && step->operation.detail) {
        next = 0;
        left = 1;
    }
    while (left > 0 && !outer_row_has_match(step, batch, row)) {
        uint32_t filled = joined->batch.count;
        int room = SQE_MAX_BATCH_ROWS - (int)filled;
        int count = left < room ? (int)left : room;
        uint64_t *restrict parents = joined->parents + filled;
        double *restrict positions = (double *)sqe_output_at(step, batch, 1) + filled;
        for (int i = 0; i < count; i++) {
            parents[i] = row;
            positions[i] = next + i;
        }
        for (int i = 0; step->operation.detail && i < count; i++)
            ((uint64_t *)sqe_output_at(step, batch, 2))[filled + (uint32_t)i] = matched;
        joined->batch.count += (uint32_t)count;
        next += count;
        left -= count;
        if (count == room && !sqe_expansion_flush(joined))
            return false;
    }
    return true;
}

bool sqe_kernel_ranges(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_expansion joined = sqe_expansion_of(step, batch);
    if (!step->operation.detail && each_has_at_most_one(step, batch))
        return join_single_positions(&joined, batch);
    for (size_t row = 0; row < batch->count; row++)
        if (!join_range(&joined, batch, row))
            return false;
    return sqe_expansion_flush(&joined);
}
