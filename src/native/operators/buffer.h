/* A buffer holds the rows that a collector has gathered, as columns of 8-byte lanes. */
#ifndef SQE_BUFFER_H
#define SQE_BUFFER_H

#include "base/overflow.h"
#include "native/operators/execution.h"

/* The struct fits in a register and in an instruction's state. It is all zeros until it is
 * started. */
struct sqe_buffer {
    uint64_t **columns; /* lane 0 of each column is readable even if there are no rows */
    size_t count, capacity;
    uint32_t *slots; /* the hash table over the keys; an entry is a row number + 1, or 0 if empty */
    uint32_t slot_bits;
    uint32_t column_count;
    /* Auxiliary buffers. A hash join has one, with each distinct key, its first row and its row
     * count. An aggregate has one per accumulator, with the values that DISTINCT has seen. */
    sqe_buffer *parts;
    /* For ORDER BY with LIMIT: rows whose first key sorts after this are dropped. */
    uint64_t cutoff;
};

_Static_assert(sizeof(sqe_buffer) <= SQE_STATE_BYTES, "a buffer is an instruction's state");

enum {
    SQE_MAX_COLLECTED_LANES = 512,
    SQE_MAX_KEY_LANES = 64
};

/* The registers of up to SQE_MAX_BATCH_ROWS rows, indexed as [lane][row]. An unused lane is
 * NULL. */
typedef const uint64_t *const *sqe_lanes;

/* ---- buffer.c ---- */

/* Initialises the buffer, or empties it and keeps its memory. */
bool sqe_buffer_start(sqe_worker *worker, sqe_buffer *buffer, uint32_t column_count);

bool sqe_buffer_grow(sqe_worker *worker, sqe_buffer *buffer, size_t extra);

SQE_INLINE bool sqe_buffer_reserve(sqe_worker *worker, sqe_buffer *buffer, size_t extra)
{
    return buffer->capacity - buffer->count >= extra || sqe_buffer_grow(worker, buffer, extra);
}

/* Like memcpy, or like memset to 0 if `from` is NULL, but the host can interrupt it. */
bool sqe_worker_copy_or_zero(sqe_worker *worker, void *to, const void *from, size_t bytes);

/* Keeps only the `count` rows that `order` lists, in that order. `spare` is scratch space for
 * `count` lanes. */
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

/* Returns a negative number if a sorts before b, 0 if they tie, and otherwise a positive one. */
SQE_INLINE int sqe_key_compare(sqe_key key, uint64_t a, uint64_t b)
{
    int order = a == b        ? 0
                : key.is_text ? sqe_text_compare(sqe_lane_text(a), sqe_lane_text(b))
                : a < b       ? -1
                              : 1;
    return key.descending ? -order : order;
}

/* ---- collect.c ---- */

/* Fills a root collector's buffer by running its passes, unless this run has done so already. */
bool sqe_collector_fill(sqe_execution *execution, const sqe_collector *collector);

bool sqe_collector_add(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                       sqe_lanes lanes, size_t count);

/* ---- pack.c ---- */

/* Appends rows of the plan's result to the host's `packing`. */
bool sqe_pack_rows(sqe_execution *execution, sqe_lanes lanes, size_t count);

/* ---- unpack.c ---- */

/* Fills the tables of the plan's keyed arrays, and frees them again. An id that occurs twice hands
 * the statement back to SQLite. */
bool sqe_keyed_arrays_fill(sqe_execution *execution);
void sqe_keyed_arrays_free(const sqe_plan *plan);

/* ---- hash.c: the buffer's first columns are the keys, and `keys` gives their types ---- */

/* Makes room for `count` more keys. */
bool sqe_hash_reserve(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys, size_t count);

/* Sets `rows` to the row number of each key. A new key gets a new row, whose other columns are not
 * set. */
bool sqe_hash_insert(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys, sqe_lanes lanes,
                     size_t count, uint64_t *rows);

/* Looks up keys without inserting them. Sets `rows` to each key's row number + 1, or 0 if
 * absent. */
void sqe_hash_find(const sqe_buffer *buffer, sqe_keys keys, sqe_lanes lanes, size_t count,
                   uint64_t *rows);

/* ---- hash_join.c ---- */

/* Makes rows with equal keys adjacent, keeping their order, and builds the hash table of the
 * keys. */
bool sqe_hash_join_build(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys);

/* ---- aggregate.c ---- */

bool sqe_aggregate_start(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                         size_t outer_rows);
bool sqe_aggregate_add(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                       sqe_lanes lanes, size_t count);

/* ---- sort.c ---- */

/* Sorts the rows stably, and keeps the first `most`. */
bool sqe_sort_rows(sqe_worker *worker, sqe_buffer *buffer, sqe_keys order, size_t most);

/* ---- window.c ---- */

/* Fills the collector's window columns. The rows must be sorted already. */
bool sqe_window_compute(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer);

/* Adds two lanes of a sum. Sets `*fails` if integers overflow, or an exact sum reaches 2^53. */
SQE_INLINE uint64_t sqe_sum_add(sqe_accumulation kind, uint64_t a, uint64_t b, bool *fails)
{
    if (kind == SQE_SUM_INTEGERS) {
        int64_t sum = 0;
        *fails |= sqe_add_overflows((int64_t)a, (int64_t)b, &sum);
        return (uint64_t)sum;
    }
    double sum = sqe_lane_of_bits(a) + sqe_lane_of_bits(b);
    *fails |= kind == SQE_SUM_EXACT && fabs(sum) >= SQE_EXACT_LIMIT;
    return sqe_lane_bits(sum);
}

#endif
