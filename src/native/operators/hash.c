/* A hash table over a buffer's keys, with linear probing. Rows are numbered in the order in which
 * their keys first arrived, so no result depends on a hash. */
#include "native/operators/buffer.h"

#include "base/hash.h"

enum {
    MIN_HASH_SLOT_BITS = 6,
    /* The maximum load factor is a quarter up to this size, and a half above it. */
    SPARSE_SLOT_BITS = 16,
    RECENT_TEXTS = 16
};

SQE_INLINE uint64_t mixed_key(uint64_t hash, uint64_t key)
{
    key ^= hash;
    return (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
}

/* A cache entry. Rows often share a few text blobs, so the hash or lookup of each is remembered. */
typedef struct recent_text {
    uint64_t text, result;
} recent_text;

SQE_INLINE recent_text *recent_text_for(recent_text *recent, uint64_t text)
{
    return &recent[(mixed_key(0, text) >> 32) * RECENT_TEXTS >> 32];
}

SQE_INLINE uint64_t hash_of_text(uint64_t lane)
{
    const sqecs_blob *text = sqe_lane_text(lane);
    return text ? sqe_hash_bytes(0, text->bytes, text->size) : 0;
}

static void hash_texts(const uint64_t *texts, size_t count, uint64_t *hashes)
{
    recent_text recent[RECENT_TEXTS] = {{0}};
    for (size_t i = 0; i < count; i++) {
        recent_text *known = recent_text_for(recent, texts[i]);
        if (known->text != texts[i])
            *known = (recent_text){texts[i], hash_of_text(texts[i])};
        hashes[i] = mixed_key(hashes[i], known->result);
    }
}

/* Hashes the keys of `count` rows, starting at the row `first`. */
static void hash_keys(sqe_keys keys, sqe_lanes lanes, size_t first, size_t count,
                      uint64_t *restrict hashes)
{
    if (keys.count == 0 || keys.items[0].is_text)
        memset(hashes, 0, count * sizeof *hashes);
    for (size_t k = 0; k < keys.count; k++) {
        const uint64_t *restrict lane = lanes[k] + first;
        if (keys.items[k].is_text)
            hash_texts(lane, count, hashes);
        else if (k == 0)
            for (size_t i = 0; i < count; i++)
                hashes[i] = mixed_key(0, lane[i]);
        else
            for (size_t i = 0; i < count; i++)
                hashes[i] = mixed_key(hashes[i], lane[i]);
    }
}

SQE_INLINE bool row_has_key(const sqe_buffer *buffer, size_t row, sqe_keys keys, sqe_lanes lanes,
                            size_t lane)
{
    for (size_t k = 0; k < keys.count; k++) {
        uint64_t held = buffer->columns[k][row];
        if (held != lanes[k][lane] &&
            !(keys.items[k].is_text &&
              sqe_blob_equals(sqe_lane_text(held), sqe_lane_text(lanes[k][lane]))))
            return false;
    }
    return true;
}

/* Returns the slot that has the key, or the empty one where it belongs. */
SQE_INLINE uint32_t *slot_for_key(const sqe_buffer *buffer, sqe_keys keys, sqe_lanes lanes,
                                  size_t lane, uint64_t hash)
{
    size_t last = ((size_t)1 << buffer->slot_bits) - 1;
    size_t place = (size_t)(hash >> (64 - buffer->slot_bits));
    while (buffer->slots[place] &&
           !row_has_key(buffer, buffer->slots[place] - 1, keys, lanes, lane))
        place = (place + 1) & last;
    return &buffer->slots[place];
}

static size_t rows_for_slots(uint32_t slot_bits)
{
    return ((size_t)1 << slot_bits) / (slot_bits <= SPARSE_SLOT_BITS ? 4 : 2);
}

static bool grow_slots(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys, size_t rows)
{
    uint32_t bits = SQE_MAX(buffer->slot_bits + 2, (uint32_t)MIN_HASH_SLOT_BITS);
    while (rows_for_slots(bits) < rows)
        bits++;
    size_t last = ((size_t)1 << bits) - 1;
    uint32_t *slots = sqe_worker_alloc(worker, last + 1, sizeof *slots);
    if (!slots || !sqe_worker_copy_or_zero(worker, slots, NULL, (last + 1) * sizeof *slots))
        return false;
    buffer->slots = slots;
    buffer->slot_bits = bits;
    uint64_t hashes[SQE_MAX_BATCH_ROWS];
    for (size_t first = 0; first < buffer->count; first += SQE_MAX_BATCH_ROWS) {
        size_t count = SQE_MIN(buffer->count - first, (size_t)SQE_MAX_BATCH_ROWS);
        hash_keys(keys, (sqe_lanes)buffer->columns, first, count, hashes);
        for (size_t i = 0; i < count; i++) {
            size_t place = (size_t)(hashes[i] >> (64 - bits));
            while (slots[place])
                place = (place + 1) & last;
            slots[place] = (uint32_t)(first + i + 1);
        }
        if (!sqe_worker_count_work(worker, count))
            return false;
    }
    return true;
}

bool sqe_hash_reserve(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys, size_t count)
{
    return sqe_buffer_reserve(worker, buffer, count) &&
           ((buffer->slots && buffer->count + count <= rows_for_slots(buffer->slot_bits)) ||
            grow_slots(worker, buffer, keys, buffer->count + count));
}

/* A single numeric key is the most common case, so it gets specialised loops. */
static const sqe_key one_number[] = {{0}};

static bool is_one_number(sqe_keys keys)
{
    return keys.count == 1 && !keys.items[0].is_text;
}

SQE_INLINE void insert_keys(sqe_buffer *buffer, sqe_keys keys, sqe_lanes lanes, size_t count,
                            uint64_t *rows)
{
    sqe_buffer table = *buffer;
    for (size_t i = 0; i < count; i++) {
        uint32_t *slot = slot_for_key(&table, keys, lanes, i, rows[i]);
        if (!*slot) {
            for (size_t k = 0; k < keys.count; k++)
                table.columns[k][table.count] = lanes[k][i];
            *slot = (uint32_t)++table.count;
        }
        rows[i] = *slot - 1;
    }
    buffer->count = table.count;
}

bool sqe_hash_insert(sqe_worker *worker, sqe_buffer *buffer, sqe_keys keys, sqe_lanes lanes,
                     size_t count, uint64_t *rows)
{
    if (!sqe_hash_reserve(worker, buffer, keys, count))
        return false;
    hash_keys(keys, lanes, 0, count, rows);
    if (is_one_number(keys))
        insert_keys(buffer, (sqe_keys){one_number, 1}, lanes, count, rows);
    else
        insert_keys(buffer, keys, lanes, count, rows);
    return true;
}

/* Looks up numeric keys. A branch on whether a key matches would be unpredictable, so each round
 * probes one slot for every unresolved key, without branching. `rows` holds the hashes on entry. */
static void find_numbers(const sqe_buffer *buffer, const uint64_t *restrict lane, size_t count,
                         uint64_t *restrict rows)
{
    const uint64_t *restrict held = buffer->columns[0];
    const uint32_t *restrict slots = buffer->slots;
    size_t last = ((size_t)1 << buffer->slot_bits) - 1;
    size_t places[SQE_MAX_BATCH_ROWS];
    uint16_t sought[SQE_MAX_BATCH_ROWS] = {0};
    for (size_t i = 0; i < count; i++) {
        places[i] = (size_t)(rows[i] >> (64 - buffer->slot_bits));
        sought[i] = (uint16_t)i;
    }
    for (size_t step = 0, left = 0; count > 0; count = left, left = 0, step++) {
        for (size_t next = 0; next < count; next++) {
            size_t i = sought[next];
            uint32_t slot = slots[(places[i] + step) & last];
            rows[i] = slot;
            sought[left] = (uint16_t)i;
            left += (slot != 0) & (held[slot - (slot != 0)] != lane[i]);
        }
    }
}

static void find_texts(const sqe_buffer *buffer, sqe_keys keys, sqe_lanes lanes, size_t count,
                       uint64_t *restrict rows)
{
    recent_text recent[RECENT_TEXTS];
    memset(recent, 0xff, sizeof recent);
    for (size_t i = 0; i < count; i++) {
        recent_text *known = recent_text_for(recent, lanes[0][i]);
        if (known->text != lanes[0][i])
            *known =
                (recent_text){lanes[0][i], *slot_for_key(buffer, keys, lanes, i,
                                                         mixed_key(0, hash_of_text(lanes[0][i])))};
        rows[i] = known->result;
    }
}

void sqe_hash_find(const sqe_buffer *buffer, sqe_keys keys, sqe_lanes lanes, size_t count,
                   uint64_t *rows)
{
    if (buffer->count == 0) {
        memset(rows, 0, count * sizeof *rows);
        return;
    }
    if (keys.count == 1 && keys.items[0].is_text) {
        find_texts(buffer, keys, lanes, count, rows);
        return;
    }
    hash_keys(keys, lanes, 0, count, rows);
    if (is_one_number(keys))
        find_numbers(buffer, lanes[0], count, rows);
    else
        for (size_t i = 0; i < count; i++)
            rows[i] = *slot_for_key(buffer, keys, lanes, i, rows[i]);
}
