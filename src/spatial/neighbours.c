/* The members nearest to a point, up to a number or a distance. */
#include "spatial/crowd.h"
#include "world/births.h"
#include "world/entity.h"

#include <float.h>
#include <math.h>

enum {
    /* Up to this many are kept in order as they are found. More become a heap. */
    ORDERED_NEIGHBOURS = 48,
    USUAL_NEIGHBOURS = 256, /* for which a search within a radius makes room at first */
    MOST_RANKED_NEIGHBOURS = 240,
    RANKED_AT_ONCE = 16
};

typedef struct neighbour_search {
    const sqecs_world *world;
    const sqe_probe *probe;
    const sqe_forest *forest;
    sqe_neighbours *found;
    sqecs_neighbour worst; /* only what comes before it is wanted */
    double squared_bound;  /* of its distance */
} neighbour_search;

SQE_INLINE bool comes_before(sqecs_neighbour a, sqecs_neighbour b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.entity < b.entity);
}

/* Puts `item` in place of the one at `hole`, in a heap whose farthest is first. */
static void sift_neighbour(sqecs_neighbour *heap, size_t count, size_t hole, sqecs_neighbour item)
{
    for (size_t child; (child = hole * 2 + 1) < count; hole = child) {
        child += child + 1 < count && comes_before(heap[child], heap[child + 1]);
        if (!comes_before(item, heap[child]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = item;
}

static void heap_neighbours(sqecs_neighbour *items, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_neighbour(items, count, i, items[i]);
}

/* Puts `item` among the first `count`, which are in order. */
SQE_INLINE void insert_neighbour(sqecs_neighbour *items, size_t count, sqecs_neighbour item)
{
    for (; count > 0 && comes_before(item, items[count - 1]); count--)
        items[count] = items[count - 1];
    items[count] = item;
}

static void sort_neighbours(sqecs_neighbour *items, size_t count)
{
    heap_neighbours(items, count);
    while (--count > 0) {
        sqecs_neighbour last = items[count];
        items[count] = items[0];
        sift_neighbour(items, count, 0, last);
    }
}

/* `found` has room, or is at the limit and loses its worst. */
static void accept_neighbour(neighbour_search *search, sqecs_neighbour item)
{
    sqe_neighbours *found = search->found;
    size_t limit = search->probe->limit;
    bool full = found->count == limit;
    found->count += !full;
    bool ordered = found->count <= ORDERED_NEIGHBOURS;
    if (ordered)
        insert_neighbour(found->items, found->count - 1, item);
    else if (full)
        sift_neighbour(found->items, limit, 0, item);
    else
        found->items[found->count - 1] = item;
    if (found->count < limit)
        return;
    if (!ordered && !full)
        heap_neighbours(found->items, limit);
    search->worst = found->items[ordered ? limit - 1 : 0];
    search->squared_bound = sqe_squared_bound(search->worst.distance);
}

static bool search_leaf(neighbour_search *search, const sqe_node *leaf)
{
    if (search->found->capacity - search->found->count < leaf->count)
        return false;
    const sqe_body *bodies = &search->forest->bodies.items[leaf->first];
    for (uint32_t i = 0; i < leaf->count; i++) {
        double squared = sqe_squared_distance(search->probe->point, bodies[i].at, SQE_MAX_AXES);
        if (!(squared <= search->squared_bound))
            continue;
        sqecs_neighbour item = {bodies[i].entity, sqrt(squared)};
        if (comes_before(item, search->worst) &&
            !sqe_born_after(search->world, sqe_index_of(item.entity), search->probe->age))
            accept_neighbour(search, item);
    }
    return true;
}

/* Whether a node at this squared distance may hold something wanted. */
SQE_INLINE bool is_promising(const neighbour_search *search, const sqe_node *node, double squared)
{
    return squared <= search->squared_bound &&
           (node->lowest < search->worst.entity || sqrt(squared) < search->worst.distance);
}

static bool search_node(neighbour_search *search, const sqe_node *node)
{
    while (!sqe_node_is_leaf(node)) {
        const sqe_node *children = &search->forest->nodes.items[node->first];
        double squared[2];
        for (uint32_t i = 0; i < 2; i++)
            squared[i] =
                sqe_squared_distance_to_box(search->probe->point, &children[i].box, SQE_MAX_AXES);
        bool closer = squared[1] == squared[0] ? children[1].lowest < children[0].lowest
                                               : squared[1] < squared[0];
        if (is_promising(search, &children[closer], squared[closer]) &&
            !search_node(search, &children[closer]))
            return false;
        node = &children[!closer];
        if (!is_promising(search, node, squared[!closer]))
            return true;
    }
    return search_leaf(search, node);
}

static bool can_find_any(const sqe_probe *probe)
{
    return probe->radius >= 0 && probe->limit > 0 && isfinite(probe->point[0]) &&
           isfinite(probe->point[1]) && isfinite(probe->point[2]);
}

bool sqe_spatial_search(const sqecs_world *world, const sqe_component *index,
                        const sqe_probe *probe, sqe_neighbours *found)
{
    found->count = 0;
    if (!can_find_any(probe))
        return true;
    sqe_woods woods = sqe_spatial_woods(world, index);
    neighbour_search search = {.world = world,
                               .probe = probe,
                               .found = found,
                               .worst = {UINT64_MAX, probe->radius},
                               .squared_bound = sqe_squared_bound(probe->radius)};
    for (uint32_t f = 0; f < woods.count; f++) {
        const sqe_forest *forest = search.forest = woods.forests[f];
        for (uint32_t t = 0; t < forest->tree_count; t++)
            if (!search_node(&search, &forest->nodes.items[forest->trees[t].root]))
                return false;
    }
    if (found->count > ORDERED_NEIGHBOURS)
        sort_neighbours(found->items, found->count);
    return true;
}

/* ---- Through the wide trees ---- */

/* Sorts by counting those that are nearer in single precision, which takes no branch. The few that
 * tie there are then put right. */
static void rank_neighbours(const sqecs_neighbour *items, size_t count, sqecs_neighbour *sorted)
{
    float keys[MOST_RANKED_NEIGHBOURS + RANKED_AT_ONCE];
    uint8_t ties[MOST_RANKED_NEIGHBOURS] = {0};
    bool has_ties = false;
    for (size_t i = 0; i < count; i++)
        keys[i] = (float)SQE_MIN(items[i].distance, FLT_MAX);
    memset(keys + count, 0, RANKED_AT_ONCE * sizeof *keys);
    for (size_t first = 0; first < count; first += RANKED_AT_ONCE) {
        int32_t ranks[RANKED_AT_ONCE] = {0};
        for (size_t other = 0; other < count; other++)
            for (size_t i = 0; i < RANKED_AT_ONCE; i++)
                ranks[i] += keys[other] < keys[first + i];
        for (size_t i = 0; i < SQE_MIN(count - first, (size_t)RANKED_AT_ONCE); i++) {
            has_ties |= ties[ranks[i]];
            sorted[ranks[i] + ties[ranks[i]]++] = items[first + i];
        }
    }
    for (size_t i = 1; has_ties && i < count; i++)
        insert_neighbour(sorted, i, sorted[i]);
}

static void order_answer(const sqe_neighbours *answer)
{
    sqecs_neighbour unsorted[MOST_RANKED_NEIGHBOURS];
    if (answer->count > MOST_RANKED_NEIGHBOURS)
        sort_neighbours(answer->items, answer->count);
    else if (answer->count > 1)
        rank_neighbours(memcpy(unsorted, answer->items, answer->count * sizeof *unsorted),
                        answer->count, answer->items);
}

/* False if no ball can stand for the probe. */
static bool ball_of_probe(const sqecs_world *world, const sqe_probe *probe, sqe_ball *ball)
{
    double radius =
        probe->limit == SIZE_MAX ? probe->radius : SQE_MIN(probe->likely_radius, probe->radius);
    bool is_usable = can_find_any(probe) && probe->age == world->last_birth && radius < FLT_MAX &&
                     (radius > FLT_MIN || probe->radius == 0);
    *ball = is_usable ? (sqe_ball){{probe->point[0], probe->point[1], probe->point[2]}, radius}
                      : (sqe_ball){{0}, 0};
    return is_usable;
}

uint32_t sqe_spatial_search_jointly(const sqecs_world *world, const sqe_component *index,
                                    const sqe_probe *probes, size_t count,
                                    const sqe_neighbours *found, sqe_neighbours *answers)
{
    sqe_woods woods = sqe_spatial_woods(world, index);
    sqe_ball balls[SQE_MOST_JOINT_PROBES];
    size_t ends[SQE_MOST_JOINT_PROBES];
    uint32_t missed = 0;
    for (size_t i = 0; i < count; i++)
        missed |= (uint32_t)!ball_of_probe(world, &probes[i], &balls[i]) << i;
    if (woods.count > 1 || sqe_popcount(missed) == count)
        return UINT32_MAX;
    missed |= sqe_forest_within(woods.forests[0], balls, count, found, ends);
    for (size_t i = 0, start = 0; i < count; start = ends[i++]) {
        size_t limit = probes[i].limit;
        answers[i] = (sqe_neighbours){found->items + start, ends[i] - start, ends[i] - start};
        if (balls[i].radius < probes[i].radius &&
            (answers[i].count < limit || answers[i].count > 4 * limit + RANKED_AT_ONCE))
            missed |= 1U << i;
        if (!(missed >> i & 1) && (!probes[i].any_order || limit != SIZE_MAX))
            order_answer(&answers[i]);
        answers[i].count = SQE_MIN(answers[i].count, limit);
    }
    return missed;
}

sqecs_status sqe_spatial_neighbours(sqecs_world *world, sqe_component *index,
                                    const sqe_probe *probe, sqe_neighbours *found)
{
    sqe_neighbours answer = {0};
    found->count = 0;
    if (!can_find_any(probe))
        return SQECS_OK;
    SQE_TRY(sqe_spatial_prepare(world, index));
    if (probe->limit == SIZE_MAX && !SQE_RESERVE(&world->memory, found, USUAL_NEIGHBOURS))
        return SQECS_NOMEM;
    if (probe->limit == SIZE_MAX &&
        !sqe_spatial_search_jointly(world, index, probe, 1, found, &answer)) {
        found->count = answer.count;
        return SQECS_OK;
    }
    while (!sqe_spatial_search(world, index, probe, found)) {
        found->count = 0;
        if (!SQE_RESERVE(&world->memory, found, 4 * found->capacity + 4 * SQE_LEAF_BODIES))
            return SQECS_NOMEM;
    }
    return SQECS_OK;
}
