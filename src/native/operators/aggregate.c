/* Aggregates. Each group accumulates its rows one by one in arrival order, so a sum of reals does
 * not depend on where batches or morsels end. */
#include "native/operators/buffer.h"

/* The group of each row of a batch. A run is a sequence of adjacent rows of one group. */
typedef struct grouped_rows {
    const uint64_t *groups;
    size_t count;
    /* Where each run ends. `run_count` is 0 if the runs are too short to be worth their own
     * loop. */
    uint16_t run_ends[SQE_MAX_BATCH_ROWS];
    size_t run_count;
    bool has_runs; /* the mean run has at least two rows */
} grouped_rows;

enum {
    MIN_MEAN_RUN_LENGTH = 6
};

static void start_groups(const sqe_collector *collector, sqe_buffer *buffer, size_t first)
{
    for (size_t c = collector->keys.count; c < buffer->column_count; c++)
        memset(buffer->columns[c] + first, 0, (buffer->count - first) * sizeof(uint64_t));
    for (size_t a = 0; a < collector->accumulators.count; a++) {
        const sqe_accumulator *accumulator = &collector->accumulators.items[a];
        if (accumulator->kind == SQE_MIN_REAL || accumulator->kind == SQE_MAX_REAL)
            for (size_t row = first; row < buffer->count; row++)
                buffer->columns[accumulator->column][row] = sqe_lane_bits(NAN);
    }
}

static bool is_distinct(const sqe_accumulator *accumulator)
{
    return accumulator->kind != SQE_FIRST_ROW_IN_ORDER && accumulator->keys.count > 0;
}

bool sqe_aggregate_start(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                         size_t outer_rows)
{
    size_t count = collector->accumulators.count;
    for (size_t a = 0; a < count; a++) {
        const sqe_accumulator *accumulator = &collector->accumulators.items[a];
        if (!is_distinct(accumulator))
            continue;
        if (!buffer->parts) {
            buffer->parts = sqe_worker_alloc(worker, count, sizeof(sqe_buffer));
            if (!buffer->parts)
                return false;
            memset(buffer->parts, 0, count * sizeof(sqe_buffer));
        }
        if (!sqe_buffer_start(worker, &buffer->parts[a], (uint32_t)accumulator->keys.count + 1))
            return false;
    }
    if (collector->keys.count)
        return true;
    if (!sqe_buffer_reserve(worker, buffer, outer_rows))
        return false;
    buffer->count = outer_rows;
    start_groups(collector, buffer, 0);
    return true;
}

/* ---- Counts, sums and extremes ---- */

/* Sets `*fails` if the total is no longer exact. */
SQE_INLINE uint64_t accumulated(sqe_accumulation kind, uint64_t total, uint64_t lane, bool *fails)
{
    double a = sqe_lane_of_bits(total);
    double b = sqe_lane_of_bits(lane);
    switch (kind) {
    case SQE_COUNT_ROWS:
        return total + 1;
    case SQE_COUNT_MASK:
        return total - lane;
    case SQE_SUM_REALS:
    case SQE_SUM_EXACT:
    case SQE_SUM_INTEGERS:
        return sqe_sum_add(kind, total, lane, fails);
    case SQE_MIN_REAL:
        return SQE_UNLIKELY(b < a || isnan(a)) ? lane : total;
    default:
        return SQE_UNLIKELY(b > a || isnan(a)) ? lane : total;
    }
}

SQE_INLINE bool accumulate_as(sqe_accumulation kind, const grouped_rows *rows,
                              const uint64_t *restrict lanes, uint64_t *restrict totals)
{
    const uint64_t *restrict groups = rows->groups;
    bool fails = false;
    size_t i = 0;
    for (size_t run = 0; run < rows->run_count; run++) {
        uint64_t group = groups[i];
        uint64_t total = totals[group];
        for (size_t end = rows->run_ends[run]; i < end; i++)
            total = accumulated(kind, total, lanes[i], &fails);
        totals[group] = total;
    }
    for (size_t end = rows->count; i < end; i++)
        totals[groups[i]] = accumulated(kind, totals[groups[i]], lanes[i], &fails);
    return !fails;
}

static bool accumulate(sqe_accumulation kind, const grouped_rows *rows, const uint64_t *lanes,
                       uint64_t *totals)
{
#define ACCUMULATE_AS(kind) \
    case kind:              \
        return accumulate_as(kind, rows, lanes, totals)
    switch (kind) {
        ACCUMULATE_AS(SQE_COUNT_ROWS);
        ACCUMULATE_AS(SQE_COUNT_MASK);
        ACCUMULATE_AS(SQE_SUM_REALS);
        ACCUMULATE_AS(SQE_SUM_EXACT);
        ACCUMULATE_AS(SQE_SUM_INTEGERS);
        ACCUMULATE_AS(SQE_MIN_REAL);
    default:
        return accumulate_as(SQE_MAX_REAL, rows, lanes, totals);
    }
#undef ACCUMULATE_AS
}

/* Implements DISTINCT: copies the accumulator's lane to `masked`, with 0 wherever the row's group
 * has seen the value before. */
static bool mask_duplicates(sqe_worker *worker, const sqe_accumulator *accumulator,
                            sqe_buffer *seen, const grouped_rows *rows, sqe_lanes lanes,
                            uint64_t *masked)
{
    sqe_key keys[SQE_VALUE_LANES + 1] = {{0}};
    const uint64_t *key_lanes[SQE_VALUE_LANES + 1] = {rows->groups};
    for (size_t k = 0; k < accumulator->keys.count; k++) {
        keys[k + 1] = accumulator->keys.items[k];
        key_lanes[k + 1] = lanes[keys[k + 1].column];
    }
    size_t next_new = seen->count;
    if (!sqe_hash_insert(worker, seen, (sqe_keys){keys, accumulator->keys.count + 1}, key_lanes,
                         rows->count, masked))
        return false;
    for (size_t i = 0; i < rows->count; i++) {
        bool is_new = masked[i] == next_new;
        next_new += is_new;
        masked[i] = is_new ? lanes[accumulator->lane][i] : 0;
    }
    return true;
}

/* ---- The first row in order ---- */

SQE_INLINE bool precedes_kept_row(const sqe_accumulator *accumulator, const sqe_buffer *buffer,
                                  uint64_t group, sqe_lanes lanes, size_t row)
{
    for (size_t k = 0; k < accumulator->keys.count; k++) {
        sqe_key key = accumulator->keys.items[k];
        int order = sqe_key_compare(key, lanes[key.column][row],
                                    buffer->columns[accumulator->column + 1 + k][group]);
        if (order)
            return order < 0;
    }
    return false;
}

/* Lists, without branching, the rows that have the least key of their run. The list is at the end
 * of the first `rows->count` entries of `candidates`, and the function returns where it starts. */
static size_t list_run_minima(const grouped_rows *rows, const uint64_t *keys, uint64_t flip,
                              uint16_t *candidates)
{
    const uint64_t *groups = rows->groups;
    uint64_t least_before[SQE_MAX_BATCH_ROWS];
    uint64_t least = UINT64_MAX;
    uint64_t group = 0;
    for (size_t i = 0; i < rows->count; group = groups[i++]) {
        least |= -(uint64_t)(groups[i] != group);
        least_before[i] = least = SQE_MIN(least, keys[i] ^ flip);
    }
    size_t first = rows->count;
    for (size_t i = rows->count; i-- > 0; group = groups[i]) {
        least |= -(uint64_t)(groups[i] != group);
        least = SQE_MIN(least, least_before[i]);
        candidates[first - 1] = (uint16_t)i;
        first -= (keys[i] ^ flip) == least;
    }
    return first;
}

static void keep_first_rows(const sqe_accumulator *accumulator, const sqe_buffer *buffer,
                            const grouped_rows *rows, sqe_lanes lanes)
{
    uint64_t *has_row = buffer->columns[accumulator->column];
    const sqe_key *key = accumulator->keys.items;
    bool is_pruned = rows->has_runs && accumulator->keys.count && !key->is_text;
    uint16_t candidates[SQE_MAX_BATCH_ROWS];
    size_t next = is_pruned ? list_run_minima(rows, lanes[key->column], -(uint64_t)key->descending,
                                              candidates)
                            : 0;
    for (; next < rows->count; next++) {
        size_t i = is_pruned ? candidates[next] : next;
        uint64_t group = rows->groups[i];
        if (has_row[group] && !precedes_kept_row(accumulator, buffer, group, lanes, i))
            continue;
        has_row[group] = UINT64_MAX;
        for (size_t k = 0; k < accumulator->keys.count; k++)
            buffer->columns[accumulator->column + 1 + k][group] =
                lanes[accumulator->keys.items[k].column][i];
        for (size_t c = 0; c < accumulator->carried.count; c++) {
            sqe_carried_lane carried = accumulator->carried.items[c];
            buffer->columns[carried.column][group] = lanes[carried.lane][i];
        }
    }
}

/* ---- Adding a batch ---- */

static void find_runs(grouped_rows *rows)
{
    size_t runs = 0;
    for (size_t i = 1; i < rows->count; i++) {
        rows->run_ends[runs] = (uint16_t)i;
        runs += rows->groups[i] != rows->groups[i - 1];
    }
    rows->run_ends[runs++] = (uint16_t)rows->count;
    rows->has_runs = runs * 2 <= rows->count;
    rows->run_count = runs * MIN_MEAN_RUN_LENGTH <= rows->count ? runs : 0;
}

bool sqe_aggregate_add(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer,
                       sqe_lanes lanes, size_t count)
{
    static const uint64_t only_group[SQE_MAX_BATCH_ROWS] = {0};
    uint64_t groups[SQE_MAX_BATCH_ROWS];
    uint64_t masked[SQE_MAX_BATCH_ROWS];
    grouped_rows rows;
    rows.count = count;
    rows.groups = collector->keys.count ? groups : collector->is_nested ? lanes[0] : only_group;
    if (collector->keys.count) {
        size_t known = buffer->count;
        if (!sqe_hash_insert(worker, buffer, collector->keys, lanes, count, groups))
            return false;
        if (buffer->count > known)
            start_groups(collector, buffer, known);
    }
    rows.run_ends[0] = (uint16_t)count;
    rows.run_count = 1;
    rows.has_runs = true;
    if (rows.groups != only_group)
        find_runs(&rows);
    for (size_t a = 0; a < collector->accumulators.count; a++) {
        const sqe_accumulator *accumulator = &collector->accumulators.items[a];
        if (accumulator->kind == SQE_FIRST_ROW_IN_ORDER) {
            keep_first_rows(accumulator, buffer, &rows, lanes);
            continue;
        }
        if (is_distinct(accumulator) &&
            !mask_duplicates(worker, accumulator, &buffer->parts[a], &rows, lanes, masked))
            return false;
        const uint64_t *values = is_distinct(accumulator)              ? masked
                                 : accumulator->kind == SQE_COUNT_ROWS ? only_group
                                                                       : lanes[accumulator->lane];
        if (!accumulate(accumulator->kind, &rows, values, buffer->columns[accumulator->column]))
            return false;
    }
    return true;
}
