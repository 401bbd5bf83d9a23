/* The bodies within a radius, through the wide trees. Several searches take each step together,
 * so the processor overlaps their waits, and has few branches to mispredict. */
#include "base/processor.h"
#include "spatial/forest.h"

#include <math.h>

enum {
    MOST_VISITED_NODES = 1024, /* by all searches */
    MOST_VISITED_LEAVES = 128, /* by one */
    OWNER_SHIFT = 28           /* a queued child has the number of its search in the top bits */
};

_Static_assert((int)SQE_LEAF_BODIES == (int)SQE_WIDE_CHILDREN, "both are tested 16 at a time");

/* The ball in single precision, a little larger, and a cube around it. */
typedef struct rough_ball {
    float centre[SQE_MAX_AXES], squared_radius;
    float low[SQE_MAX_AXES], high[SQE_MAX_AXES];
} rough_ball;

static const int32_t child_bits[SQE_WIDE_CHILDREN] = {
    1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/* Narrowing moves a coordinate by up to 2^-24 of its size, and a tiny distance has a square of 0.
 */
SQE_INLINE rough_ball rough_ball_around(const double *point, double radius)
{
    rough_ball ball;
    double reach =
        radius + (radius + fabs(point[0]) + fabs(point[1]) + fabs(point[2])) * 0x1p-20 + 0x1p-60;
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        ball.centre[axis] = sqe_narrowed(point[axis]);
        ball.low[axis] = sqe_narrowed(point[axis] - reach);
        ball.high[axis] = sqe_narrowed(point[axis] + reach);
    }
    ball.squared_radius = reach < 0x1p63 ? (float)(reach * reach) : INFINITY;
    return ball;
}

/* A bit for each child that meets the cube. */
SQE_INLINE uint32_t children_meeting(const rough_ball *ball, const sqe_wide_node *node)
{
    int32_t meeting = 0;
#pragma GCC unroll 1
    for (int i = 0; i < SQE_WIDE_CHILDREN; i++)
        meeting |= child_bits[i] &
                   -((node->low[0][i] <= ball->high[0]) & (node->high[0][i] >= ball->low[0]) &
                     (node->low[1][i] <= ball->high[1]) & (node->high[1][i] >= ball->low[1]) &
                     (node->low[2][i] <= ball->high[2]) & (node->high[2][i] >= ball->low[2]));
    return (uint32_t)meeting;
}

/* A bit for each of 16 points that lies in the ball. */
SQE_INLINE uint32_t points_inside(const rough_ball *ball, const float *x, const float *y,
                                  const float *z)
{
    int32_t inside = 0;
#pragma GCC unroll 1
    for (int i = 0; i < SQE_LEAF_BODIES; i++) {
        float dx = x[i] - ball->centre[0], dy = y[i] - ball->centre[1], dz = z[i] - ball->centre[2];
        inside |= child_bits[i] & -(dx * dx + dy * dy + dz * dz <= ball->squared_radius);
    }
    return (uint32_t)inside;
}

/* Appends `first` plus the position of each of 16 bits, with no branch. May write all 16. */
SQE_INLINE size_t append_positions(uint32_t *list, size_t count, uint32_t bits, uint32_t first)
{
    for (uint32_t shift = 0; shift < SQE_WIDE_CHILDREN; shift += 4) {
        uint32_t positions[4];
        for (size_t i = 0; i < 4; i++)
            positions[i] = sqe_nibble_positions(bits >> shift & 15)[i] + first + shift;
        memcpy(list + count, positions, sizeof positions);
        count += sqe_popcount(bits >> shift & 15);
    }
    return count;
}

/* Several searches on their way. A child is named by its node's number times 16 plus its position.
 */
typedef struct joint_search {
    const sqe_forest *forest;
    size_t count;
    uint32_t missed; /* a bit for each search that found too much */
    rough_ball balls[SQE_MOST_JOINT_PROBES];
    uint32_t leaves[SQE_MOST_JOINT_PROBES][MOST_VISITED_LEAVES + SQE_WIDE_CHILDREN];
    uint32_t leaf_counts[SQE_MOST_JOINT_PROBES];
    uint32_t places[SQE_MOST_CANDIDATES + SQE_LEAF_BODIES];
    uint8_t owners[SQE_MOST_CANDIDATES + SQE_LEAF_BODIES]; /* the search of each place */
    size_t place_count;
    size_t ends[SQE_MOST_JOINT_PROBES]; /* of the places of each */
} joint_search;

/* Notes the node's leaves that meet the search's cube, and queues its branches that do. */
SQE_INLINE size_t visit_wide_node(joint_search *search, uint32_t owner, uint32_t number,
                                  uint32_t *queue, size_t count)
{
    const sqe_wide_node *node = &search->forest->wide.nodes.items[number];
    uint32_t meeting = children_meeting(&search->balls[owner], node);
    uint32_t first = number * SQE_WIDE_CHILDREN;
    if (node->leaves) {
        size_t leaves = append_positions(search->leaves[owner], search->leaf_counts[owner],
                                         meeting & node->leaves, first);
        search->leaf_counts[owner] = (uint32_t)SQE_MIN(leaves, (size_t)MOST_VISITED_LEAVES);
    }
    return node->leaves == UINT32_MAX ? count
                                      : append_positions(queue, count, meeting & ~node->leaves,
                                                         owner << OWNER_SHIFT | first);
}

SQE_INLINE bool list_leaves(joint_search *search)
{
    const sqe_forest *forest = search->forest;
    uint32_t queue[MOST_VISITED_NODES + SQE_WIDE_CHILDREN];
    size_t count = 0;
    for (uint32_t t = 0; t < forest->tree_count; t++)
        for (uint32_t owner = 0; owner < search->count && count <= MOST_VISITED_NODES; owner++)
            count = visit_wide_node(search, owner, forest->trees[t].wide_root, queue, count);
    for (size_t next = 0; next < count && count <= MOST_VISITED_NODES; next++) {
        uint32_t child = queue[next] % (1U << OWNER_SHIFT);
        uint32_t number =
            forest->wide.nodes.items[child / SQE_WIDE_CHILDREN].first[child % SQE_WIDE_CHILDREN];
        count = visit_wide_node(search, queue[next] >> OWNER_SHIFT, number, queue, count);
    }
    return count <= MOST_VISITED_NODES;
}

/* Lists the places of the bodies in each rough ball, as far as there is `room` for them. */
SQE_INLINE void list_places(joint_search *search, size_t room)
{
    const sqe_wide_trees *wide = &search->forest->wide;
    const sqe_wide_node *nodes = wide->nodes.items;
    const float *x = wide->coordinates[0].items, *y = wide->coordinates[1].items,
                *z = wide->coordinates[2].items;
    size_t count = 0;
    for (uint32_t owner = 0; owner < search->count; owner++) {
        const rough_ball ball = search->balls[owner];
        size_t before = count;
        size_t leaf_count = search->leaf_counts[owner];
        for (size_t i = 0; i < leaf_count && count <= room; i++) {
            uint32_t child = search->leaves[owner][i];
            const sqe_wide_node *node = &nodes[child / SQE_WIDE_CHILDREN];
            uint32_t first = node->first[child % SQE_WIDE_CHILDREN];
            uint32_t bodies = (1U << node->count[child % SQE_WIDE_CHILDREN]) - 1;
            memset(search->owners + count, (int)owner, SQE_LEAF_BODIES);
            count = append_positions(search->places, count,
                                     points_inside(&ball, x + first, y + first, z + first) & bodies,
                                     first);
        }
        if (count > room || leaf_count == MOST_VISITED_LEAVES) {
            search->missed |= 1U << owner;
            count = before;
        }
        search->ends[owner] = count;
    }
    search->place_count = count;
}

/* The largest square whose root rounds to the radius or less. It is this one or the next. */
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

/* Keeps the candidates that are truly within the radius. */
SQE_INLINE void measure_candidates(const joint_search *search, const sqe_ball *balls,
                                   sqecs_neighbour *found, size_t *ends)
{
    const sqe_body *bodies = search->forest->bodies.items;
    double squares[SQE_MOST_CANDIDATES];
    double bounds[SQE_MOST_JOINT_PROBES];
    size_t dropped[SQE_MOST_JOINT_PROBES] = {0};
    size_t kept = 0;
    for (size_t owner = 0; owner < search->count; owner++)
        bounds[owner] = exact_square(balls[owner].radius);
    for (size_t i = 0, count = search->place_count; i < count; i++) {
        const sqe_body *body = &bodies[search->places[i]];
        size_t owner = search->owners[i];
        double square = sqe_squared_distance(balls[owner].centre, body->at, SQE_MAX_AXES);
        if (SQE_UNLIKELY(!(square <= bounds[owner]))) {
            dropped[owner]++;
            continue;
        }
        found[kept].entity = body->entity;
        squares[kept++] = square;
    }
    for (size_t i = 0; i < kept; i++)
        squares[i] = sqrt(squares[i]);
    for (size_t i = 0; i < kept; i++)
        found[i].distance = squares[i];
    for (size_t owner = 0, all_dropped = 0; owner < search->count; owner++)
        ends[owner] = search->ends[owner] - (all_dropped += dropped[owner]);
}

SQE_INLINE uint32_t find_within(const sqe_forest *forest, const sqe_ball *balls, size_t count,
                                const sqe_neighbours *found, size_t *ends)
{
    joint_search search;
    search.forest = forest;
    search.count = count;
    search.missed = 0;
    for (size_t owner = 0; owner < count; owner++) {
        search.balls[owner] = rough_ball_around(balls[owner].centre, balls[owner].radius);
        search.leaf_counts[owner] = 0;
        ends[owner] = 0;
    }
    if (forest->wide.nodes.count > (1U << OWNER_SHIFT) / SQE_WIDE_CHILDREN || !list_leaves(&search))
        return UINT32_MAX;
    list_places(&search, SQE_MIN(found->capacity, (size_t)SQE_MOST_CANDIDATES));
    measure_candidates(&search, balls, found->items, ends);
    return search.missed;
}

#if SQE_HAS_AVX2_BUILD
static SQE_AVX2_TARGET uint32_t find_within_with_avx2(const sqe_forest *forest,
                                                      const sqe_ball *balls, size_t count,
                                                      const sqe_neighbours *found, size_t *ends)
{
    return find_within(forest, balls, count, found, ends);
}
#endif

uint32_t sqe_forest_within(const sqe_forest *forest, const sqe_ball *balls, size_t count,
                           const sqe_neighbours *found, size_t *ends)
{
#if SQE_HAS_AVX2_BUILD
    if (sqe_processor_has_avx2())
        return find_within_with_avx2(forest, balls, count, found, ends);
#endif
    return find_within(forest, balls, count, found, ends);
}
