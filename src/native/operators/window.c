/* The columns that window functions are computed from: the bounds of each row's partition, peers
 * and frame, and totals over its frame. */
#include "native/operators/buffer.h"

typedef struct window_partition {
    sqe_worker *worker;
    const sqe_collector *collector;
    const sqe_buffer *buffer;
    size_t start, end;
    /* How many leading sort keys peers share; just the partition's if no column needs peers. */
    size_t peer_keys;
    uint32_t *peers;       /* for each row, the number of its peer group, from 0 */
    uint32_t *peer_starts; /* the first row of each peer group, and then the partition's end */
    size_t peer_count;
    uint64_t *suffixes; /* for each row, the suffix total of compute_totals */
} window_partition;

SQE_INLINE bool rows_tie(const window_partition *partition, size_t first_key, size_t end_key,
                         size_t row)
{
    for (size_t k = first_key; k < end_key; k++) {
        sqe_key key = partition->collector->order.items[k];
        const uint64_t *column = partition->buffer->columns[key.column];
        if (column[row - 1] != column[row] &&
            (!key.is_text || sqe_key_compare(key, column[row - 1], column[row])))
            return false;
    }
    return true;
}

static bool find_next_partition(window_partition *partition)
{
    const sqe_collector *collector = partition->collector;
    size_t row = partition->start = partition->end;
    partition->peer_count = 0;
    do {
        if (row == partition->start ||
            !rows_tie(partition, collector->partition_keys, partition->peer_keys, row))
            partition->peer_starts[partition->peer_count++] = (uint32_t)row;
        partition->peers[row] = (uint32_t)partition->peer_count - 1;
        if (!sqe_worker_poll(partition->worker, row++))
            return false;
    } while (row < partition->buffer->count &&
             rows_tie(partition, 0, collector->partition_keys, row));
    partition->end = row;
    partition->peer_starts[partition->peer_count] = (uint32_t)row;
    return true;
}

/* ---- Frames ---- */

/* Finds a bound of a RANGE frame with an offset. Bounds never move backwards from row to row, so
 * the search resumes at `from`. A NULL is never within the offset of a number. */
static size_t bound_by_value(const window_partition *partition, const sqe_window_column *column,
                             size_t row, double distance, bool is_end, size_t from)
{
    const sqe_keys *order = &partition->collector->order;
    double sign = order->items[order->count - 1].descending ? -1 : 1;
    double limit = sign * sqe_buffer_real(partition->buffer, column->range_column, row) + distance;
    for (; from < partition->end; from++) {
        double value = sign * sqe_buffer_real(partition->buffer, column->range_column, from);
        if (isnan(value) ? from > row : is_end ? value > limit : value >= limit)
            break;
    }
    return from;
}

/* Returns where the row's frame starts or ends. `from` is that bound for the previous row. */
static size_t frame_bound(const window_partition *partition, const sqe_window_column *column,
                          size_t row, bool is_end, size_t from)
{
    double distance = is_end ? column->frame.end : column->frame.start;
    if (isinf(distance))
        return distance < 0 ? partition->start : partition->end;
    if (column->frame.unit == SQE_FRAME_ROWS)
        return (size_t)fmin(fmax((double)(row + is_end) + distance, (double)partition->start),
                            (double)partition->end);
    if (column->frame.unit == SQE_FRAME_RANGE && distance != 0) {
        if (!isnan(sqe_buffer_real(partition->buffer, column->range_column, row)))
            return bound_by_value(partition, column, row, distance, is_end, from);
        distance = 0;
    }
    double peers = fmax(partition->peers[row] + is_end + distance, 0);
    return partition->peer_starts[(size_t)fmin(peers, (double)partition->peer_count)];
}

/* ---- Totals ---- */

/* The total of no rows is 0. A total of SQE_FIRST_ROW_IN_ORDER is that row's position + 1. */
static uint64_t combined_total(const window_partition *partition, const sqe_window_column *column,
                               uint64_t earlier, uint64_t later, bool *fails)
{
    if (column->total != SQE_FIRST_ROW_IN_ORDER)
        return sqe_sum_add(column->total, earlier, later, fails);
    for (size_t k = 0; earlier && later && k < column->keys.count; k++) {
        const uint64_t *keys = partition->buffer->columns[column->keys.items[k].column];
        int order = sqe_key_compare(column->keys.items[k], keys[earlier - 1], keys[later - 1]);
        if (order)
            return order < 0 ? earlier : later;
    }
    return earlier ? earlier : later;
}

static uint64_t total_of_row(const window_partition *partition, const sqe_window_column *column,
                             size_t row)
{
    return column->total == SQE_FIRST_ROW_IN_ORDER ? row + 1
                                                   : partition->buffer->columns[column->input][row];
}

/* A frame's total combines a stored suffix total of the rows before `middle` with a running total
 * of the rows from `middle` on. When the frame starts past `middle`, the suffix totals are
 * recomputed. Nothing is subtracted, and each row is added at most twice. */
static bool compute_totals(const window_partition *partition, const sqe_window_column *column,
                           uint64_t *out)
{
    size_t start = partition->start, end = start, middle = start, added = start;
    uint64_t running = 0;
    bool fails = false;
    for (size_t row = partition->start; row < partition->end; row++) {
        start = frame_bound(partition, column, row, false, start);
        end = frame_bound(partition, column, row, true, end);
        uint64_t total = 0;
        if (start > middle && start < end) {
            for (size_t i = end; i-- > start;)
                total = partition->suffixes[i] = combined_total(
                    partition, column, total_of_row(partition, column, i), total, &fails);
            middle = added = end;
            running = 0;
        }
        for (; start < end && added < end; added++)
            running = combined_total(partition, column, running,
                                     total_of_row(partition, column, added), &fails);
        if (start < end)
            total =
                combined_total(partition, column, start < middle ? partition->suffixes[start] : 0,
                               running, &fails);
        out[row] = column->total != SQE_FIRST_ROW_IN_ORDER ? total
                   : total                                 ? sqe_lane_bits((double)(total - 1))
                                                           : sqe_lane_bits(NAN);
        if (!sqe_worker_poll(partition->worker, row))
            return false;
    }
    return !fails;
}

static bool compute_window_positions(const window_partition *partition,
                                     const sqe_window_column *column, uint64_t *out)
{
    size_t place = partition->start;
    for (size_t row = partition->start; row < partition->end; row++) {
        size_t peers = partition->peers[row];
        if (column->measure == SQE_PARTITION_END)
            place = partition->end;
        else if (column->measure == SQE_PEERS_START || column->measure == SQE_PEERS_END)
            place = partition->peer_starts[peers + (column->measure == SQE_PEERS_END)];
        else if (column->measure == SQE_PEERS_NUMBER)
            place = peers + 1;
        else if (column->measure != SQE_PARTITION_START)
            place = frame_bound(partition, column, row, column->measure == SQE_FRAME_END, place);
        out[row] = sqe_lane_bits((double)(int64_t)place);
        if (!sqe_worker_poll(partition->worker, row))
            return false;
    }
    return true;
}

static bool needs_peers(const sqe_collector *collector)
{
    for (size_t i = 0; i < collector->window.count; i++)
        if (collector->window.items[i].measure > SQE_PARTITION_END)
            return true;
    return false;
}

bool sqe_window_compute(sqe_worker *worker, const sqe_collector *collector, sqe_buffer *buffer)
{
    size_t room = buffer->count + 1;
    window_partition partition = {
        worker, collector, buffer,
        .peer_keys = needs_peers(collector) ? collector->order.count : collector->partition_keys,
        .suffixes = sqe_worker_scratch(worker, room, sizeof(uint64_t) + 2 * sizeof(uint32_t))};
    if (!partition.suffixes)
        return false;
    partition.peers = (void *)(partition.suffixes + room);
    partition.peer_starts = partition.peers + room;
    while (partition.end < buffer->count) {
        if (!find_next_partition(&partition))
            return false;
        for (size_t i = 0; i < collector->window.count; i++) {
            const sqe_window_column *column = &collector->window.items[i];
            uint64_t *out = buffer->columns[column->column];
            if (!(column->measure == SQE_FRAME_TOTAL ? compute_totals : compute_window_positions)(
                    &partition, column, out) ||
                !sqe_worker_count_work(worker, 8 * (partition.end - partition.start)))
                return false;
        }
    }
    return true;
}
