/* Sorting a buffer's rows: a stable radix sort by the first key, most significant bits first, and
 * then each run of ties by the next key. Text counts as a series of keys of seven bytes each. */
#include "native/operators/buffer.h"

enum {
    MAX_INSERTION_ROWS = 24,
    MAX_RADIX_BITS = 11,
    TEXT_KEY_BYTES = 7
};

typedef struct sorted_row {
    uint64_t key;
    uint32_t row;
} sorted_row;

/* Rows that tie in all keys before `key`, and in the first `offset` bytes of that one. */
typedef struct tied_rows {
    uint32_t first, count;
    uint32_t key, offset;
    bool has_keys; /* each sorted_row's `key` is loaded already */
} tied_rows;

typedef struct row_sorter {
    sqe_worker *worker;
    const sqe_buffer *buffer;
    sqe_keys order;
    sorted_row *rows, *spare;
    /* A stack of the ranges still to sort, each too long for an insertion sort. */
    tied_rows *pending;
    size_t pending_count;
} row_sorter;

SQE_INLINE bool row_precedes(const row_sorter *sorter, size_t from_key, size_t a, size_t b)
{
    for (size_t k = from_key; k < sorter->order.count; k++) {
        sqe_key key = sorter->order.items[k];
        const uint64_t *column = sorter->buffer->columns[key.column];
        if (column[a] == column[b])
            continue;
        int order = sqe_key_compare(key, column[a], column[b]);
        if (order)
            return order < 0;
    }
    return false;
}

/* Packs seven bytes of text into a key. The lowest byte is 0 for NULL, 255 if more text follows,
 * and otherwise the number of bytes + 1. */
static uint64_t key_of_text(const sqecs_blob *text, size_t offset)
{
    if (!text)
        return 0;
    size_t left = text->size - offset;
    uint64_t key = 0;
    for (size_t i = 0; i < TEXT_KEY_BYTES; i++)
        key = key << 8 | (i < left ? (unsigned char)text->bytes[offset + i] : 0U);
    return key << 8 | (left > TEXT_KEY_BYTES ? 255 : left + 1);
}

static void load_sort_keys(const row_sorter *sorter, tied_rows tied)
{
    sqe_key key = sorter->order.items[tied.key];
    const uint64_t *column = sorter->buffer->columns[key.column];
    uint64_t flip = key.descending ? UINT64_MAX : 0;
    for (sorted_row *at = sorter->rows + tied.first; at < sorter->rows + tied.first + tied.count;
         at++)
        at->key = flip ^ (key.is_text ? key_of_text(sqe_lane_text(column[at->row]), tied.offset)
                                      : column[at->row]);
}

static void sort_by_insertion(const row_sorter *sorter, tied_rows tied)
{
    sorted_row *rows = sorter->rows + tied.first;
    for (size_t i = 1; i < tied.count; i++) {
        sorted_row next = rows[i];
        size_t place = i;
        for (; place > 0 && next.key <= rows[place - 1].key &&
               (next.key < rows[place - 1].key ||
                row_precedes(sorter, tied.key, next.row, rows[place - 1].row));
             place--)
            rows[place] = rows[place - 1];
        rows[place] = next;
    }
}

SQE_INLINE void sort_or_postpone(row_sorter *sorter, tied_rows tied)
{
    if (tied.count > MAX_INSERTION_ROWS)
        sorter->pending[sorter->pending_count++] = tied;
    else if (tied.count > 1)
        sort_by_insertion(sorter, tied);
}

/* Queues rows whose keys all equal `value` for sorting by the rest of the text, or by the next
 * key. */
static void go_to_next_key(row_sorter *sorter, tied_rows tied, uint64_t value)
{
    sqe_key key = sorter->order.items[tied.key];
    bool has_more_text = key.is_text && (uint8_t)(key.descending ? ~value : value) == 255;
    tied.offset = has_more_text ? tied.offset + TEXT_KEY_BYTES : 0;
    tied.key += !has_more_text;
    tied.has_keys = false;
    if (tied.key < sorter->order.count)
        sorter->pending[sorter->pending_count++] = tied;
}

static bool distribute_rows(row_sorter *sorter, tied_rows tied)
{
    sorted_row *rows = sorter->rows + tied.first;
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    for (size_t i = 0; i < tied.count; i++) {
        least = SQE_MIN(least, rows[i].key);
        greatest = SQE_MAX(greatest, rows[i].key);
    }
    if (least == greatest) {
        go_to_next_key(sorter, tied, least);
        return true;
    }
    uint32_t bits = SQE_MIN(sqe_highest_bit(tied.count) + 1, (uint32_t)MAX_RADIX_BITS);
    uint32_t shift = SQE_MAX(sqe_highest_bit(greatest - least) + 1, bits) - bits;
    size_t bucket_count = (size_t)((greatest - least) >> shift) + 1;
    uint32_t ends[1 << MAX_RADIX_BITS];
    memset(ends, 0, bucket_count * sizeof *ends);
    for (size_t i = 0; i < tied.count; i++)
        ends[(rows[i].key - least) >> shift]++;
    for (uint32_t b = 0, start = 0; b < bucket_count; b++) {
        uint32_t count = ends[b];
        ends[b] = start;
        start += count;
    }
    for (size_t i = 0; i < tied.count; i++) {
        sorter->spare[ends[(rows[i].key - least) >> shift]++] = rows[i];
        if (!sqe_worker_poll(sorter->worker, i))
            return false;
    }
    if (!sqe_worker_copy_or_zero(sorter->worker, rows, sorter->spare, tied.count * sizeof *rows))
        return false;
    for (uint32_t b = 0, start = 0; b < bucket_count; start = ends[b++])
        sort_or_postpone(
            sorter, (tied_rows){tied.first + start, ends[b] - start, tied.key, tied.offset, true});
    return true;
}

static bool is_in_order(const row_sorter *sorter)
{
    for (size_t row = 1; sorter->order.count && row < sorter->buffer->count; row++)
        if (row_precedes(sorter, 0, row, row - 1))
            return false;
    return true;
}

bool sqe_sort_rows(sqe_worker *worker, sqe_buffer *buffer, sqe_keys order, size_t most)
{
    row_sorter sorter = {.worker = worker, .buffer = buffer, .order = order};
    size_t total = buffer->count;
    if (is_in_order(&sorter)) {
        buffer->count = most;
        return true;
    }
    sorter.rows = sqe_worker_scratch(worker, 2 * total + total / 8 + 2, sizeof(sorted_row));
    if (!sorter.rows)
        return false;
    sorter.spare = sorter.rows + total;
    sorter.pending = (void *)(sorter.spare + total);
    for (uint32_t row = 0; row < total; row++) {
        sorter.rows[row].row = row;
        if (!sqe_worker_poll(worker, row))
            return false;
    }
    sorter.pending[sorter.pending_count++] = (tied_rows){.count = (uint32_t)total};
    while (sorter.pending_count) {
        tied_rows tied = sorter.pending[--sorter.pending_count];
        if (tied.first >= most)
            continue;
        if (!tied.has_keys)
            load_sort_keys(&sorter, tied);
        if (tied.count <= MAX_INSERTION_ROWS)
            sort_by_insertion(&sorter, tied);
        else if (!distribute_rows(&sorter, tied))
            return false;
        if (!sqe_worker_count_work(worker, 8 * (uint64_t)tied.count))
            return false;
    }
    uint32_t *rows = (void *)sorter.spare;
    for (size_t i = 0; i < most; i++)
        rows[i] = sorter.rows[i].row;
    return sqe_buffer_permute(worker, buffer, rows, most, (void *)sorter.rows);
}
