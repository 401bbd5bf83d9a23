/* The rows that a collector has gathered, as columns of lanes. */
#ifndef SQE_BUFFER_H
#define SQE_BUFFER_H

#include "native/operators/execution.h"

/* It fits in a register, and in an instruction's state. All zeros is one that is not started. */
struct sqe_buffer {
    uint64_t **columns; /* each has a first lane even with no rows */
    size_t count, capacity;
    uint32_t *slots; /* the hash table over its keys: 0, or a row + 1 */
    uint32_t slot_bits;
    uint32_t column_count;
    /* An index's keys, each with its first row and its count; or for each accumulator, the values
     * that it has seen. */
    sqe_buffer *parts;
    uint64_t cutoff; /* with a limit: no row whose first key comes after this is wanted */
};

_Static_assert(sizeof(sqe_buffer) <= SQE_STATE_BYTES, "a buffer is an instruction's state");

enum {
    SQE_MAX_COLLECTED_LANES = 512,
    SQE_MAX_KEY_LANES = 64
};

/* The lanes of up to SQE_MAX_BATCH_ROWS rows, by their numbers. Some may be NULL. */
typedef const uint64_t *const *sqe_lanes;

/* ---- buffer.c ---- */

/* Empties it, and keeps its memory. */
bool sqe_buffer_start(sqe_worker *worker, sqe_buffer *buffer, uint32_t column_count);

bool sqe_buffer_grow(sqe_worker *worker, sqe_buffer *buffer, size_t extra);

SQE_INLINE bool sqe_buffer_reserve(sqe_worker *worker, sqe_buffer *buffer, size_t extra)
{
    return buffer->capacity - buffer->count >= extra || sqe_buffer_grow(worker, buffer, extra);
}

/* As memcpy, or with no `from` as memset to 0, but the host may stop it. */
bool sqe_worker_fill(sqe_worker *worker, void *to, const void *from, size_t bytes);

/* Keeps the `count` rows that `order` lists, in that order. `spare` has room for as many lanes. */
bool sqe_buffer_permute(sqe_worker *worker, sqe_buffer *buffer, const uint32_t *order, size_t count,
                        uint64_t *spare);

SQE_INLINE double sqe_buffer_real(const sqe_buffer *buffer, size_t column, size_t row)
{
    return sqe_lane_of_bits(buffer->columns[column][row]);
}

SQE_INLINE uint64_t sqe_result_bits(const sqe_buffer *result, const sqe_result_lane *lane,
                                    size_t row)
{
    return lane->is_constant ? lane->bits : result->columns[lane->column][row];
}

/* Negative if a comes first. */
SQE_INLINE int sqe_key_compare(sqe_key key, uint64_t a, uint64_t b)
{
    int order = a == b        ? 0
                : key.is_text ? sqe_text_compare(sqe_lane_text(a), sqe_lane_text(b))
                : a < b       ? -1
                              : 1;
    return key.descending ? -order : order;
}

/* ---- collect.c ---- */

/* Runs the passes of a collector at the root, unless this run has done so. */
bool sqe_collector_fill(sqe_execution *execution, const sqe_collector *collector);

bool sqe_collector_add(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                       sqe_lanes lanes, size_t count);

/* ---- hash.c: the buffer's first columns are the keys, of which `keys` give the types ---- */

/* Makes room for `count` more keys. */
bool sqe_hash_reserve(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys, size_t count);

/* Finds the row of each key. A new key gets a new row, whose other columns are not set. */
bool sqe_hash_insert(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys, sqe_lanes lanes,
                     size_t count, uint64_t *rows);

/* The same for rows that are there: it gives each row + 1, or 0. */
void sqe_hash_find(const sqe_buffer *buffer, sqe_keys keys, sqe_lanes lanes, size_t count,
                   uint64_t *rows);

/* ---- hash_join.c ---- */

/* Brings together the rows that have equal keys, in their order, and makes the buffer's index. */
bool sqe_index_rows(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys);

/* ---- aggregate.c ---- */

bool sqe_aggregate_start(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                         size_t outer_rows);
bool sqe_aggregate_add(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                       sqe_lanes lanes, size_t count);

/* ---- sort.c ---- */

/* Sorts the rows, of which those that tie stay in their order, and keeps the first `most`. */
bool sqe_sort_rows(sqe_worker *worker, sqe_buffer *buffer, sqe_keys order, size_t most);

/* ---- window.c ---- */

/* Fills the collector's window columns. The rows are sorted. */
bool sqe_window_compute(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer);

#endif
