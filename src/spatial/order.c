#include "spatial/order.h"

#include "base/processor.h"

#if SQE_HAS_AVX2_BUILD
#include <immintrin.h>
#endif

void sqe_sift_neighbour(sqecs_neighbour *heap, size_t count, size_t hole, sqecs_neighbour item)
{
    for (size_t child; (child = hole * 2 + 1) < count; hole = child) {
        child += child + 1 < count && sqe_neighbour_precedes(heap[child], heap[child + 1]);
        if (!sqe_neighbour_precedes(item, heap[child]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = item;
}

void sqe_heapify_neighbours(sqecs_neighbour *items, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sqe_sift_neighbour(items, count, i, items[i]);
}

static void insertion_sort_neighbours(sqecs_neighbour *items, size_t count)
{
    for (size_t i = 1; i < count; i++)
        sqe_insert_neighbour(items, i, items[i]);
}

static void heap_sort_neighbours(sqecs_neighbour *items, size_t count)
{
    sqe_heapify_neighbours(items, count);
    while (--count > 0) {
        sqecs_neighbour last = items[count];
        items[count] = items[0];
        sqe_sift_neighbour(items, count, 0, last);
    }
}

/* ---- A rank sort ----
 *
 * A match's rank is the number of matches that are nearer in single precision. The loops go over
 * whole blocks, and have hardly a branch. The padding of the last block is infinitely far, and so
 * is ranked after every match. */

enum {
    PADDED_MATCHES = SQE_MATCHES_AT_ONCE + SQE_MATCH_BLOCK,
    MIN_RANKED_NEIGHBOURS = 4
};

/* Writes the ranks of the first `padded` distances, or of their squares, and returns their sum. */
typedef size_t (*square_ranker)(const double *squares, size_t padded, int32_t *ranks);

SQE_INLINE size_t rank_portably(const double *squares, size_t padded, int32_t *ranks)
{
    size_t sum = 0;
    for (size_t first = 0; first < padded; first += SQE_MATCH_BLOCK) {
        float keys[SQE_MATCH_BLOCK];
        int32_t block[SQE_MATCH_BLOCK] = {0};
        for (size_t i = 0; i < SQE_MATCH_BLOCK; i++)
            keys[i] = (float)squares[first + i];
        for (size_t other = 0; other < padded; other++) {
            SQE_UNROLL(1)
            for (size_t i = 0; i < SQE_MATCH_BLOCK; i++)
                block[i] += (float)squares[other] < keys[i];
        }
        for (size_t i = 0; i < SQE_MATCH_BLOCK; i++)
            sum += (size_t)(ranks[first + i] = block[i]);
    }
    return sum;
}

#if SQE_HAS_AVX2_BUILD
/* Floats that are not negative compare as their bits do. A comparison gives -1 for true. */
SQE_INLINE SQE_AVX2_TARGET size_t rank_with_avx2(const double *squares, size_t padded,
                                                 int32_t *ranks)
{
    int32_t keys[PADDED_MATCHES];
    for (size_t first = 0; first < padded; first += SQE_MATCH_BLOCK) {
        __m256 block = _mm256_set_m128(_mm256_cvtpd_ps(_mm256_loadu_pd(squares + first + 4)),
                                       _mm256_cvtpd_ps(_mm256_loadu_pd(squares + first)));
        _mm256_storeu_si256((void *)(keys + first), _mm256_castps_si256(block));
    }
    __m256i sums = _mm256_setzero_si256();
    for (size_t first = 0; first < padded; first += SQE_MATCH_BLOCK) {
        __m256i ours = _mm256_loadu_si256((const void *)(keys + first));
        __m256i nearer = _mm256_setzero_si256();
        for (size_t others = 0; others < padded; others += SQE_MATCH_BLOCK)
            for (size_t i = 0; i < SQE_MATCH_BLOCK; i++)
                nearer = _mm256_sub_epi32(
                    nearer, _mm256_cmpgt_epi32(ours, _mm256_set1_epi32(keys[others + i])));
        _mm256_storeu_si256((void *)(ranks + first), nearer);
        sums = _mm256_add_epi32(sums, nearer);
    }
    __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    sum = _mm_hadd_epi32(sum, sum);
    return (size_t)_mm_cvtsi128_si32(_mm_hadd_epi32(sum, sum));
}
#endif

/* Writes `items` to `sorted` by their ranks. Those of equal rank take consecutive places, and an
 * insertion sort then orders them. */
static void place_by_rank(const sqecs_neighbour *items, size_t count, const int32_t *ranks,
                          sqecs_neighbour *sorted)
{
    uint8_t taken[PADDED_MATCHES] = {0};
    for (size_t i = 0; i < count; i++)
        sorted[ranks[i] + taken[ranks[i]]++] = items[i];
    insertion_sort_neighbours(sorted, count);
}

static SQE_NOINLINE void place_tied_matches(const sqe_grid_matches *matches, const int32_t *ranks,
                                            sqecs_neighbour *sorted)
{
    sqecs_neighbour items[SQE_MATCHES_AT_ONCE];
    for (size_t i = 0; i < matches->count; i++)
        items[i] = sqe_match_at(matches, i);
    place_by_rank(items, matches->count, ranks, sorted);
}

SQE_INLINE void sort_by_rank(sqe_grid_matches *matches, sqecs_neighbour *restrict sorted,
                             square_ranker rank)
{
    size_t count = matches->count;
    size_t padded = sqe_align_up(count, SQE_MATCH_BLOCK);
    for (size_t i = 0; i < SQE_MATCH_BLOCK; i++) {
        matches->squares[count + i] = INFINITY;
        matches->entities[count + i] = 0;
    }
    int32_t ranks[PADDED_MATCHES];
    size_t sum_without_ties = count * (count - 1) / 2 + (padded - count) * count;
    if (SQE_UNLIKELY(rank(matches->squares, padded, ranks) != sum_without_ties)) {
        place_tied_matches(matches, ranks, sorted);
        return;
    }
    for (size_t first = 0; first < padded; first += SQE_MATCH_BLOCK) {
        double distances[SQE_MATCH_BLOCK];
        SQE_UNROLL(1)
        for (size_t i = 0; i < SQE_MATCH_BLOCK; i++)
            distances[i] = sqrt(matches->squares[first + i]);
        for (size_t i = 0; i < SQE_MATCH_BLOCK; i++)
            sorted[ranks[first + i]] =
                (sqecs_neighbour){sqe_match_entity(matches, first + i), distances[i]};
    }
}

#if SQE_HAS_AVX2_BUILD
static SQE_AVX2_TARGET void sort_by_rank_with_avx2(sqe_grid_matches *matches,
                                                   sqecs_neighbour *sorted)
{
    sort_by_rank(matches, sorted, rank_with_avx2);
}

static SQE_AVX2_TARGET void find_ranks_with_avx2(const double *keys, size_t padded, int32_t *ranks)
{
    rank_with_avx2(keys, padded, ranks);
}
#endif

static SQE_NOINLINE void sort_by_rank_portably(sqe_grid_matches *matches, sqecs_neighbour *sorted)
{
    sort_by_rank(matches, sorted, rank_portably);
}

void sqe_sort_matches(sqe_grid_matches *matches, sqecs_neighbour *sorted)
{
#if SQE_HAS_AVX2_BUILD
    if (sqe_processor_has_avx2()) {
        sort_by_rank_with_avx2(matches, sorted);
        return;
    }
#endif
    sort_by_rank_portably(matches, sorted);
}

static void find_ranks(const double *keys, size_t padded, int32_t *ranks)
{
#if SQE_HAS_AVX2_BUILD
    if (sqe_processor_has_avx2()) {
        find_ranks_with_avx2(keys, padded, ranks);
        return;
    }
#endif
    rank_portably(keys, padded, ranks);
}

static SQE_NOINLINE void rank_sort_neighbours(sqecs_neighbour *items, size_t count)
{
    sqecs_neighbour unsorted[SQE_MATCHES_AT_ONCE];
    double keys[PADDED_MATCHES];
    int32_t ranks[PADDED_MATCHES] = {0};
    for (size_t i = 0; i < count; i++)
        keys[i] = items[i].distance;
    for (size_t i = 0; i < SQE_MATCH_BLOCK; i++)
        keys[count + i] = INFINITY;
    find_ranks(keys, sqe_align_up(count, SQE_MATCH_BLOCK), ranks);
    place_by_rank(memcpy(unsorted, items, count * sizeof *items), count, ranks, items);
}

void sqe_sort_neighbours(sqecs_neighbour *items, size_t count)
{
    if (count < MIN_RANKED_NEIGHBOURS)
        insertion_sort_neighbours(items, count);
    else if (count <= SQE_MATCHES_AT_ONCE)
        rank_sort_neighbours(items, count);
    else
        heap_sort_neighbours(items, count);
}
