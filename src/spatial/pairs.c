/* A bucket sort over the range of the keys. Each level of recursion uses up at least four of the 64
 * bits, and an insertion sort finishes the small buckets. */
#include "spatial/pairs.h"

#include "world/entity.h"

enum {
    SMALL_BUCKET = 24,
    MAX_BUCKET_BITS = 16
};

SQE_INLINE uint64_t pair_key(const sqecs_overlap *pair)
{
    return (uint64_t)sqe_index_of(pair->a) << 32 | sqe_index_of(pair->b);
}

static void insertion_sort_pairs(sqecs_overlap *pairs, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (pair_key(&pairs[i - 1]) < pair_key(&pairs[i]))
            continue;
        sqecs_overlap pair = pairs[i];
        size_t place = i;
        for (; place > 0 && pair_key(&pair) < pair_key(&pairs[place - 1]); place--)
            pairs[place] = pairs[place - 1];
        pairs[place] = pair;
    }
}

/* Writes the pairs to `bucketed`, each fewer than SMALL_BUCKET places from its sorted place. */
static sqecs_status distribute_pairs(sqe_memory *memory, sqecs_overlap *pairs, size_t count,
                                     sqecs_overlap *bucketed)
{
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (size_t i = 0; i < count; i++) {
        low = SQE_MIN(low, pair_key(&pairs[i]));
        high = SQE_MAX(high, pair_key(&pairs[i]));
    }
    uint32_t range_bits = sqe_highest_bit(high - low) + 1;
    uint32_t bucket_bits = SQE_MIN(sqe_highest_bit(count) + 2, (uint32_t)MAX_BUCKET_BITS);
    uint32_t shift = range_bits > bucket_bits ? range_bits - bucket_bits : 0;
    size_t bucket_count = (size_t)((high - low) >> shift) + 1;
    uint32_t *ends = sqe_alloc_zeroed(memory, bucket_count, sizeof *ends);
    if (!ends)
        return SQECS_NOMEM;

    for (size_t i = 0; i < count; i++)
        ends[(pair_key(&pairs[i]) - low) >> shift]++;
    uint32_t largest = 0;
    for (uint32_t bucket = 0, start = 0; bucket < bucket_count; bucket++) {
        uint32_t size = ends[bucket];
        largest = SQE_MAX(largest, size);
        ends[bucket] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        bucketed[ends[(pair_key(&pairs[i]) - low) >> shift]++] = pairs[i];

    sqecs_status status = SQECS_OK;
    for (size_t bucket = 0, start = 0;
         largest > SMALL_BUCKET && bucket < bucket_count && status == SQECS_OK;
         start = ends[bucket++]) {
        size_t size = ends[bucket] - start;
        if (size > SMALL_BUCKET)
            status = distribute_pairs(memory, memcpy(pairs, bucketed + start, size * sizeof *pairs),
                                      size, bucketed + start);
    }
    sqe_free(memory, ends);
    return status;
}

sqecs_status sqe_sort_pairs(sqe_memory *memory, sqecs_overlap *pairs, size_t count,
                            sqecs_overlap *sorted)
{
    if (count > SMALL_BUCKET)
        SQE_TRY(distribute_pairs(memory, pairs, count, sorted));
    else if (count > 0)
        memcpy(sorted, pairs, count * sizeof *pairs);
    insertion_sort_pairs(sorted, count);
    return SQECS_OK;
}
