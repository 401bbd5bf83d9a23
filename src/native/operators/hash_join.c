/* The hash join: building a hash table over a collector's rows, and probing it for each key's range
 * of rows. */
#include "native/operators/buffer.h"

/* A counting sort of the rows by their key's number. The last two columns of the hash table's
 * buffer receive each key's first row and row count. */
static bool group_rows_by_key(sqe_worker *worker, sqe_buffer *buffer, const uint64_t *numbers,
                              uint32_t *order, uint64_t *spare)
{
    const sqe_buffer *index = buffer->parts;
    uint64_t *firsts = index->columns[index->column_count - 2];
    uint64_t *counts = index->columns[index->column_count - 1];
    bool goes_on = sqe_worker_copy_or_zero(worker, counts, NULL, index->count * sizeof *counts);
    for (size_t row = 0; goes_on && row < buffer->count; goes_on = sqe_worker_poll(worker, row++))
        counts[numbers[row]]++;
    for (size_t key = 0, end = 0; goes_on && key < index->count;
         goes_on = sqe_worker_poll(worker, key++))
        firsts[key] = end += (size_t)counts[key];
    for (size_t row = buffer->count; goes_on && row-- > 0; goes_on = sqe_worker_poll(worker, row))
        order[--firsts[numbers[row]]] = (uint32_t)row;
    return goes_on && sqe_buffer_permute(worker, buffer, order, buffer->count, spare);
}

bool sqe_hash_join_build(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys)
{
    size_t total = buffer->count;
    sqe_buffer *index = buffer->parts = sqe_worker_alloc(worker, 1, sizeof *index);
    uint64_t *numbers = sqe_worker_scratch(worker, total, 2 * sizeof(uint64_t) + sizeof(uint32_t));
    if (!index || !numbers)
        return false;
    *index = (sqe_buffer){0};
    if (!sqe_buffer_start(worker, index, (uint32_t)keys.count + 2))
        return false;
    for (size_t first = 0; first < total; first += SQE_MAX_BATCH_ROWS) {
        size_t count = SQE_MIN(total - first, (size_t)SQE_MAX_BATCH_ROWS);
        const uint64_t *lanes[SQE_MAX_KEY_LANES];
        for (size_t k = 0; k < keys.count; k++)
            lanes[k] = buffer->columns[keys.items[k].column] + first;
        /* If the first keys all differ, the rest likely do too. */
        if (first == SQE_MAX_BATCH_ROWS && index->count == first &&
            !sqe_hash_reserve(worker, index, keys, total - first))
            return false;
        if (!sqe_hash_insert(worker, index, keys, lanes, count, numbers + first) ||
            !sqe_worker_count_work(worker, count * buffer->column_count))
            return false;
    }
    return index->count == total ||
           group_rows_by_key(worker, buffer, numbers, (uint32_t *)(numbers + 2 * total),
                             numbers + total);
}

/* PROBE: looks up the keys in the operands in the buffer a, whose collector has an index or groups.
 * Outputs the first position and the count of each key's rows. Both are 0 if there are none. */
bool sqe_kernel_probe(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_collector *collector = step->operation.subject;
    const sqe_buffer *buffer = sqe_input_of(step, batch, 0);
    const sqe_buffer *index = collector->aggregates ? buffer : buffer->parts;
    const uint64_t *lanes[SQE_MAX_KEY_LANES];
    uint64_t rows[SQE_MAX_BATCH_ROWS];
    size_t count = batch->count;
    for (size_t k = 0; k < step->operand_count; k++)
        lanes[k] = (const void *)(batch->frame + step->operands[k]);
    sqe_hash_find(index, collector->aggregates ? collector->keys : collector->index, lanes, count,
                  rows);
    double *restrict firsts = sqe_output_at(step, batch, 0);
    double *restrict counts = sqe_output_at(step, batch, 1);
    if (index->count == buffer->count) {
        for (size_t i = 0; i < count; i++) {
            double row = sqe_small_integer_lane(rows[i]);
            counts[i] = SQE_MIN(row, 1.0);
            firsts[i] = row - counts[i];
        }
    } else {
        const uint64_t *key_firsts = index->columns[index->column_count - 2];
        const uint64_t *key_counts = index->columns[index->column_count - 1];
        for (size_t i = 0; i < count; i++) {
            uint64_t found = rows[i] != 0;
            firsts[i] = sqe_small_integer_lane(key_firsts[rows[i] - found]);
            counts[i] = sqe_small_integer_lane(key_counts[rows[i] - found] & -found);
        }
    }
    return sqe_pad_lanes(firsts, count) && sqe_pad_lanes(counts, count);
}
