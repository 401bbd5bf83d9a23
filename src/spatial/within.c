/* Finding the bodies within a radius through a hash grid. A search, or a batch of them, first lists
 * all the packs to test and then tests them, so that cache misses overlap and few branches are
 * mispredicted. */
#include "base/processor.h"
#include "spatial/pack_list.h"

#if SQE_HAS_AVX2_BUILD
#include <immintrin.h>
#endif

enum {
    ENOUGH_PACKS = 256 /* ends a batch, so that its packs and matches fit the L1 cache */
};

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

/* Lists the packs of as many leading balls as it can, and where each ball's packs end. Returns the
 * number of those balls. */
SQE_INLINE size_t list_balls(const sqe_hash_grid *grid, const sqe_ball *balls, size_t count,
                             sqe_pack_list *list, size_t *ends)
{
    size_t packs = 0;
    for (size_t i = 0; i < count; i++) {
        if (packs > ENOUGH_PACKS || !sqe_ball_suits_grid(&balls[i]) ||
            (packs = sqe_list_ball(grid, &balls[i], list, packs, false)) == SQE_MAX_LISTED_PACKS)
            return i;
        ends[i] = packs;
    }
    return count;
}

/* ---- Testing packs ---- */

/* Tests of the listed packs from `next` up to `end` against one ball. */
typedef struct pack_test {
    sqe_pack_row *packs;
    const sqe_pack_list *list;
    size_t next, end;
    const double *centre;
    double bound; /* the largest squared distance */
    /* The matches are appended to these arrays. */
    double *entities, *squares;
    size_t found;
    uint8_t *balls; /* NULL, or an array that gets `ball` for each match */
    uint8_t ball;
} pack_test;

typedef void (*pack_tester)(pack_test *test, sqe_metric metric);

SQE_INLINE sqe_pack_row *next_pack(const pack_test *test, sqe_metric metric)
{
    return test->packs + (size_t)test->list->numbers[test->next] * (1 + metric.dimensions);
}

SQE_INLINE void test_packs_portably(pack_test *test, sqe_metric metric)
{
    for (; test->next < test->end; test->next++) {
        sqe_pack_row *pack = next_pack(test, metric);
        if (test->balls)
            memset(test->balls + test->found, test->ball, SQE_PACK_BODIES);
        for (uint32_t i = 0; i < SQE_PACK_BODIES; i++) {
            const double at[] = {pack[1][i], pack[2][i], pack[metric.dimensions][i]};
            double square = sqe_squared_distance(test->centre, at, metric);
            test->entities[test->found] = pack[0][i];
            test->squares[test->found] = square;
            test->found += (square <= test->bound) & test->list->members[test->next] >> i;
        }
    }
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
    static const _Alignas(__m256i) int32_t orders[SQE_WHOLE_PACK + 1][2 * SQE_PACK_BODIES] = {
        HALVES(0, 0, 0), HALVES(0, 0, 0), HALVES(1, 0, 0), HALVES(0, 1, 0),
        HALVES(2, 0, 0), HALVES(0, 2, 0), HALVES(1, 2, 0), HALVES(0, 1, 2),
        HALVES(3, 0, 0), HALVES(0, 3, 0), HALVES(1, 3, 0), HALVES(0, 1, 3),
        HALVES(2, 3, 0), HALVES(0, 2, 3), HALVES(1, 2, 3), HALVES(0, 1, 2)};
#undef HALVES
    __m256i order = _mm256_load_si256((const __m256i *)orders[chosen]);
    _mm256_storeu_pd(to,
                     _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_castpd_ps(lanes), order)));
}

/* sqe_shorter_square for a pack's four coordinates along an axis. */
SQE_INLINE SQE_AVX2_TARGET __m256d squares_along(sqe_pack_row *pack, const __m256d *centre,
                                                 uint32_t axis, sqe_metric metric)
{
    __m256d way = centre[axis] - _mm256_load_pd(pack[1 + axis]);
    if (metric.periods) {
        way = _mm256_andnot_pd(_mm256_set1_pd(-0.0), way);
        way = _mm256_min_pd(_mm256_set1_pd(metric.periods[axis]) - way, way);
    }
    return way * way;
}

SQE_INLINE SQE_AVX2_TARGET void test_packs_with_avx2(pack_test *test, sqe_metric metric)
{
    const __m256d centre[] = {_mm256_set1_pd(test->centre[0]), _mm256_set1_pd(test->centre[1]),
                              _mm256_set1_pd(test->centre[2])};
    const __m256d bound = _mm256_set1_pd(test->bound);
    for (; test->next < test->end; test->next++) {
        sqe_pack_row *pack = next_pack(test, metric);
        __m256d squares =
            squares_along(pack, centre, 0, metric) + squares_along(pack, centre, 1, metric);
        if (metric.dimensions == 3)
            squares += squares_along(pack, centre, 2, metric);
        uint32_t inside = (uint32_t)_mm256_movemask_pd(_mm256_cmp_pd(squares, bound, _CMP_LE_OQ)) &
                          test->list->members[test->next];
        if (test->balls)
            memset(test->balls + test->found, test->ball, SQE_PACK_BODIES);
        store_chosen(test->entities + test->found, _mm256_load_pd(pack[0]), inside);
        store_chosen(test->squares + test->found, squares, inside);
        test->found += sqe_popcount(inside);
    }
}
#endif

/* Gives each kind of space a loop of its own. */
SQE_INLINE void test_packs(const sqe_hash_grid *grid, pack_test *test, pack_tester tester)
{
    const sqe_spatial_definition *definition = grid->definition;
    if (!definition->wraps && definition->dimensions == 2)
        tester(test, SQE_FLAT_2D);
    else if (!definition->wraps)
        tester(test, SQE_FLAT_3D);
    else if (definition->dimensions == 2)
        tester(test, (sqe_metric){2, definition->periods});
    else
        tester(test, (sqe_metric){3, definition->periods});
}

/* ---- A batch of balls ---- */

SQE_INLINE size_t search_balls(const sqe_hash_grid *grid, const sqe_ball *balls, size_t count,
                               sqe_ball_matches *matches, pack_tester tester)
{
    sqe_pack_list list;
    size_t ends[SQE_MAX_BATCH_BALLS];
    count = list_balls(grid, balls, count, &list, ends);
    pack_test test = {.packs = grid->packs,
                      .list = &list,
                      .entities = matches->entities,
                      .squares = matches->distances,
                      .balls = matches->balls};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || balls[i].radius != balls[i - 1].radius)
            test.bound = exact_square(balls[i].radius);
        test.centre = balls[i].centre;
        test.ball = (uint8_t)i;
        test.end = ends[i];
        test_packs(grid, &test, tester);
    }
    for (size_t i = 0; i < test.found; i++)
        matches->distances[i] = sqrt(matches->distances[i]);
    matches->count = test.found;
    return count;
}

/* ---- One ball ---- */

/* Tests only as many packs at a time as are sure to fit, so that the loop needs no other check. */
SQE_INLINE void read_matches(const sqe_hash_grid *grid, sqe_grid_cursor *cursor, pack_tester tester)
{
    pack_test test = {.packs = grid->packs,
                      .list = &cursor->list,
                      .next = cursor->next,
                      .centre = cursor->ball.centre,
                      .bound = exact_square(cursor->ball.radius),
                      .entities = cursor->matches.entities,
                      .squares = cursor->matches.squares};
    do {
        test.end = SQE_MIN(cursor->list.count,
                           test.next + (SQE_MATCHES_AT_ONCE - test.found) / SQE_PACK_BODIES);
        test_packs(grid, &test, tester);
    } while (test.end < cursor->list.count && test.found + SQE_PACK_BODIES <= SQE_MATCHES_AT_ONCE);
    cursor->matches.count = test.found;
    cursor->next = test.end;
}

SQE_INLINE bool open_grid_cursor(const sqe_hash_grid *grid, sqe_grid_cursor *cursor,
                                 pack_tester tester)
{
    cursor->next = cursor->list.count = 0;
    if (grid->count > 0 && (!sqe_ball_suits_grid(&cursor->ball) ||
                            (cursor->list.count = sqe_list_ball(grid, &cursor->ball, &cursor->list,
                                                                0, true)) == SQE_MAX_LISTED_PACKS))
        return false;
    read_matches(grid, cursor, tester);
    return true;
}

/* ---- Choosing a build ---- */

#if SQE_HAS_AVX2_BUILD
static SQE_AVX2_TARGET size_t search_balls_with_avx2(const sqe_hash_grid *grid,
                                                     const sqe_ball *balls, size_t count,
                                                     sqe_ball_matches *matches)
{
    return search_balls(grid, balls, count, matches, test_packs_with_avx2);
}

static SQE_AVX2_TARGET bool open_grid_cursor_with_avx2(const sqe_hash_grid *grid,
                                                       sqe_grid_cursor *cursor)
{
    return open_grid_cursor(grid, cursor, test_packs_with_avx2);
}
#endif

static SQE_NOINLINE bool open_grid_cursor_portably(const sqe_hash_grid *grid,
                                                   sqe_grid_cursor *cursor)
{
    return open_grid_cursor(grid, cursor, test_packs_portably);
}

size_t sqe_hash_grid_search(const sqe_hash_grid *grid, const sqe_ball *balls, size_t count,
                            sqe_ball_matches *matches)
{
    matches->count = 0;
    if (grid->count == 0)
        return count;
#if SQE_HAS_AVX2_BUILD
    if (sqe_processor_has_avx2())
        return search_balls_with_avx2(grid, balls, count, matches);
#endif
    return search_balls(grid, balls, count, matches, test_packs_portably);
}

bool sqe_grid_cursor_open(const sqe_hash_grid *grid, sqe_grid_cursor *cursor)
{
#if SQE_HAS_AVX2_BUILD
    if (sqe_processor_has_avx2())
        return open_grid_cursor_with_avx2(grid, cursor);
#endif
    return open_grid_cursor_portably(grid, cursor);
}

/* With this many matches, sorting them takes far longer than these tests. */
void sqe_grid_cursor_advance(const sqe_hash_grid *grid, sqe_grid_cursor *cursor)
{
    read_matches(grid, cursor, test_packs_portably);
}
