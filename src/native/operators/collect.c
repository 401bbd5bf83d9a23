/* Collectors. One starts, takes rows, and finally sorts or indexes them.
 *
 * Its outputs are its buffer and, for each outer row, the first position and the count of the
 * buffer's rows that belong to it. */
#include "native/operators/buffer.h"

enum {
    /* With ORDER BY and LIMIT, the rows are sorted and cut to the limit whenever there are this
     * many more than twice the limit. */
    TOP_ROWS_SLACK = 256
};

static bool start_collector(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                            size_t outer_rows)
{
    return sqe_buffer_start(worker, buffer, collector->column_count) &&
           (!collector->aggregates || sqe_aggregate_start(worker, collector, buffer, outer_rows));
}

static bool stop_with_enough_rows(sqe_worker *worker)
{
    worker->stop = SQE_STOP_ENOUGH;
    return false;
}

/* NOLINTBEGIN(clang-analyzer-core.*): the planner gives a collector a lane for each column */
static void append_rows(sqe_buffer *buffer, sqe_lanes lanes, size_t count)
{
    for (size_t c = 0; c < buffer->column_count; c++)
        if (lanes[c])
            memcpy(buffer->columns[c] + buffer->count, lanes[c], count * sizeof(uint64_t));
    buffer->count += count;
}

static bool add_top_rows(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                         sqe_lanes lanes, size_t count)
{
    sqe_key first = collector->order.items[0];
    uint64_t flip = first.descending ? UINT64_MAX : 0;
    const uint64_t *keys = lanes[first.column];
    if (buffer->cutoff == UINT64_MAX)
        append_rows(buffer, lanes, count);
    else
        for (size_t i = 0; i < count; i++)
            if ((keys[i] ^ flip) <= buffer->cutoff) {
                for (size_t c = 0; c < buffer->column_count; c++)
                    buffer->columns[c][buffer->count] = lanes[c][i];
                buffer->count++;
            }
    double wanted = fmax(sqe_lane_of_bits(lanes[collector->limit_lane][0]), 1);
    if ((double)buffer->count < 2 * wanted + TOP_ROWS_SLACK)
        return true;
    if (!sqe_sort_rows(worker, buffer, collector->order, (size_t)wanted))
        return false;
    if (!first.is_text)
        buffer->cutoff = buffer->columns[first.column][buffer->count - 1] ^ flip;
    return true;
}

/* NOLINTEND(clang-analyzer-core.*) */

bool sqe_collector_add(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                       sqe_lanes lanes, size_t count)
{
    if (!sqe_worker_count_work(worker, count * collector->column_count))
        return false;
    if (collector->packs)
        return sqe_pack_rows(worker->execution, lanes, count);
    if (collector->aggregates) {
        if (!sqe_aggregate_add(worker, collector, buffer, lanes, count))
            return false;
        if (collector->wants_one_row && !collector->is_nested)
            return stop_with_enough_rows(worker);
    } else if (!sqe_buffer_reserve(worker, buffer, count)) {
        return false;
    } else if (collector->has_limit && collector->order.count) {
        return add_top_rows(worker, collector, buffer, lanes, count);
    } else {
        append_rows(buffer, lanes, count);
    }
    return !collector->has_limit ||
           (double)buffer->count < sqe_lane_of_bits(lanes[collector->limit_lane][0]) ||
           stop_with_enough_rows(worker);
}

static bool finish_collector(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer)
{
    return sqe_sort_rows(worker, buffer, collector->order, buffer->count) &&
           (!collector->window.count || sqe_window_compute(worker, collector, buffer)) &&
           (!collector->index.count || sqe_hash_join_build(worker, buffer, collector->index));
}

/* COLLECT: adds the rows in the operands to a collector. A nested collector's buffer is the step's
 * state. */
bool sqe_kernel_collect(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_worker *worker = batch->worker;
    if (!step->state && worker->in_parallel)
        return sqe_local_buffer_append(step, batch);
    const uint64_t *lanes[SQE_MAX_COLLECTED_LANES];
    for (size_t i = 0; i < step->operand_count; i++)
        lanes[i] = step->operands[i] ? (const void *)(batch->frame + step->operands[i]) : NULL;
    return sqe_collector_add(worker, step->operation.subject,
                             step->state ? (void *)(batch->frame + step->state)
                                         : worker->execution->buffer,
                             lanes, batch->count);
}

/* ---- Root collectors ---- */

bool sqe_collector_fill(sqe_execution *execution, const sqe_collector *collector)
{
    sqe_worker *worker = execution->worker;
    sqe_buffer *buffer = &execution->buffers[collector->number];
    if (buffer->columns)
        return true;
    if (!start_collector(worker, collector, buffer, 1))
        return false;
    for (size_t i = 0; i < collector->passes.count; i++) {
        if (!sqe_pass_begin(execution, &collector->passes.items[i]))
            return false;
        execution->buffer = buffer;
        if (sqe_pass_run(execution))
            continue;
        if (worker->stop != SQE_STOP_ENOUGH)
            return false;
        worker->stop = SQE_STOP_FALLBACK;
        break;
    }
    return finish_collector(worker, collector, buffer);
}

/* COLLECTED: puts a root collector's outputs in uniform registers. */
bool sqe_kernel_collected(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_collector *collector = step->operation.subject;
    const sqe_buffer *buffer = &batch->worker->execution->buffers[collector->number];
    double *first = sqe_output_at(step, batch, 1);
    double *count = sqe_output_at(step, batch, 2);
    memcpy(sqe_output_of(step, batch), buffer, sizeof *buffer);
    *first = 0;
    *count = (double)buffer->count;
    return sqe_pad_lanes(first, 1) && sqe_pad_lanes(count, 1);
}

/* ---- Nested collectors ---- */

bool sqe_kernel_begin_collecting(const sqe_instruction *step, const sqe_batch *batch)
{
    return start_collector(batch->worker, step->operation.subject,
                           (void *)(batch->frame + step->state), batch->count);
}

/* END_COLLECTING: outputs each outer row's first position and row count. */
bool sqe_kernel_end_collecting(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_collector *collector = step->operation.subject;
    sqe_buffer *buffer = (void *)(batch->frame + step->state);
    double *firsts = sqe_output_at(step, batch, 0);
    double *counts = sqe_output_at(step, batch, 1);
    if (!finish_collector(batch->worker, collector, buffer))
        return false;
    bool one_each = collector->aggregates && collector->keys.count == 0;
    for (size_t row = 0, next = 0; row < batch->count; row++) {
        size_t first = next;
        next += one_each;
        while (!one_each && next < buffer->count && buffer->columns[0][next] == row)
            next++;
        firsts[row] = (double)first;
        counts[row] = (double)(next - first);
    }
    return sqe_pad_lanes(firsts, batch->count) && sqe_pad_lanes(counts, batch->count);
}
