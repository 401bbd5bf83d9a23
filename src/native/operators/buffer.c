#include "native/operators/buffer.h"

enum {
    INITIAL_BUFFER_ROWS = 64
};

bool sqe_worker_copy_or_zero(sqe_worker *worker, void *to, const void *from, size_t bytes)
{
    for (size_t done = 0, chunk = 0; done < bytes; done += chunk) {
        chunk = SQE_MIN(bytes - done, SQE_ROWS_PER_POLL * sizeof(uint64_t));
        if (done && !sqe_worker_count_work(worker, SQE_OPERATIONS_PER_CHARGE))
            return false;
        if (from)
            memcpy((char *)to + done, (const char *)from + done, chunk);
        else
            memset((char *)to + done, 0, chunk);
    }
    return true;
}

bool sqe_buffer_start(sqe_worker *worker, sqe_buffer *buffer, uint32_t column_count)
{
    if (buffer->slots && buffer->count)
        memset(buffer->slots, 0, sizeof *buffer->slots << buffer->slot_bits);
    buffer->count = 0;
    buffer->cutoff = UINT64_MAX;
    if (!buffer->columns) {
        buffer->column_count = column_count;
        if (!sqe_buffer_grow(worker, buffer, 1))
            return false;
    }
    for (size_t c = 0; c < column_count; c++)
        buffer->columns[c][0] = 0;
    return true;
}

bool sqe_buffer_grow(sqe_worker *worker, sqe_buffer *buffer, size_t extra)
{
    if (extra >= UINT32_MAX - buffer->count)
        return false;
    size_t capacity = SQE_MAX(buffer->count + extra, (size_t)INITIAL_BUFFER_ROWS);
    capacity = SQE_MAX(capacity, buffer->capacity * (buffer->capacity < 1 << 14 ? 4 : 2));
    /* Columns a power of two apart would compete for the same lines of the cache. */
    size_t stride = capacity + SQE_BLOCK_LANES;
    size_t column_count = buffer->column_count;
    uint64_t **columns = sqe_worker_alloc(worker, column_count, sizeof *columns);
    uint64_t *lanes =
        columns ? sqe_worker_alloc(worker, stride, SQE_MAX(column_count, 1U) * sizeof *lanes)
                : NULL;
    if (!lanes)
        return false;
    for (size_t c = 0; c < column_count; c++) {
        columns[c] = lanes + c * stride;
        columns[c][0] = 0;
        if (buffer->count && !sqe_worker_copy_or_zero(worker, columns[c], buffer->columns[c],
                                                      buffer->count * sizeof *lanes))
            return false;
    }
    buffer->columns = columns;
    buffer->capacity = capacity;
    return true;
}

bool sqe_buffer_permute(sqe_worker *worker, sqe_buffer *buffer, const uint32_t *order, size_t count,
                        uint64_t *spare)
{
    for (size_t c = 0; c < buffer->column_count; c++) {
        uint64_t *column = buffer->columns[c];
        for (size_t i = 0; i < count; i++) {
            spare[i] = column[order[i]];
            if (!sqe_worker_poll(worker, i))
                return false;
        }
        if (!sqe_worker_copy_or_zero(worker, column, spare, count * sizeof *spare))
            return false;
    }
    buffer->count = count;
    return true;
}

/* COLUMN: reads the column `detail` of the buffer a, at the positions b. */
bool sqe_kernel_column(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_buffer *buffer = sqe_input_of(step, batch, 0);
    const uint64_t *restrict column = buffer->columns[step->operation.detail];
    const double *restrict positions = sqe_input_of(step, batch, 1);
    uint64_t *restrict out = sqe_output_of(step, batch);
    size_t stride = step->varies[1];
    SQE_UNROLL(8)
    for (size_t i = 0, end = sqe_blocks_of(step, batch) * SQE_BLOCK_LANES; i < end; i++)
        out[i] = column[(int64_t)positions[i * stride]];
    return true;
}
