/* Giving trees their wide shape. */
#include "spatial/forest.h"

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
            node->low[axis][i] = sqe_narrowed(child->box.low[axis]);
            node->high[axis][i] = sqe_narrowed(child->box.high[axis]);
        }
        node->first[i] = child->first;
        node->count[i] = (uint8_t)child->count;
        if (sqe_node_is_leaf(child))
            continue;
        node->first[i] = (uint32_t)forest->wide.nodes.count;
        node->leaves &= ~(1U << i);
        SQE_TRY(widen_node(forest, memory, children[i]));
    }
    if ((forest->wide.nodes.items[number].leaves & ((1U << count) - 1)) == 0)
        forest->wide.nodes.items[number].leaves = 0;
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
            copies[axis][place] = sqe_narrowed(forest->bodies.items[place].at[axis]);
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
