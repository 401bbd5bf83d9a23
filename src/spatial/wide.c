#include "spatial/forest.h"

#include <float.h>
#include <math.h>

enum {
    MOST_VISITED_NODES = 128
};

_Static_assert((int)SQE_LEAF_BODIES == (int)SQE_WIDE_CHILDREN, "both are tested by the same loop");

SQE_INLINE float narrowed(double coordinate)
{
    double above = SQE_MAX(coordinate, -FLT_MAX);
    return (float)SQE_MIN(above, FLT_MAX);
}

/* ---- Building ---- */

/* Splits the largest branch among the children until there are enough. Gives their number. */
static size_t list_descendants(const sqe_node *nodes, uint32_t top, uint32_t *children)
{
    size_t count = 1;
    for (children[0] = top; count < SQE_WIDE_CHILDREN; count++) {
        size_t largest = 0;
        uint32_t most = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t bodies = nodes[children[i]].count;
            largest = bodies > most ? i : largest;
            most = SQE_MAX(most, bodies);
        }
        const sqe_node *split = &nodes[children[largest]];
        if (sqe_node_is_leaf(split))
            break;
        children[largest] = split->first;
        children[count] = split->first + 1;
    }
    return count;
}

/* Appends the wide node for `top`, and then those below it. */
static sqecs_status widen_node(sqe_forest *forest, sqe_memory *memory, uint32_t top)
{
    if (!SQE_RESERVE(memory, &forest->wide.nodes, 1))
        return SQECS_NOMEM;
    size_t number = forest->wide.nodes.count++;
    uint32_t children[SQE_WIDE_CHILDREN];
    size_t count = list_descendants(forest->nodes.items, top, children);
    memset(&forest->wide.nodes.items[number], 0xff, sizeof(sqe_wide_node));
    for (size_t i = 0; i < count; i++) {
        const sqe_node *child = &forest->nodes.items[children[i]];
        sqe_wide_node *node = &forest->wide.nodes.items[number];
        for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
            node->low[axis][i] = narrowed(child->box.low[axis]);
            node->high[axis][i] = narrowed(child->box.high[axis]);
        }
        node->first[i] = child->first;
        node->count[i] = (uint8_t)child->count;
        if (sqe_node_is_leaf(child))
            continue;
        node->first[i] = (uint32_t)forest->wide.nodes.count;
        node->leaves &= ~(1U << i);
        SQE_TRY(widen_node(forest, memory, children[i]));
    }
    return SQECS_OK;
}

static sqecs_status copy_coordinates(sqe_forest *forest, sqe_memory *memory, size_t first)
{
    float *copies[SQE_MAX_AXES];
    size_t end = forest->planted;
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        forest->wide.coordinates[axis].count = first;
        if (!SQE_RESERVE(memory, &forest->wide.coordinates[axis], end - first + SQE_LEAF_BODIES))
            return SQECS_NOMEM;
        copies[axis] = forest->wide.coordinates[axis].items;
        memset(copies[axis] + end, 0, SQE_LEAF_BODIES * sizeof(float));
    }
    for (size_t place = first; place < end; place++)
        for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++)
            copies[axis][place] = narrowed(forest->bodies.items[place].at[axis]);
    return SQECS_OK;
}

sqecs_status sqe_forest_widen(sqe_forest *forest, sqe_memory *memory)
{
    sqe_wide_trees *wide = &forest->wide;
    if (wide->count < forest->tree_count)
        SQE_TRY(copy_coordinates(forest, memory, forest->trees[wide->count].first_body));
    for (; wide->count < forest->tree_count; wide->count++) {
        sqe_box_tree *tree = &forest->trees[wide->count];
        wide->nodes.count = tree->wide_root = wide->count ? tree[-1].wide_end : 0;
        SQE_TRY(widen_node(forest, memory, tree->root));
        tree->wide_end = (uint32_t)wide->nodes.count;
    }
    return SQECS_OK;
}

/* ---- Searching ---- */

typedef struct search_cube {
    float low[SQE_MAX_AXES], high[SQE_MAX_AXES];
} search_cube;

/* A distance is rounded a few times, and a tiny one's square is 0. */
static search_cube cube_around(const sqe_probe *probe)
{
    search_cube cube;
    double reach = probe->radius * (1 + 0x1p-48) + 0x1p-500;
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        cube.low[axis] = narrowed(probe->point[axis] - reach);
        cube.high[axis] = narrowed(probe->point[axis] + reach);
    }
    return cube;
}

/* A bit for each of 16 boxes that meets the cube. */
SQE_INLINE uint32_t boxes_meeting(const search_cube *cube, const float *const low[SQE_MAX_AXES],
                                  const float *const high[SQE_MAX_AXES])
{
    static const int32_t bits[SQE_WIDE_CHILDREN] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                    256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    int32_t meeting = 0;
#pragma GCC unroll 1
    for (int i = 0; i < SQE_WIDE_CHILDREN; i++)
        meeting |= bits[i] & -((low[0][i] <= cube->high[0]) & (high[0][i] >= cube->low[0]) &
                               (low[1][i] <= cube->high[1]) & (high[1][i] >= cube->low[1]) &
                               (low[2][i] <= cube->high[2]) & (high[2][i] >= cube->low[2]));
    return (uint32_t)meeting;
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

/* Lists the leaves that meet the cube, each as its node's number times 16 plus its position. */
SQE_INLINE bool list_leaves(const sqe_forest *forest, const search_cube *cube, uint32_t *leaves,
                            size_t *leaf_count)
{
    uint32_t queue[MOST_VISITED_NODES + SQE_WIDE_CHILDREN];
    size_t count = 0;
    for (; count < forest->tree_count; count++)
        queue[count] = forest->trees[count].wide_root;
    for (size_t next = 0; next < count; next++) {
        const sqe_wide_node *node = &forest->wide.nodes.items[queue[next]];
        uint32_t meeting =
            boxes_meeting(cube, (const float *[]){node->low[0], node->low[1], node->low[2]},
                          (const float *[]){node->high[0], node->high[1], node->high[2]});
        *leaf_count = append_positions(leaves, *leaf_count, meeting & node->leaves,
                                       queue[next] * SQE_WIDE_CHILDREN);
        for (uint32_t branches = meeting & ~node->leaves; branches; branches &= branches - 1)
            queue[count++] = node->first[sqe_lowest_bit(branches)];
        if (count > MOST_VISITED_NODES || *leaf_count > MOST_VISITED_NODES)
            return false;
    }
    return true;
}

bool sqe_forest_candidates(const sqe_forest *forest, const sqe_probe *probe, uint32_t *places,
                           size_t *count)
{
    const sqe_wide_trees *wide = &forest->wide;
    search_cube cube = cube_around(probe);
    uint32_t leaves[MOST_VISITED_NODES + SQE_WIDE_CHILDREN];
    size_t leaf_count = 0;
    size_t listed = 0;
    if (!list_leaves(forest, &cube, leaves, &leaf_count))
        return false;
    for (size_t i = 0; i < leaf_count; i++) {
        const sqe_wide_node *node = &wide->nodes.items[leaves[i] / SQE_WIDE_CHILDREN];
        uint32_t first = node->first[leaves[i] % SQE_WIDE_CHILDREN];
        uint32_t bodies = (1U << node->count[leaves[i] % SQE_WIDE_CHILDREN]) - 1;
        const float *const at[] = {wide->coordinates[0].items + first,
                                   wide->coordinates[1].items + first,
                                   wide->coordinates[2].items + first};
        if (listed + SQE_LEAF_BODIES > SQE_MOST_CANDIDATES)
            return false;
        listed = append_positions(places, listed, boxes_meeting(&cube, at, at) & bodies, first);
    }
    *count = listed;
    return true;
}
