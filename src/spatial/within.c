/* Finding the bodies within a radius through a hash grid. A batch of searches first lists all the
 * packs to test and then tests them, so that cache misses overlap and few branches are
 * mispredicted. A run is the contiguous bodies of a range of cells along the grid's first axis. */
#include "base/processor.h"
#include "spatial/hash_grid.h"

#include <math.h>

#if SQE_HAS_AVX2_BUILD
#include <immintrin.h>
#endif

enum {
    MAX_PACKS = SQE_MAX_MATCHES / SQE_PACK_BODIES,
    ENOUGH_PACKS = 256, /* ends a batch, so that its packs and matches fit the L1 cache */
    MAX_RUNS = 400,     /* a search that covers more runs gives up */
    LISTED_AT_ONCE = 8,
    WHOLE_PACK = (1 << SQE_PACK_BODIES) - 1
};

/* The packs that several searches are to test. */
typedef struct pack_list {
    uint32_t numbers[MAX_PACKS + LISTED_AT_ONCE];
    uint8_t members[MAX_PACKS + LISTED_AT_ONCE]; /* a bit for each body that is in the run */
    size_t ends[SQE_MAX_BATCH_BALLS];
    double bounds[SQE_MAX_BATCH_BALLS]; /* each ball's largest squared distance */
} pack_list;

/* The cells of an axis that a search covers, each once. They may wrap around. */
typedef struct cell_span {
    uint32_t first, count;
} cell_span;

SQE_INLINE cell_span span_around(const sqe_hashed_axis *axis, const sqe_ball *ball, double reach)
{
    double centre = ball->centre[axis->coordinate];
    if (!axis->last)
        return (cell_span){0, 1};
    uint32_t first = sqe_step_along(axis, centre - reach);
    uint32_t more = sqe_step_along(axis, centre + reach) - first;
    return (cell_span){first & axis->last, SQE_MIN(more, axis->last) + 1};
}

/* Appends the packs of the bodies from `first` up to `end`. Returns the list's new count, or
 * MAX_PACKS if they don't fit. */
SQE_INLINE size_t list_run(pack_list *list, size_t count, uint32_t first, uint32_t end)
{
    uint32_t number = first / SQE_PACK_BODIES;
    size_t last = count + (end / SQE_PACK_BODIES - number);
    if (last >= MAX_PACKS)
        return MAX_PACKS;
    for (size_t next = count; next <= last; next += LISTED_AT_ONCE, number += LISTED_AT_ONCE) {
#pragma GCC unroll 1
        for (uint32_t i = 0; i < LISTED_AT_ONCE; i++)
            list->numbers[next + i] = number + i;
        memset(list->members + next, WHOLE_PACK, LISTED_AT_ONCE);
    }
    uint32_t head = WHOLE_PACK << first % SQE_PACK_BODIES & WHOLE_PACK;
    uint32_t tail = ((1U << end % SQE_PACK_BODIES) - 1) & (last == count ? head : WHOLE_PACK);
    list->members[count] = (uint8_t)head;
    list->members[last] = (uint8_t)tail;
    return last + (tail != 0);
}

/* Appends the packs of the cells that the ball touches. Returns the list's new count, or MAX_PACKS
 * to give up. `reach` allows for rounding, and for a distance so small that its square is 0. */
SQE_INLINE size_t list_ball(const sqe_hash_grid *grid, const sqe_ball *ball, pack_list *list,
                            size_t count)
{
    const sqe_hashed_axis *axes = grid->axes;
    double reach = ball->radius * (1 + 0x1p-40) + 0x1p-500;
    cell_span run = span_around(&axes[0], ball, reach);
    cell_span rows = span_around(&axes[1], ball, reach);
    cell_span layers = span_around(&axes[2], ball, reach);
    if ((uint64_t)rows.count * layers.count > MAX_RUNS)
        return MAX_PACKS;
    uint32_t end = SQE_MIN(run.first + run.count, axes[0].last + 1);
    uint32_t wrapped = run.first + run.count - end;
    for (uint32_t layer = layers.first; layer < layers.first + layers.count; layer++) {
        for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
            const uint32_t *starts = grid->starts.items + (row & axes[1].last) * axes[1].stride +
                                     (layer & axes[2].last) * axes[2].stride;
            count = list_run(list, count, starts[run.first], starts[end]);
            if (SQE_UNLIKELY(wrapped))
                count = list_run(list, count, starts[0], starts[wrapped]);
        }
    }
    return count;
}

/* Returns the largest square whose root rounds to the radius or less. That is either radius *
 * radius or the next double. */
SQE_INLINE double exact_square(double radius)
{
    double square = radius * radius;
    uint64_t bits = 0;
    memcpy(&bits, &square, sizeof bits);
    bits++;
    double next = 0;
    memcpy(&next, &bits, sizeof next);
    return sqrt(next) <= radius ? next : square;
}

SQE_INLINE bool suits_grid(const sqe_ball *ball)
{
    return ball->radius < FLT_MAX && (ball->radius > FLT_MIN || ball->radius == 0) &&
           fabs(ball->centre[0]) + fabs(ball->centre[1]) + fabs(ball->centre[2]) < INFINITY;
}

/* Lists the packs of as many leading balls as it can, and returns the number of those balls. */
SQE_INLINE size_t list_balls(const sqe_hash_grid *grid, const sqe_ball *balls, size_t count,
                             pack_list *list)
{
    size_t packs = 0;
    for (size_t i = 0; i < count; i++) {
        if (packs > ENOUGH_PACKS || !suits_grid(&balls[i]) ||
            (packs = list_ball(grid, &balls[i], list, packs)) == MAX_PACKS)
            return i;
        list->ends[i] = packs;
        bool same_radius = i > 0 && balls[i].radius == balls[i - 1].radius;
        list->bounds[i] = same_radius ? list->bounds[i - 1] : exact_square(balls[i].radius);
    }
    return count;
}

SQE_INLINE void take_roots(sqe_ball_matches *matches, size_t count)
{
    for (size_t i = 0; i < count; i++)
        matches->distances[i] = sqrt(matches->distances[i]);
    matches->count = count;
}

static size_t search_portably(const sqe_hash_grid *grid, const sqe_ball *balls, size_t count,
                              sqe_ball_matches *matches)
{
    pack_list list;
    size_t found = 0;
    count = list_balls(grid, balls, count, &list);
    for (size_t ball = 0, next = 0; ball < count; ball++) {
        for (; next < list.ends[ball]; next++) {
            const sqe_body_pack *pack = &grid->packs[list.numbers[next]];
            for (uint32_t i = 0; i < SQE_PACK_BODIES; i++) {
                const double at[] = {pack->at[0][i], pack->at[1][i], pack->at[2][i]};
                double square = sqe_squared_distance(balls[ball].centre, at, SQE_MAX_AXES);
                matches->balls[found] = (uint8_t)ball;
                matches->entities[found] = pack->entities[i];
                matches->distances[found] = square;
                found += (square <= list.bounds[ball]) & list.members[next] >> i;
            }
        }
    }
    take_roots(matches, found);
    return count;
}

#if SQE_HAS_AVX2_BUILD
/* A compress-store: writes four doubles, starting with the lanes that have their bit in
 * `chosen`. */
SQE_INLINE SQE_AVX2_TARGET void store_chosen(double *to, __m256d lanes, uint32_t chosen)
{
#define HALVES(a, b, c)                                                        \
    {                                                                          \
        2 * (a), 2 * (a) + 1, 2 * (b), 2 * (b) + 1, 2 * (c), 2 * (c) + 1, 6, 7 \
    }
    static const _Alignas(__m256i) int32_t orders[WHOLE_PACK + 1][2 * SQE_PACK_BODIES] = {
        HALVES(0, 0, 0), HALVES(0, 0, 0), HALVES(1, 0, 0), HALVES(0, 1, 0),
        HALVES(2, 0, 0), HALVES(0, 2, 0), HALVES(1, 2, 0), HALVES(0, 1, 2),
        HALVES(3, 0, 0), HALVES(0, 3, 0), HALVES(1, 3, 0), HALVES(0, 1, 3),
        HALVES(2, 3, 0), HALVES(0, 2, 3), HALVES(1, 2, 3), HALVES(0, 1, 2)};
#undef HALVES
    __m256i order = _mm256_load_si256((const __m256i *)orders[chosen]);
    _mm256_storeu_pd(to,
                     _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_castpd_ps(lanes), order)));
}

static SQE_AVX2_TARGET size_t search_with_avx2(const sqe_hash_grid *grid, const sqe_ball *balls,
                                               size_t count, sqe_ball_matches *matches)
{
    const sqe_body_pack *packs = grid->packs;
    pack_list list;
    size_t found = 0;
    count = list_balls(grid, balls, count, &list);
    for (size_t ball = 0, next = 0; ball < count; ball++) {
        const __m256d x = _mm256_set1_pd(balls[ball].centre[0]);
        const __m256d y = _mm256_set1_pd(balls[ball].centre[1]);
        const __m256d z = _mm256_set1_pd(balls[ball].centre[2]);
        const __m256d bound = _mm256_set1_pd(list.bounds[ball]);
        for (size_t end = list.ends[ball]; next < end; next++) {
            const sqe_body_pack *pack = &packs[list.numbers[next]];
            __m256d dx = x - _mm256_load_pd(pack->at[0]);
            __m256d dy = y - _mm256_load_pd(pack->at[1]);
            __m256d dz = z - _mm256_load_pd(pack->at[2]);
            __m256d squares = dx * dx + dy * dy + dz * dz;
            uint32_t inside =
                (uint32_t)_mm256_movemask_pd(_mm256_cmp_pd(squares, bound, _CMP_LE_OQ)) &
                list.members[next];
            memset(matches->balls + found, (int)ball, SQE_PACK_BODIES);
            store_chosen(matches->entities + found, _mm256_load_pd(pack->entities), inside);
            store_chosen(matches->distances + found, squares, inside);
            found += sqe_popcount(inside);
        }
    }
    take_roots(matches, found);
    return count;
}
#endif

size_t sqe_hash_grid_search(const sqe_hash_grid *grid, const sqe_ball *balls, size_t count,
                            sqe_ball_matches *matches)
{
    matches->count = 0;
    if (grid->count == 0)
        return count;
#if SQE_HAS_AVX2_BUILD
    if (sqe_processor_has_avx2())
        return search_with_avx2(grid, balls, count, matches);
#endif
    return search_portably(grid, balls, count, matches);
}
